// Reboots a netboot stack's running nodes. All progress can be read off the nodes, so a run may be killed at any point.
import { setTimeout } from "node:timers/promises";
import { Failure, refuseIfAny } from "../base/findings";
import { progress, reportFailure } from "../base/progress";
import { describe } from "../model/describe";
import type { Boots, Shelf, ShelfNode } from "../model/shelf";
import {
  bootsOf,
  checkRollout,
  checkWhole,
  hasOtherSeed,
  hindrancesOf,
  isCordonedByUs,
  isDue,
  isOffline,
  mendShelf,
  noApi,
  wavesOf,
} from "../plan/rollout";
import { Denied, Unreachable } from "../remote/diagnose";
import { NoApi, type ShelfReader, withShelf } from "../remote/shelf";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";
import { drain, uncordon } from "./drain";
import type { Jobs, RolloutJob, Shown } from "./jobs";
import { partitionAround } from "./partition";
import { tryAgainOnFailure } from "./patience";
import { patchNode, workingServer } from "./servers";

/** The result of `note-boots`. That of `roll-out` is the same without `boots`. */
export interface BootRecord {
  reboot: string;
  boots?: Boots;
}

/** From its reboot, a node gets this long on top of timeouts.readySeconds. */
const bootSeconds = 600;

/** A result that is for this value of `reboot`. */
export function recordFor(reboot: string, result: string | undefined): BootRecord | undefined {
  const record: BootRecord | undefined = result ? JSON.parse(result) : undefined;
  return record?.reboot === reboot ? record : undefined;
}

/** The shelf before a rollout begins, or undefined if a new stack has none. Throws what rules the rollout out. */
export async function surveyShelf(reader: ShelfReader, job: RolloutJob): Promise<Shelf | undefined> {
  try {
    const shelf = await reader.visit(await reader.list());
    refuseIfAny([...checkWhole(shelf, job.wanted), ...checkRollout(shelf, job.wanted)]);
    return shelf;
  } catch (error) {
    if (!(error instanceof NoApi)) throw error;
    refuseIfAny(job.isFirstValue ? [] : [noApi(error.message)]);
    return undefined;
  }
}

/** Records each node's boot, once for each value of `reboot`. */
export async function noteBoots(job: Jobs["note-boots"], { reboot }: Shown["note-boots"]): Promise<string> {
  const saved = recordFor(reboot, process.env.PULUMI_COMMAND_STDOUT);
  if (saved) return JSON.stringify(saved);
  const shelf = await withShelf(job.access, (reader) => surveyShelf(reader, job));
  return JSON.stringify({ reboot, boots: shelf ? bootsOf(shelf) : {} } satisfies BootRecord);
}

/** Why these nodes, which were told to reboot, are not back. */
function absences(shelf: Shelf, rebooted: ShelfNode[], hasReports: boolean): string[] {
  return rebooted.flatMap(({ name, bootId }) => {
    const now = shelf.nodes.find((node) => node.name === name);
    if (!now?.bootId || now.bootId === bootId) return `${name} has not come back from its reboot.`;
    if (!now.ready) return `${name} is not Ready.`;
    return hasReports && !now.report?.stepsDone ? (now.problem ?? `${name} has not finished its steps.`) : [];
  });
}

class Rollout {
  private cluster?: string;

  constructor(
    private readonly reader: ShelfReader,
    private readonly job: RolloutJob,
    private readonly boots: Boots,
  ) {}

  async run(): Promise<void> {
    const { wanted } = this.job;
    for (let wave: ShelfNode[] = []; ;) {
      const shelf = await this.awaitWhole(wave);
      await this.takeBack(shelf, wave);
      refuseIfAny(checkRollout(shelf, wanted));
      [wave = []] = wavesOf(shelf, this.boots, wanted);
      if (wave.length === 0) {
        for (const { name } of shelf.nodes.filter(isOffline))
          progress(`warning: ${name} is offline, and was left as it is until it next boots`);
        return;
      }
      const servers = this.serversOf(shelf);
      const outcomes = await Promise.allSettled(wave.map((node) => this.takeDown(node, servers)));
      for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
    }
  }

  private serversOf = ({ nodes }: Shelf): Target[] =>
    nodes.filter(({ role }) => role === "server").map((node) => this.reader.targetOf(node));

  /** The shelf, or else what keeps the rollout from going on. */
  private async look(rebooted: ShelfNode[]): Promise<Shelf | string[]> {
    const listed = await this.reader.list().catch((error: unknown) => {
      if (error instanceof NoApi) return error;
      throw error;
    });
    if (listed instanceof NoApi) return [`The cluster cannot be asked, since ${listed.message}`];
    if ((this.cluster ??= listed.cluster) !== listed.cluster) {
      throw new Failure(
        "The candidates have founded a new, empty cluster during the rollout, so no further node is rebooted.",
        "They do that once a majority of the servers have lost their data, as in a power cut. Run `pulumi up` again.",
      );
    }
    // A host that is starting has better uses for its processor than logins.
    const absent = absences(listed, rebooted, false);
    if (absent.length > 0) return absent;
    const shelf = await this.reader.visit(listed);
    const lacking = [...absences(shelf, rebooted, true), ...hindrancesOf(shelf, this.boots, this.job.wanted)];
    return lacking.length > 0 ? [...new Set(lacking)] : shelf;
  }

