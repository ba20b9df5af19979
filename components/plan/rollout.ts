// A rollout reboots a netboot stack's running nodes, for a new value of `reboot`. These are its decisions.
import { aligned } from "../base/columns";
import { type Finding, refusal } from "../base/findings";
import { chunks, listed } from "../base/lists";
import { type ComparedNode, settingsOf } from "../model/applied";
import type { Bundle } from "../model/bundle";
import { cordonAnnotation } from "../model/labels";
import type { Boots, Shelf, ShelfNode } from "../model/shelf";
import { tokenKeys } from "../model/token-log";
import { type NetbootedSpec, serverCount, templateOf } from "../render/netboot/templates";
import { checkFixedValues } from "./check-fixed";
import { apiIsDownWhile } from "./check-quorum";
import { checkVersionStep } from "./check-version";
import { replacedTokens } from "./tokens";

/** What the nodes will boot. */
export interface Wanted {
  spec: NetbootedSpec;
  /** A server's. */
  bundle: Bundle;
  /** The seeds' instance ids. Missing under netboot.generation, whose seeds the config no longer describes. */
  seeds?: string[];
}

const serversOf = ({ nodes }: Shelf): ShelfNode[] => nodes.filter(({ role }) => role === "server");

/** How many servers the cluster has when it is whole, as far as this one has said. */
const sizeFor = ({ report }: ShelfNode): number => Number(report?.settings.WANTED_SERVERS ?? 0);

export const bootsOf = ({ nodes }: Shelf): Boots =>
  Object.fromEntries(nodes.map(({ name, bootId }) => [name, bootId]));

export const isInOldBoot = ({ name, bootId }: ShelfNode, boots: Boots): boolean =>
  Object.hasOwn(boots, name) && boots[name] === bootId;

export const hasOtherSeed = ({ report }: ShelfNode, { seeds }: Wanted): boolean =>
  report !== undefined && seeds !== undefined && !seeds.includes(report.seed);

/** A node that has rebooted is due again if the config has changed since. */
export const isDue = (node: ShelfNode, boots: Boots, wanted: Wanted): boolean =>
  isInOldBoot(node, boots) || hasOtherSeed(node, wanted);

export const isCordonedByUs = ({ annotations }: ShelfNode): boolean => cordonAnnotation in annotations;

/** An agent that is down, and not by a rollout's doing. The rollout goes on without it. */
export const isOffline = (node: ShelfNode): boolean =>
  node.role === "agent" && !node.ready && node.problem !== undefined && !isCordonedByUs(node);

/** Servers go first and singly, because no agent may be newer than a server. */
export function wavesOf(shelf: Shelf, boots: Boots, wanted: Wanted): ShelfNode[][] {
  const due = shelf.nodes.filter((node) => isDue(node, boots, wanted) && !isOffline(node));
  const withRole = (wantedRole: string) => due.filter(({ role }) => role === wantedRole);
  return [...chunks(withRole("server"), 1), ...chunks(withRole("agent"), wanted.spec.maxUnavailable)];
}

function hindranceOf(node: ShelfNode, { members }: Shelf, boots: Boots, wanted: Wanted): string | undefined {
  if (isOffline(node)) return undefined;
  if (node.problem) return node.problem;
  const isFinished = !isDue(node, boots, wanted);
  if (node.role === "agent" && !(isFinished && isCordonedByUs(node))) return undefined;
  if (!node.ready) return `${node.name} is not Ready.`;
  if (isFinished && !node.report?.stepsDone) return `${node.name} has not finished its steps.`;
  if (node.role === "agent") return undefined;
  const member = members?.find(({ name }) => name === node.name);
  return member?.voter && !member.silent ? undefined : `${node.name} is no working, voting member of etcd.`;
}

/**
 * Why no node may go down just now. Every server must work, and not just a quorum of them: etcd takes in no member while
 * another is down, so a server that came back blank could not join.
 */
export function hindrancesOf(shelf: Shelf, boots: Boots, wanted: Wanted): string[] {
  const servers = serversOf(shelf);
  // A server that has come back blank deletes its Node before it joins, so only the number shows that it is missing.
  const count = Math.max(1, ...servers.map(sizeFor));
  const strays = (shelf.members ?? []).filter((member) => !servers.some(({ name }) => name === member.name));
  return [
    ...shelf.nodes.flatMap((node) => hindranceOf(node, shelf, boots, wanted) ?? []),
    ...(servers.length < count ? [`The cluster has ${servers.length} of its ${count} servers.`] : []),
    ...strays.map(({ address }) => `etcd has a member at ${address} that is no node.`),
  ];
}

