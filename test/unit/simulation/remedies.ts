// A user who does what the error says, and nothing else.
import { checkHealthy, Violation } from "./promises";
import { snapshotFile } from "./story";
import { noNode } from "./world";

const holders = ({ world, state }) => {
  const { authority: clusterId } = JSON.parse(state.commands["cluster-found"]?.stdout ?? "{}");
  const newest = world.etcds.findLast((etcd) => etcd.clusterId === clusterId);
  return world.hosts.filter((host) => newest && host.etcd === newest && newest.members.includes(host.member));
};

const listedServer =
  ({ config }) =>
  (host) =>
    config.nodes[host.name]?.role === "server";

export const uninstallByHand = ({ world }, name) => Object.assign(world.host(name), noNode());

const listAsServers = (story, names) => names.split(", ").forEach((name) => story.list(name, "server"));

/** False if no listed host has the data of a member that etcd has removed. */
function uninstallRemoved(story) {
  const isRemoved = ({ name, etcd, member }) =>
    story.config.nodes[name] && etcd && !etcd.members.includes(member);
  const removed = story.world.hosts.filter(isRemoved);
  for (const { name } of removed) uninstallByHand(story, name);
  return removed.length > 0;
}

/** Preview's warning has this remedy for a member that the stack does not know. k3s then takes it out of etcd. */
function deleteSilentNodes({ run, world }) {
  const warned = /^(.*) is no longer listed and does not answer[^]*Delete its Node/m.exec(run.output);
  const names = warned?.[1].split(", ") ?? [];
  for (const etcd of world.etcds.filter(world.hasQuorum)) {
    etcd.members = etcd.members.filter(({ name }) => !names.includes(name));
    for (const name of names) etcd.nodes.delete(name);
  }
}

function nameSurvivor(story) {
  const holdsEtcdData = (host) => host.data === "etcd" && listedServer(story)(host);
  const survivor = [...holders(story), ...story.world.hosts].find(holdsEtcdData);
  story.config.restore = survivor ? { survivor: survivor.name } : {};
}

/** The words of a remedy, and the edit that they ask for. For each problem, the first that fits is followed. */
const remedies = [
  [
    /member of etcd at (\S+), which is not listed[^]*Take `restore` out and list that server/,
    (story, address) => {
      delete story.config.restore;
      story.list(story.world.hostAt(address).name, "server");
    },
  ],
  [/Put (n\d(?:, n\d)*) back in `nodes`. If it is lost/, listAsServers],
  [/Name a server that was in the cluster to the last/, nameSurvivor],
  [/set restore\.survivor: (n\d)/, (story, survivor) => (story.config.restore = { survivor })],
  [/Name one that is \((n\d)/, (story, survivor) => (story.config.restore = { survivor })],
  [/Bring one back, or take the setting out/, (story) => delete story.config.restore],
  [/Put (n\d(?:, n\d)*) back in `nodes`/, listAsServers],
  [/would cost etcd its quorum: another server is down/, deleteSilentNodes],
  [/List (n\d(?:, n\d)*) as a server, or turn it off/, listAsServers],
  [/Keep (n\d(?:, n\d)*) listed as a server for this run/, listAsServers],
  [/delete the entry of (n\d(?:, n\d)*) for this run/, (story, names) => story.unlist(...names.split(", "))],
  [/give rotate\.(\w+) a new value/, (story, key) => story.rotate(key)],
  [/Leave (n\d(?:, n\d)*) a server for this run/, listAsServers],
  [
    /a member again that an earlier run removed[^]*name one that is left/,
    (story) => uninstallRemoved(story) || nameSurvivor(story),
  ],
  [/a member again that an earlier run removed/, uninstallRemoved],
  [
    /Put a server that holds its data back in `nodes`, or name a\s+snapshot/,
    (story) => {
      const [holder] = holders(story);
      if (holder) story.list(holder.name, "server");
      else story.config.restore = { snapshot: snapshotFile };
    },
  ],
  [
    /alive on (n\d)[^]*Take `restore` out and list that server again/,
    (story, name) => {
      delete story.config.restore;
      story.list(name, "server");
    },
  ],
  [
    /servers \((n\d)[^]*change the role of the old ones in the next/,
    (story, name) => story.list(name, "server"),
  ],
  [/Put (v\S+) back/, (story, version) => (story.config.version = version)],
  [/set nodes\.(n\d)\.wipe: true/, (story, name) => (story.config.nodes[name].wipe = true)],
  [/(n\d) .* earlier cluster[^]*Run the uninstall script/, uninstallByHand],
  [
    /(n\d) (?:holds agent data|already runs the cluster's service)[^]*run the uninstall script/,
    uninstallByHand,
  ],
  [/this stack is new, so it needs the tokens/, (story) => delete story.config.restore],
  [/[Rr]un `pulumi up` again/, () => {}],
];

/** Runs `pulumi up`, and follows each error's remedy, until the cluster is healthy. */
export async function converge(story) {
  const said = [];
  while (said.length < 6) {
    const { succeeded, errors } = await story.up();
    if (succeeded) return checkHealthy(story);
    const { message } = errors[0];
    said.push(message);
    for (const problem of message.split("\n\n- ").filter((part) => !part.startsWith("Bramble found"))) {
      const [words, follow] = remedies.find(([words]) => words.test(problem)) ?? [];
      if (!words) throw new Violation(`Converges: the simulated user knows no remedy for:\n${problem}`);
      follow(story, ...words.exec(problem).slice(1));
    }
  }
  throw new Violation(`Converges: the remedies lead nowhere:\n${said.join("\n--\n")}`);
}
