import { Failure, type Finding, type Problem, refusal, textOf } from "../base/findings";
import { namesOf } from "../base/lists";
import { restoreSource } from "../config/restore";
import type { Spec } from "../config/schema";
import type { HostState } from "../model/report";

export interface Candidate {
  name: string;
  /** Missing if the host did not answer. */
  report?: Pick<HostState, "data" | "dataProblem" | "permit" | "founding" | "running">;
  /** Why it did not answer, with the remedy. */
  problem?: Problem;
}

/** Why a server does not count as blank, and what to do about it. */
function doubtAbout({ name, report, problem }: Candidate): string {
  if (!report) return problem ? textOf(problem) : `${name} did not answer.`;
  if (report.data === "unknown") {
    return `${name} could not read its data disk: ${report.dataProblem}\nCheck the disk, and run \`pulumi up\` again.`;
  }
  const holds = report.data === "none" ? "already runs the cluster's service" : `holds ${report.data} data`;
  return `${name} ${holds}.\nRun \`pulumi up\` again. If it says the same, run the uninstall script in that host's /usr/local/bin.`;
}

/**
 * Names a server that holds the cluster, or else the one that gets the permit to found it. A permit needs every declared
 * server to say that it is blank. If an interrupted run had begun to found on one server, that server is chosen again.
 */
export function decideFounding(servers: Candidate[], preferred: string): { name: string; permit: boolean } {
  const holder = servers.find(({ report }) => report?.data === "etcd");
  if (holder) return { name: holder.name, permit: false };

  // An adopted server's SQLite data moves to etcd by the same permit.
  const adopted = servers.find(({ report }) => report?.data === "sqlite");
  const begun = servers.filter(({ report }) => report?.permit || report?.founding);
  // Only the server that gets the permit may be running. It stops first, and then checks again that it is blank.
  const resumed = begun.find(({ report }) => report?.running) ?? begun[0];
  const doubtful = servers.filter((server) => {
    const { report } = server;
    return !report || (!adopted && (report.data !== "none" || (report.running && server !== resumed)));
  });
  if (doubtful.length > 0) {
    throw new Failure(
      `No cluster was founded, because ${namesOf(doubtful)} did not answer that it is blank.\n` +
        doubtful.map(doubtAbout).join("\n"),
    );
  }
  const founder = adopted ?? resumed ?? servers.find(({ name }) => name === preferred);
  return { name: (founder ?? (servers[0] as Candidate)).name, permit: true };
}

/** Whether the declared servers still hold the cluster that an earlier run founded. */
export function checkStillThere(spec: Spec, held: string | undefined, founded: string): Finding[] {
  if (held === founded || (!held && restoreSource(spec.restore))) return [];
  return [
    refusal({
      code: "cluster-is-gone",
      cause: `This stack has a cluster, but ${held ? "its servers are now in another one" : "every declared server is blank"}.`,
      remedy: [
        "Bramble never founds a second one. Put a server that holds its data back in `nodes`, or name a",
        "snapshot in restore.snapshot. To give the cluster up and start anew, run `pulumi destroy`.",
        ...(spec.backup ? ["To bring it back from its backups, set restore.backup: latest."] : []),
      ],
    }),
  ];
}

/** A stack that has never had the cluster has generated other tokens than those in its snapshot. */
export function checkRestoreIntoNewStack(
  { restore, token, agentToken }: Spec,
  held: string | undefined,
  hasAgentToken = true,
): Finding[] {
  if (!restore.snapshot || held || (token && (agentToken || !hasAgentToken))) return [];
  return [
    refusal({
      code: "restore-needs-tokens",
      key: "restore.snapshot",
      cause: "this stack is new, so it needs the tokens of the cluster that took the snapshot.",
      remedy: `Set ${hasAgentToken ? "`token` and `agentToken`" : "`token`"} from the files beside it, with \`pulumi config set --secret\`.`,
    }),
  ];
}
