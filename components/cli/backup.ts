import { aligned } from "../base/columns";
import { Failure } from "../base/findings";
import { namesOf } from "../base/lists";
import { isServer } from "../config/roles";
import { accessPath } from "../features/backup/access";
import type { Jobs } from "../operator/jobs";
import type { Target } from "../remote/target";
import { visit } from "../remote/visit";
import { exitCodes, printJson, type Run } from "./command";
import { rosterIn } from "./saved-nodes";
import { readState, type SavedResource } from "./state";
import { reveal } from "./status/saved";

interface BackedUpNode extends Target {
  /** The address and the passwords of its repositories. */
  access: string;
}

/** One restic snapshot, as `backups_in` prints it. */
export interface Snapshot {
  time: string;
  node: string;
  kind: "etcd" | "volume" | "list" | "draft";
  /** False if restic could not read all of its files. */
  whole: boolean;
  path: string;
}

/** All that one node saved at one time. */
export interface Backup {
  time: string;
  node: string;
  etcd: boolean;
  volumes: string[];
}

/** A first backup may take most of a day. bramble-backup.service ends it before this. */
const longestSeconds = 21 * 3600;

function backedUpNodes(resources: SavedResource[]): BackedUpNode[] {
  const nodes = rosterIn(resources).declared.flatMap((target) => {
    const job = reveal<string>(
      resources.find(({ inputs }) => inputs?.create === `stage ${target.name}`)?.inputs?.stdin,
    );
    const access = job && (JSON.parse(job) as Jobs["stage"]).secretFiles[`root${accessPath}`];
    return access ? { ...target, access } : [];
  });
  if (nodes.length > 0) return nodes;
  throw new Failure(
    "This stack has no backups.",
    "Set `backup` as docs/backups.md shows, and run `pulumi up`.",
  );
}

export function backupsOf(snapshots: Snapshot[]): Backup[] {
  const backups = new Map<string, Backup>();
  for (const { time, node, kind, path, whole } of snapshots) {
    const backup = backups.get(`${time} ${node}`) ?? { time, node, etcd: false, volumes: [] };
    backups.set(`${time} ${node}`, backup);
    if (kind === "etcd" && whole) backup.etcd = true;
    if (kind === "volume" && whole) backup.volumes.push(path);
  }
  return [...backups.keys()].sort().map((key) => backups.get(key) as Backup);
}

export function formatBackups(backups: Backup[]): string {
  if (backups.length === 0) return "There is no backup yet.";
  const rows = backups.map(({ time, node, etcd, volumes }) => [
    time,
    node,
    etcd ? "yes" : "-",
    `${volumes.length}`,
  ]);
  return aligned([["TIME (UTC)", "NODE", "ETCD", "VOLUMES"], ...rows]).join("\n");
}

/** Asks each of the hosts in turn, until one can read the repository. */
async function list(
  repository: "cluster" | "node",
  { access }: BackedUpNode,
  hosts: Target[],
): Promise<Snapshot[]> {
  const failures: Failure[] = [];
  for (const host of hosts) {
    try {
      return JSON.parse(
        (await visit(host, "list-backups", { REPOSITORY: repository }, { input: access })).backups,
      );
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      failures.push(error);
    }
  }
  throw failures[0];
}

export const run: Run = async (_, stack, flags) => {
  const nodes = backedUpNodes(await readState(stack));
  const servers = nodes.filter(isServer);
  const problems: string[] = [];
  async function noting<T>(what: string, work: Promise<T>): Promise<T | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      problems.push(`${what}\n${error.message}`);
      return undefined;
    }
  }

  if (!flags.list) {
    console.error(`Backing up ${namesOf(nodes)}.`);
    const take = (node: Target) => visit(node, "take-backup", {}, { seconds: longestSeconds });
    await Promise.all(nodes.map((node) => noting(`The backup of ${node.name} has failed.`, take(node))));
  }
  // A node's password goes to no other agent. Any server has the user's own, from which it follows.
  const lists = await Promise.all([
    ...servers
      .slice(0, 1)
      .map((server) => noting("etcd's backups could not be listed.", list("cluster", server, servers))),
    ...nodes.map((node) =>
      noting(
        `The backups of ${node.name} could not be listed.`,
        list("node", node, [...new Set([node, ...servers])]),
      ),
    ),
  ]);
  const backups = backupsOf(lists.flatMap((snapshots) => snapshots ?? []));

  if (flags.json) printJson({ backups, problems });
  else if (backups.length > 0 || problems.length === 0) console.log(formatBackups(backups));
  for (const problem of problems) console.error(`\n${problem}`);
  return problems.length > 0 ? exitCodes.problem : exitCodes.fine;
};
