// What a netboot stack's boot server says: how it is doing, what it publishes, and whom it has ignored.
import { aligned } from "../../base/columns";
import { Failure, type Finding, warning } from "../../base/findings";
import { listed } from "../../base/lists";
import { checkClock } from "../../features/preflight/clock";
import { checkStorage } from "../../features/preflight/storage";
import { describe } from "../../model/describe";
import type { HostReport } from "../../model/report";
import { reportDrift } from "../../plan/check-changes";
import { readReport } from "../../remote/survey";
import { type BootRequest, factsOf } from "../../software/bootserver/facts";
import { keptGenerations } from "../../software/bootserver/generations";
import { isAnswered, isPi } from "../../software/bootserver/machines";
import { explain } from "./ask-hosts";
import type { Observation } from "./observation";
import type { SavedNode } from "./saved";
import { age } from "./table";

/** All but the name and the host are missing if it could not be asked. */
export interface BootServerRow {
  name: string;
  host: string;
  generation?: string;
  /** The generations to go back to. */
  kept?: string[];
  /** What each address last fetched, the newest first. */
  booted?: { address: string; seed: string; generation: string }[];
  /** The latest first. */
  ignored?: BootRequest[];
}

export interface BootServerStatus {
  row: BootServerRow;
  problems: Finding[];
}

const models: Record<string, string> = { bios: "PC, BIOS", uefi: "PC, UEFI", other: "other" };

const modelOf = ({ kind }: BootRequest): string => models[kind] ?? `Pi ${kind.slice("pi".length)}`.trim();

function checkImages(name: string, { settings }: HostReport, requests: BootRequest[]): Finding[] {
  const built = settings.IMAGE_ARCHITECTURES?.split(" ") ?? [];
  return requests
    .filter((request) => isAnswered(request, settings) && request.kind !== "other")
    .map((request) => ({ request, needs: isPi(request) ? "arm64" : "amd64" }))
    .filter(({ needs }) => !built.includes(needs))
    .map(({ request, needs }) =>
      warning({
        code: "no-image",
        node: name,
        cause: `${request.mac} (${modelOf(request)}) asked to boot, and ${name} has no ${needs} image.`,
        remedy: `Add ${needs} to netboot.image.architectures, and run \`pulumi up\`.`,
      }),
    );
}

function checkKernel(name: string, { settings }: HostReport, requests: BootRequest[]): Finding[] {
  const macs = requests
    .filter((each) => each.kind === "pi5" && isAnswered(each, settings))
    .map(({ mac }) => mac);
  if (settings.IMAGE_KERNEL !== "debian" || macs.length === 0) return [];
  return [
    warning({
      code: "kernel-lacks-pi5",
      node: name,
      cause: `A Pi 5 asked to boot (${listed(macs)}), and the image has Debian's kernel, which has no Ethernet on that model.`,
      remedy: "Take netboot.image.kernel out, and run `pulumi up`.",
    }),
  ];
}

/** A candidate that the router gives another address gets the agents' seed, and nothing else would show that. */
function checkCandidates(name: string, report: HostReport, inCluster: string[]): Finding[] {
  const { seedFetches } = factsOf(report);
  const fetchedBy = (kind: string) =>
    seedFetches.filter(({ seed }) => seed === kind).map(({ address }) => address);
  const known = [...inCluster, ...fetchedBy("candidate")];
  const absent =
    report.settings.BOOT_CANDIDATES?.split(" ").filter((address) => !known.includes(address)) ?? [];
  if (absent.length === 0) return [];
  const agents = fetchedBy("agent");
  const others = agents.length > 0 ? ` The agents' seed went to ${listed(agents.slice(0, 9))}.` : "";
  return [
    warning({
      code: "candidate-never-booted",
      node: name,
      cause: `No machine at ${listed(absent)} has fetched the candidates' seed from ${name}.${others}`,
      remedy:
        "Power the candidates on, and wait a few minutes. If one got another address, reserve the listed one for its MAC address on the router, and boot it again.",
    }),
  ];
}

/** `inCluster` are the addresses of the Nodes. */
export function judgeBootServer(
  { target, digest }: SavedNode,
  report: HostReport,
  inCluster: string[],
): BootServerStatus {
  const { name, host, role } = target;
  const node = { name, host, role, report, standing: "ours" as const };
  const { generation, bootRequests, seedFetches } = factsOf(report);
  const unfinished = warning({
    code: "changes-pending",
    node: name,
    cause: `${describe(node)} lacks changes that the last \`pulumi up\` had for it.`,
    remedy: "Unless a run is still under way, run `pulumi up`.",
  });
  const isDone = report.applied && report.bundleDigest === (digest ?? report.bundleDigest);
  return {
    row: {
      name,
      host,
      generation: generation || undefined,
      kept: keptGenerations(report),
      booted: seedFetches,
      ignored: bootRequests.filter((request) => !isAnswered(request, report.settings)).toReversed(),
    },
    problems: [
      ...(isDone ? reportDrift(node) : [unfinished]),
      ...checkImages(name, report, bootRequests),
      ...checkKernel(name, report, bootRequests),
      ...checkCandidates(name, report, inCluster),
      ...checkStorage(node, { spec: { version: report.settings.VERSION ?? "", nodes: [] } }),
      ...checkClock(node),
    ],
  };
}

export async function askBootServer(saved: SavedNode, seen: Promise<Observation>): Promise<BootServerStatus> {
  const { target } = saved;
  try {
    // Without them the script would not know what to look at.
    if (!saved.settings.ROLE)
      throw new Failure(`The last \`pulumi up\` did not finish with ${describe(target)}.`);
    const report = await readReport(saved);
    if (report.owner !== target.owner || report.name !== target.name)
      throw new Failure(`${describe(target)} is not this stack's boot server.`);
    const nodes = (await seen).cluster?.nodes ?? [];
    return judgeBootServer(
      saved,
      report,
      nodes.flatMap(({ address }) => address ?? []),
    );
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const absence = await explain(target, error);
    const cause = `${absence.cause}\nNodes that run do not need it, but none can boot without it.`;
    return {
      row: { name: target.name, host: target.host },
      problems: [warning({ node: target.name, ...absence, cause })],
    };
  }
}

export function formatBootServer({
  name,
  host,
  generation,
  kept = [],
  booted = [],
  ignored,
}: BootServerRow): string[] {
  if (!ignored) return [];
  const serves = generation ? `serves generation ${generation}` : "has published nothing";
  const keeps = kept.length > 0 ? `, and keeps ${listed(kept)} to go back to` : "";
  const behind = kept.flatMap((id) => {
    const addresses = booted.filter((each) => each.generation === id).map(({ address }) => address);
    return addresses.length > 0 ? `\n${listed(addresses.toSorted())} last booted ${id}.` : [];
  });
  const summary = `Boot server ${name} (${host}) ${serves}${keeps}.${behind.join("")}`;
  if (ignored.length === 0) return [`${summary}\nIt has ignored no machine.`];
  const rows = ignored.map((each) => [each.mac, each.serial ?? "-", modelOf(each), age(each.secondsAgo)]);
  return [
    `${summary}\nIt ignored these machines. To let one boot, add its MAC address to netboot.machines, and run \`pulumi up\`.`,
    aligned([["MAC", "SERIAL", "MODEL", "ASKED"], ...rows], 2).join("\n"),
  ];
}