  private async awaitWhole(rebooted: ShelfNode[]): Promise<Shelf> {
    const seconds = bootSeconds + this.job.wanted.spec.timeouts.readySeconds;
    const deadline = Date.now() + seconds * 1000;
    for (let told = ""; ; await setTimeout(2000)) {
      const seen = await this.look(rebooted);
      if (!Array.isArray(seen)) return seen;
      if (Date.now() >= deadline) {
        throw new Failure(
          [`The rollout stops after a wait of ${seconds} s, and reboots no further node:`, ...seen].join(
            "\n  ",
          ),
          "If the new config keeps a node from starting, mend it, run `pulumi up`, and cut that node's power while the run waits.\n" +
            mendShelf,
        );
      }
      const [reason = ""] = seen.join("\n").split(/:?\n/);
      if (reason !== told) progress(`waiting: ${(told = reason)}`);
    }
  }

  /** Lets pods onto the nodes that are back, those of a killed run included. */
  private async takeBack(shelf: Shelf, rebooted: ShelfNode[]): Promise<void> {
    const { wanted } = this.job;
    const servers = this.serversOf(shelf);
    for (const node of shelf.nodes) {
      const before = rebooted.find(({ name }) => name === node.name);
      if (isCordonedByUs(node) && (before || !isDue(node, this.boots, wanted)))
        await uncordon(servers, this.reader.targetOf(node));
      if (!before) continue;
      // A server that came back blank has a new Node, which knows nothing of its owner's cordon.
      if (before.unschedulable && !isCordonedByUs(before) && !node.unschedulable) {
        const { server } = await workingServer(servers);
        await tryAgainOnFailure(() => patchNode(server, node.name, { spec: { unschedulable: true } }));
      }
      progress(`${node.name}: back in the cluster, with ${node.version}`);
    }
    const stale = shelf.nodes.find(
      (node) => rebooted.some(({ name }) => name === node.name) && hasOtherSeed(node, wanted),
    );
    if (stale) {
      throw new Failure(
        `${stale.name} is back, but booted another seed than this run's, so no further node is rebooted.`,
        this.job.folder
          ? `Serve what is now in ${this.job.folder} to that host, and run \`pulumi up\` again.`
          : "Check that no other boot server answers that host, and run `pulumi up` again.",
      );
    }
  }

  /** A host that finds no seed does not come back, and one that finds an old seed has rebooted for nothing. */
  private async requireSeed(target: Target): Promise<void> {
    const { folder, wanted } = this.job;
    if (!folder) return;
    const { url, seed, problem } = await visit(target, "read-next-seed", {}, { seconds: questionSeconds });
    if (!url || wanted.seeds?.includes(seed)) return;
    throw new Failure(
      `${describe(target)} was not rebooted, because its seed's URL, ${url}, ` +
        (problem ? `does not work: ${problem}` : "has another seed than this run wrote."),
      `Serve what is now in ${folder} at that URL, and run \`pulumi up\` again.`,
    );
  }

  private async takeDown(node: ShelfNode, servers: Target[]): Promise<void> {
    const target = this.reader.targetOf(node);
    const requireSpare = async () =>
      visit(target, "before-reboot", { PARTITION: (await partitionAround(target, servers)) ?? "" });

    await this.requireSeed(target);
    if (node.role === "server") await requireSpare();
    await drain(await workingServer(servers), target, this.job.wanted.spec.timeouts.drainSeconds);
    try {
      // A drain takes minutes, in which another server may have gone down.
      if (node.role === "server") await this.awaitWhole([]).then(requireSpare);
    } catch (error) {
      await uncordon(servers, target).catch(reportFailure);
      throw error;
    }
    progress(`${node.name}: rebooting`);
    await visit(target, "reboot", {}).catch((error: unknown) => {
      // The host may go down before its answer has left.
      if (!(error instanceof Unreachable) || error instanceof Denied) throw error;
    });
  }
}

export async function rollOut(job: Jobs["roll-out"], { reboot }: Shown["roll-out"]): Promise<string> {
  const boots = recordFor(reboot, job.noted)?.boots ?? {};
  // Any change of the config runs this again, also while the hosts are off.
  const isFinished = recordFor(reboot, process.env.PULUMI_COMMAND_STDOUT) !== undefined;
  if (!isFinished && Object.keys(boots).length > 0)
    await withShelf(job.access, (reader) => new Rollout(reader, job, boots).run());
  return JSON.stringify({ reboot } satisfies BootRecord);
}
