// Reading the cluster's backup, for `restore.backup`. A server does that, since this machine need not have restic.
import { Failure, type Finding, refusal, warning } from "../base/findings";
import { listed } from "../base/lists";
import { minorOf } from "../base/versions";
import { backupTime, chosenBackup } from "../config/restore";
import { isServer } from "../config/roles";
import type { Spec } from "../config/schema";
import { featuresOf } from "../features";
import { accessOf } from "../features/backup/access";
import { proxyVariables } from "../features/proxy";
import type { LocalFiles } from "../model/bundle";
import type { Identity } from "../model/identity";
import type { Survey } from "../model/report";
import { formatSettings } from "../model/settings";
import { assess, holdsEtcdData, type Situation } from "../model/situation";
import { checkHosts } from "../plan/check-hosts";
import { type FactsOf, visit } from "../remote/visit";
import { renderBundle } from "../render/bundle";
import type { Adopted } from "./adoption";
import { target } from "./requests";
import { settle } from "./stage";

export interface FoundBackup {
  /** The tokens for the stack to keep. Missing if it has them already, or if the backup was not read. */
  adopted?: Adopted;
  findings: Finding[];
}

/** Whether the plan will find nothing to refuse in the hosts themselves. */
const areFit = (situation: Situation, local: LocalFiles): boolean =>
  [
    ...checkHosts(situation, local),
    ...featuresOf(situation.spec).flatMap((feature) => feature.checkHosts?.(situation) ?? []),
  ].every(({ severity }) => severity !== "refusal");

const key = "restore.backup";

function checkBackup(spec: Spec, { time, about }: FactsOf<"read-backup">): Finding[] {
  if (!time) {
    return [
      refusal({
        code: "backup-missing",
        key,
        cause: `the repository answers, but has no backup of a cluster${backupTime(spec.restore) ? " from that time or earlier" : ""}.`,
        remedy:
          "Check backup.repository, and any time in restore.backup. To start a new cluster instead, take restore.backup out.",
      }),
    ];
  }
  const { DISTRIBUTION, VERSION = "", NODES = "" } = about;
  if (DISTRIBUTION !== spec.distribution || minorOf(VERSION) !== minorOf(spec.version)) {
    return [
      refusal({
        code: "backup-of-other-version",
        key,
        cause: `the backup of ${time} UTC is of ${DISTRIBUTION} ${VERSION}.`,
        remedy: `Set distribution: ${DISTRIBUTION} and version: ${VERSION}. Upgrade in a later run.`,
      }),
    ];
  }
  const unlisted = NODES.split(" ").filter((name) => name && !spec.nodes.some((node) => node.name === name));
  const found = warning({ code: "backup-found", cause: `The backup to restore is from ${time} UTC.` });
  if (unlisted.length === 0) return [found];
  return [
    found,
    warning({
      code: "backup-has-other-nodes",
      key,
      cause: `the backup's cluster also had ${listed(unlisted)}. A volume comes back only on the node of the same name.`,
      remedy: "List a host under each such name, now or in a later run.",
    }),
  ];
}

/**
 * If this run restores a backup, asks a server for that backup's tokens. With `mayInstall`, the server first gets restic.
 * Without it nothing is changed, and a host that lacks restic cannot tell.
 */
export async function findBackup(
  spec: Spec,
  local: LocalFiles,
  identity: Identity,
  surveyed: Survey | undefined,
  mayInstall: boolean,
): Promise<FoundBackup> {
  if (!surveyed || !spec.backup || !spec.restore.backup) return { findings: [] };
  const { owner, tokens, history } = identity;
  const situation = assess(spec, surveyed, owner.id, (node) =>
    renderBundle(spec, node, { ...identity, local }),
  );
  const server = situation.reachable.find(isServer);
  if (!server || situation.reachable.some(holdsEtcdData) || !areFit(situation, local))
    return { findings: [] };

  const reader = target({ spec, owner }, server);
  const input = `${accessOf(spec.backup, server, local)}\n${formatSettings(proxyVariables(spec))}`;
  let read: FactsOf<"read-backup">;
  try {
    if (mayInstall) await settle(reader);
    read = await visit(
      reader,
      "read-backup",
      { INSTALL: mayInstall, UNTIL: backupTime(spec.restore) ?? "" },
      { input },
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { findings: [refusal({ code: "backup-unreadable", key, ...error.problem })] };
  }
  if (!read.readable) {
    const cause = `${server.name} has no restic yet, so ${chosenBackup(spec.restore)} was not looked at. \`pulumi up\` installs restic there first, and changes nothing else unless it can read that backup.`;
    return { findings: [warning({ code: "backup-not-read", cause })] };
  }
  const findings = checkBackup(spec, read);
  if (findings.some(({ severity }) => severity === "refusal")) return { findings };
  // A token that the stack has replaced must not come back. The restore opens the snapshot with it, and then replaces it.
  const known = [tokens.server, ...(history?.serverTokens ?? [])];
  if (known.some((token) => token === read.server || token.endsWith(`::server:${read.server}`)))
    return { findings };
  // Not every distribution has an agent token.
  return { adopted: { tokens: { server: read.server, agent: read.agent || tokens.agent } }, findings };
}
