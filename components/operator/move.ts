// Having etcd follow its members to their new addresses.
import { Failure } from "../base/findings";
import { namesOf } from "../base/lists";
import { progress } from "../base/progress";
import { isDeclaredMember, isServer } from "../config/roles";
import { type ClusterView, memberOf, parseMembers } from "../model/cluster-view";
import { type Move, moveAmong } from "../plan/moves";
import { visit } from "../remote/visit";
import type { Answered } from "./brief-survey";
import type { Jobs } from "./jobs";
import { partitionAround } from "./partition";
import { type Api, dropDatastore, removeMember, workingServer } from "./servers";

export const moveOf = (answered: Answered[], cluster?: ClusterView): Move<Answered> | undefined =>
  moveAmong(
    answered.filter(({ report }) => report.data === "etcd"),
    cluster,
  );

/** For a move that the run's preview did not foresee, or that has lost a member since. */
export const changedSinceSurvey = ({ displaced }: Move<Answered>): Failure =>
  new Failure(
    `etcd cannot follow ${namesOf(displaced)} as planned, because the hosts have changed since they were surveyed.`,
    "Run `pulumi up` again.",
  );

async function newestOf(members: Answered[]): Promise<Answered> {
  const databases = await Promise.all(
    members.map(async (node) => ({ node, ...(await visit(node.target, "read-database", {})) })),
  );
  // Where an earlier run has chosen among equals, its choice stands.
  const [newest] = databases.toSorted(
    (a, b) => b.revision - a.revision || Number(a.node.report.superseded) - Number(b.node.report.superseded),
  ) as [(typeof databases)[number]];

  // Revisions compare only within one etcd. A member gets a new name in etcd whenever it joins or is reset.
  const known = parseMembers(newest.members);
  const strangers = databases.filter(({ node, members }) => {
    const own = parseMembers(members).find(({ name }) => name === node.name);
    return own && !node.report.superseded && !known.some(({ id }) => id === own.id);
  });
  if (strangers.length > 0) {
    throw new Failure(
      `etcd was not reset, because ${namesOf(strangers.map(({ node }) => node))} and ${newest.node.name} do not hold the data of the same etcd. ` +
        "One side has missed a restore, a reset or its own removal.",
      "Name a server that was in the cluster to the last in restore.survivor.",
    );
  }

  // The plan could only estimate who the members are. The newest data knows.
  // An older etcd 3.5 leaves each member that joined in its database as it was added: a learner, with no name.
  const others = known
    .filter(({ name, voter, address }) =>
      name
        ? voter && !members.some((node) => node.name === name)
        : !members.some(({ report }) => [report.joinedAddress, report.address].includes(address)),
    )
    .map(({ name, address }) => ({ name: name || `the host at ${address}` }));
  if (others.length === 0) return newest.node;
  throw new Failure(
    `etcd was not reset, because it also has ${namesOf(others)} as a member, which may hold newer data or still run.`,
    `Put ${namesOf(others)} back in \`nodes\`. If it is lost, set restore.survivor: ${newest.node.name}.`,
  );
}

/**
 * Halts every member, and resolves to the one with the newest data, which is then ready for the reset. If the user has
 * named a `survivor`, that one is taken, and no other's data need be sound.
 * No member's data is changed, so a run that ends anywhere in here can begin again.
 */
export async function prepareReset(
  { displaced, inPlace }: Move<Answered>,
  survivor?: Answered,
): Promise<Answered> {
  const members = [...inPlace, ...displaced];
  if (!survivor) await Promise.all(members.map(({ target }) => visit(target, "check-room", {})));
  progress(`stopping ${namesOf(members)}, to reset etcd`);
  await Promise.all(
    members.map(({ target }) => visit(target, "halt-member", { SPARE: false, PARTITION: "" })),
  );
  const newest = survivor ?? (await newestOf(members));
  const { file } = await visit(newest.target, "copy-database", {});
  progress(`${newest.name} has the ${survivor ? "chosen" : "newest"} data, of which a copy is in ${file}`);
  for (const { target } of members.filter((node) => node !== newest)) await visit(target, "supersede", {});
  return newest;
}

/**
 * Takes the displaced members out of an etcd that has a quorum without them, and sets their data aside. Each joins
 * again at its activation, under the Node that it had. Resolves to the API as it then is.
 */
export async function releaseDisplaced(job: Jobs["recover"], api: Api, move: Move<Answered>): Promise<Api> {
  if (move.way !== "rejoin") throw changedSinceSurvey(move);
  const nodes = job.nodes.map(({ target }) => target);
  // All of them stop first. One that has taken another's address would answer in that member's place.
  for (const { name, target } of move.displaced) {
    const member = memberOf(api.cluster, name);
    const mayVote = member !== undefined && !member.silent;
    const partition = mayVote ? await partitionAround(target, nodes) : undefined;
    await visit(target, "halt-member", { SPARE: mayVote, PARTITION: partition ?? "" });
  }
  const servers = nodes.filter(
    (node) => isServer(node) && !move.displaced.some(({ name }) => name === node.name),
  );
  for (const { name, target } of move.displaced) {
    const working = await workingServer(servers);
    progress(`setting ${name}'s etcd data aside, so that it can join again`);
    await removeMember(working, name);
    if (isDeclaredMember(target, { nodes })) await visit(target, "drop-datastore", { KEEP_NODE: true });
    else await dropDatastore(working, target);
  }
  return workingServer(servers);
}
