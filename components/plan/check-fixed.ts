// What a node cannot change while it is in the cluster. These checks need only what the node was last given.
import { type Finding, refusal } from "../base/findings";
import { isServer, runsPods } from "../config/roles";
import type { Spec } from "../config/schema";
import { turnsEncryptionOn } from "../features/secrets-key";
import type { ComparedNode } from "../model/applied";
import { distributionOf, softwareOf, unnamedDistribution } from "../software";

export const rejoin = (name: string): string =>
  `delete its entry and run \`pulumi up\`; then add it as ${name} and run it again.`;

/** The survey looks at a host with the declared software's scripts. A host that runs other software would seem blank. */
export function checkKind(node: ComparedNode, spec: Spec): Finding[] {
  const { ROLE, DISTRIBUTION = unnamedDistribution } = node.report.settings;
  if (!ROLE) return [];
  if (DISTRIBUTION !== spec.distribution) {
    return [
      refusal({
        code: "distribution-changed",
        node: node.name,
        key: "distribution",
        cause: `${node.name} runs ${DISTRIBUTION}, and a cluster cannot change that.`,
        remedy: "Put the earlier value back, or run `pulumi destroy` first.",
      }),
    ];
  }
  if (ROLE === node.role || (runsPods(node) && ["server", "agent"].includes(ROLE))) return [];
  return [
    refusal({
      code: "role-changed",
      node: node.name,
      key: `nodes.${node.name}.role`,
      cause: `a node cannot go from ${ROLE} to ${node.role}.`,
      remedy: `Put ${ROLE} back. To change it, ${rejoin(node.role)}`,
    }),
  ];
}

/** Encryption is fixed in one direction only. The rotation is what makes the first key, and writes every Secret again. */
function checkFirstKey({ name }: ComparedNode, { rotate }: Spec, key: string): Finding[] {
  if (rotate.secretsKey !== undefined) return [];
  return [
    refusal({
      code: "encryption-needs-key",
      node: name,
      key,
      cause: `${name} has run without it so far, and has no key for its Secrets.`,
      remedy:
        "Give rotate.secretsKey a value too, such as today's date. That run makes the key, and encrypts every Secret.",
    }),
  ];
}

/** `leftNetwork` says that the hosts are on a new network, to which even a fixed floating address must follow them. */
export function checkFixedValues(node: ComparedNode, spec: Spec, leftNetwork = false): Finding[] {
  const fixed: Record<string, string> = JSON.parse(node.report.settings.FIXED ?? "{}");
  const encrypts = isServer(node) ? distributionOf(spec).encryption.key : undefined;
  const turnedOn = !spec.netboot && turnsEncryptionOn(spec, node.report.settings) ? encrypts : undefined;
  const wanted = { ...(encrypts && { [encrypts]: "false" }), ...softwareOf(spec, node).fixed(spec, node) };
  const changed = Object.entries(wanted)
    .filter(([key, now]) => (fixed[key] ?? now) !== now && !(leftNetwork && key === "api.vip"))
    .filter(([key]) => key !== turnedOn)
    .map(([key, now]) =>
      refusal({
        code: "fixed-value-changed",
        node: node.name,
        key,
        cause: `${node.name} has ${fixed[key] || "no value"}, and cannot change it to ${now || "none"} while it is in the cluster.`,
        remedy: "Put the earlier value back.",
      }),
    );
  return [...changed, ...(turnedOn ? checkFirstKey(node, spec, turnedOn) : [])];
}
