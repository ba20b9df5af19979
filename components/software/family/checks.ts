import { type Finding, refusal } from "../../base/findings";
import { releasesPageOf } from "../../config/mirror-url";
import type { Spec } from "../../config/schema";
import { checkFolders } from "./check-folders";
import { checkKeys } from "./check-keys";
import { checkNetwork } from "./check-network";
import { checkIngress } from "./ingress";
import type { Member } from "./member";

/** Tokens that k3s would not take byte for byte. */
function checkToken(key: string, token: string | undefined): Finding[] {
  if (token === undefined) return [];
  if (/^\d(\.\d+)?e\+\d+$/.test(token))
    return [
      refusal({
        code: "unfit-token",
        key,
        cause: `YAML took it for a number and rounded it.`,
        remedy: "Set it with `pulumi config set --secret`.",
      }),
    ];
  if (token !== token.trim())
    return [
      refusal({
        code: "unfit-token",
        key,
        cause: "the servers would drop the spaces at its ends.",
        remedy: "Take them off.",
      }),
    ];
  if (/^[a-z0-9]{6}\.[a-z0-9]{16}$/.test(token)) {
    return [
      refusal({
        code: "unfit-token",
        key,
        cause: "the servers would take it for a temporary bootstrap token.",
        remedy: "Choose one of another shape.",
      }),
    ];
  }
  if (token.startsWith("K10") && !/^K10[0-9a-f]{64}::[^:]+:./.test(token)) {
    return [
      refusal({
        code: "unfit-token",
        key,
        cause: "it starts with K10, but is not a whole K10<hash>::<user>:<password> token.",
      }),
    ];
  }
  return [];
}

export function check(member: Member, spec: Spec): Finding[] {
  const findings = [
    ...checkKeys(member, spec),
    ...checkFolders(member, spec),
    ...checkNetwork(spec),
    ...checkIngress(member, spec),
    ...checkToken("token", spec.token),
    ...checkToken("agentToken", spec.agentToken),
  ];
  const buildOf = (version: string) => /^v\d+\.\d+\.\d+(?:-rc\d+)?\+(\w+?)\d+$/.exec(version)?.[1];
  if (buildOf(spec.version) !== buildOf(member.exampleVersion)) {
    const hint = /^\d+(\.\d+)?$/.test(spec.version)
      ? " YAML reads it as a number, so 1.30 arrives as 1.3."
      : "";
    findings.push(
      refusal({
        code: "unfit-version",
        key: "version",
        cause: `${spec.version} is not a release of ${member.name}.${hint}`,
        remedy: `Write it in full, like ${member.exampleVersion}. The releases are at ${releasesPageOf(spec)}.`,
      }),
    );
  }
  return findings;
}

/** A cluster that was adopted, and so its snapshot, may have one token for both. */
export function checkFounding(spec: Spec): Finding[] {
  if (spec.token !== undefined && spec.token === spec.agentToken) {
    return [
      refusal({
        code: "same-tokens",
        key: "agentToken",
        cause: "it equals `token`, so agents would hold the server token.",
        remedy: "Take it out.",
      }),
    ];
  }
  return (["token", "agentToken"] as const)
    .filter((key) => spec[key]?.startsWith("K10"))
    .map((key) =>
      refusal({
        code: "token-names-cluster",
        key,
        cause:
          "a K10 token names an existing cluster's certificate authority, so it cannot found a new cluster.",
        remedy: "Use its password alone: what follows the first colon after the two.",
      }),
    );
}