export const mendShelf = [
  "Each node must let ssh.user in with your key, and with sudo that asks for no password. A node has the",
  "firstBoot.authorizedKeys of its last boot, so one that booted before you set them must be rebooted by hand once.",
  "Power on a node that is off. On one that is on, this says where it stands:",
  "  sudo journalctl -t bramble-netboot -t bramble-election -t k3s-bootstrap",
  "If an agent is gone for good, run `kubectl delete node` for it. Then run `pulumi up` again.",
].join("\n");

/** For a rollout that has yet to begin. One that has begun waits instead, since it may have caused what it finds. */
export function checkWhole(shelf: Shelf, wanted: Wanted): Finding[] {
  const hindrances = hindrancesOf(shelf, bootsOf(shelf), wanted);
  if (hindrances.length === 0) return [];
  const cause = ["no node is rebooted, because the cluster is not ready for it:", ...hindrances].join("\n  ");
  return [refusal({ code: "shelf-not-whole", key: "reboot", cause, remedy: mendShelf })];
}

export const noApi = (cause: string): Finding =>
  refusal({
    code: "shelf-not-found",
    key: "reboot",
    cause: `the running nodes cannot be found, since ${cause}`,
    remedy: [
      "Check that this machine reaches the candidates on port 6443.",
      "If they are off, take `reboot` out: hosts take the new seed when they next boot.",
    ],
  });

/** Whether the server finds its etcd data again after a reboot. */
function keepsData({ report }: ShelfNode, { bundle }: Wanted): boolean {
  const next = settingsOf(bundle);
  const isSame = (key: string) => (report?.settings[key] ?? "") === (next[key] ?? "");
  return Boolean(next.DATA_DISK) && isSame("DATA_DISK") && isSame("DATA_DISK_SUBVOLUME");
}

function checkDisks(servers: ShelfNode[], wanted: Wanted): Finding[] {
  const losing = servers.find((server) => sizeFor(server) < 3 && !keepsData(server, wanted));
  if (!losing) return [];
  const disk = losing.report?.settings.DATA_DISK;
  return [
    refusal({
      code: "reboot-leaves-data",
      node: losing.name,
      key: "reboot",
      cause:
        `${losing.name} is the only server, and has etcd's data ${disk ? `on ${disk}` : "in memory"}, ` +
        "which is not netboot.candidateDisk. A reboot would lose every object of the cluster.",
      remedy: [
        ...(disk ? ["Put the earlier netboot.candidateDisk back."] : []),
        "To start anew with an empty cluster, take `reboot` out, and reboot the host yourself.",
      ],
    }),
  ];
}

/** Candidates that differ in these cannot vote together. */
function checkElection(servers: ShelfNode[], { spec: { netboot } }: Wanted): Finding[] {
  const sorted = (words: string) => words.split(" ").sort().join(", ");
  const keys = [
    ["netboot.candidates", "CANDIDATES", netboot.candidates.join(" ")],
    ["netboot.servers", "WANTED_SERVERS", `${serverCount(netboot)}`],
    ["netboot.electionPort", "ELECTION_PORT", `${netboot.electionPort}`],
  ] as const;
  return keys.flatMap(([key, setting, now]) => {
    const values = servers.map(({ report }) => sorted(report?.settings[setting] ?? now));
    const running = values.find((value) => value !== sorted(now));
    if (running === undefined) return [];
    return refusal({
      code: "election-changed",
      key,
      cause: `the running servers have ${running}, and \`reboot\` cannot change that one server at a time.`,
      remedy:
        "Put the earlier value back. To start anew, take `reboot` out, and turn every host off at once.",
    });
  });
}

const unknownGeneration = ({ name }: ShelfNode): Finding =>
  refusal({
    code: "reboot-into-generation",
    node: name,
    key: "reboot",
    cause: `${name} is the only server, and Bramble cannot tell whether netboot.generation mounts its data disk.`,
    remedy: "Take `reboot` out, and reboot the hosts yourself, the server first.",
  });

/** A node that the boot server no longer answers would not come back. */
function checkListed({ nodes }: Shelf, { spec: { bootServer, netboot } }: Wanted): Finding[] {
  if (!bootServer || netboot.anyPi) return [];
  return nodes
    .filter(({ report }) => report && !report.macs.some((mac) => netboot.machines.includes(mac)))
    .map(({ name, report }) =>
      refusal({
        code: "reboot-unlisted",
        node: name,
        key: "netboot.machines",
        cause: `it does not list ${name}, which could not boot again. Its first MAC address is ${report?.macs[0]}.`,
        remedy: `Add its MAC address. If the node is to leave, turn it off, and run \`kubectl delete node ${name}\`.`,
      }),
    );
}

/** The usual remedy of a downgrade goes on to a restore, which netboot does not have. */
const withoutRestore = (finding: Finding): Finding =>
  finding.code === "downgrade"
    ? {
        ...finding,
        remedy:
          "Put the version that it runs back. To start anew, take `reboot` out, and boot every host blank.",
      }
    : finding;

function checkTokens(servers: ComparedNode[], spec: NetbootedSpec): Finding[] {
  const kinds = new Set(servers.flatMap((server) => replacedTokens(server, spec).map(({ kind }) => kind)));
  return [...kinds].map((kind) =>
    refusal({
      code: "token-changed",
      key: tokenKeys[kind],
      cause: "it is not the token that the cluster has, and the running servers would refuse it.",
      remedy:
        "Take `reboot` out, and run `pulumi up`. Then power every netbooted host off, and only then on again.",
    }),
  );
}

/** Refuses a change with which a node could not come back into the cluster, or would cost it its data. */
export function checkRollout(shelf: Shelf, wanted: Wanted): Finding[] {
  const { spec, bundle } = wanted;
  const compared = shelf.nodes.flatMap(({ name, role, report }): ComparedNode[] => {
    if (!report) return [];
    const applied = { ...report, restartFiles: [], stepDigests: {}, bundleDigest: "" };
    return [{ ...templateOf(spec, "candidate"), name, role, bundle, report: applied }];
  });
  const comparedServers = compared.filter(({ role }) => role === "server");
  const servers = serversOf(shelf).filter(({ report }) => report);
  const unlisted = checkListed(shelf, wanted);
  if (!wanted.seeds)
    return [...unlisted, ...servers.filter((server) => sizeFor(server) < 3).map(unknownGeneration)];
  return [
    ...unlisted,
    ...checkVersionStep(compared, spec, ({ role }) => role === "server").map(withoutRestore),
    ...comparedServers.slice(-1).flatMap((server) => checkFixedValues(server, spec)),
    ...checkTokens(comparedServers, spec),
    ...checkElection(servers, wanted),
    ...checkDisks(servers, wanted),
  ];
}

function wordsFor(node: ShelfNode, wanted: Wanted): string {
  const { version, netboot } = wanted.spec;
  const action = node.ready ? "drain and reboot" : "reboot";
  if (!node.report) return `${action}, unless it is rebooting already`;
  if (!wanted.seeds) return `${action} into generation ${netboot.generation}`;
  const running = node.report.settings.VERSION ?? version;
  const loses = node.role === "server" ? !keepsData(node, wanted) : !node.report.settings.DATA_DISK;
  return [
    action,
    ...(running === version ? [] : [`upgrade ${running} -> ${version}`]),
    ...(loses ? ["loses its local volumes"] : []),
    ...(loses && node.role === "server" ? ["joins etcd anew"] : []),
  ].join("; ");
}

function outageLines(shelf: Shelf, due: ShelfNode[], { netboot, api }: NetbootedSpec): string[] {
  const servers = due.filter(({ role }) => role === "server");
  if (servers.length === 0) return [];
  if (serverCount(netboot) < 3) return [apiIsDownWhile(serversOf(shelf))];
  if (api.vip) return [];
  return [
    `The kubeconfig names ${netboot.candidates[0]}, so kubectl gets no answer while it restarts. api.vip would avoid that.`,
  ];
}

/** The rollout in words, for preview. */
export function rolloutText(shelf: Shelf, boots: Boots, wanted: Wanted): string {
  const due = wavesOf(shelf, boots, wanted).flat();
  const offline = shelf.nodes.filter(isOffline);
  const finished = shelf.nodes.filter((node) => !due.includes(node) && !offline.includes(node));
  const rows = [
    ...due.map((node) => [node.name, node.role, wordsFor(node, wanted)]),
    ...offline.map(({ name, role }) => [name, role, "offline; left as it is until it next boots"]),
  ];
  const lines = [
    ...hindrancesOf(shelf, boots, wanted).map((hindrance) => `It first waits, since: ${hindrance}`),
    ...aligned(rows, 2),
    ...(finished.length > 0 ? [`Already rebooted: ${listed(finished.map(({ name }) => name))}.`] : []),
    ...outageLines(shelf, due, wanted.spec),
  ];
  return ["What `pulumi up` will do to the running nodes, in order:", ...lines].join("\n  ");
}
