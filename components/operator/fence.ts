import { Failure } from "../base/findings";
import { namesOf } from "../base/lists";
import { memberRole } from "../config/roles";
import { describe } from "../model/describe";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";
import { refuseUnlessGivenUp } from "./give-up";
import { type Identified, identify } from "./identify";
import { decommission, warnOfLeftover } from "./decommission";
import type { Roster } from "./jobs";
import { watchedAndBack } from "./returned";

/** Whether a listed node now has that host. */
const isReused = ({ host }: Target, declared: Target[]): boolean =>
  declared.some((target) => target.host === host);

/** A firewall may hide a host from this machine, and not from the other hosts. So one of those tries its ports. */
async function secondOpinion(host: Identified, observer: Target, declared: Target[]): Promise<Identified> {
  const address = host.target.host;
  if (host.presence !== "off" || isReused(host.target, declared)) return host;
  const { unresolved, openPort } = await visit(
    observer,
    "probe-api",
    { ADDRESS: address },
    { seconds: questionSeconds },
  );
  if (!openPort && !unresolved) return host;
  const silence = `${describe(host.target)} does not answer over SSH`;
  const problem = openPort
    ? {
        cause: `${silence}, but ${observer.name} reaches its port ${openPort}.`,
        remedy: "Let this machine reach it, or power it off.",
      }
    : {
        cause: `${silence}, and ${observer.name} cannot resolve that name to check that it is off.`,
        remedy: "If it still runs, let this machine reach it.",
      };
  return { ...host, presence: "unknown", problem };
}

/**
 * A member that is no longer listed could go on beside a restored cluster, with newer data. This stops it for good.
 * `observer` is a listed host that answers.
 */
export async function fenceFormerMembers(
  { declared, departed, replaced, watched }: Roster,
  observer: Target,
): Promise<void> {
  const hosts = await Promise.all([...departed, ...replaced].map(identify));
  hosts.push(...(await watchedAndBack({ watched })));
  // A server that was to become an agent may have been unlisted before it left etcd.
  const former = await Promise.all(
    hosts
      .filter(({ target, holdsEtcdData }) => holdsEtcdData || target.role === memberRole(declared))
      .map((host) => secondOpinion(host, observer, declared)),
  );
  const missing = former.filter(
    (host) => host.problem && !(host.presence === "other" && isReused(host.target, declared)),
  );
  refuseUnlessGivenUp(
    missing.filter(({ presence }) => presence !== "off"),
    "restore: a former server may still be alive, and would go on as a second cluster. The restore has not begun.",
    "up",
  );

  const reached = former.filter(({ presence }) => presence === "node").map(({ target }) => target);
  for (const target of reached) {
    if (!(await visit(target, "status", {}, { seconds: questionSeconds })).serving) continue;
    throw new Failure(
      `restore: the cluster is alive on ${describe(target)}, so nothing was restored.`,
      "Take `restore` out and list that server again; or, to give it up, power it off.",
    );
  }
  missing.forEach(warnOfLeftover);
  const decommissioned = await Promise.all(reached.map((target) => decommission(target, "up")));
  refuseUnlessGivenUp(
    reached
      .filter((_, index) => !decommissioned[index])
      .map((target) => ({
        target,
        problem: { cause: `${describe(target)} could not be stopped for good.`, remedy: "Power it off." },
      })),
    "restore: a former server could start again at its next boot, as a second cluster. The restore has not begun.",
    "up",
  );
}

/**
 * An older state may not know of a member that was added later, so the fence has not stopped it. The survivor knows
 * its address, and tries it. `addresses` are those of the members that the state lacks.
 */
export async function refuseUnknownMembers(survivor: Target, addresses: string[]): Promise<void> {
  const doubts = await Promise.all(
    addresses.map(async (address) => {
      const { openPort } = await visit(
        survivor,
        "probe-api",
        { ADDRESS: address },
        { seconds: questionSeconds },
      );
      const problem = {
        cause: `${survivor.name} knew a member of etcd at ${address}, which is not listed and still answers on port ${openPort}.`,
        remedy: "Take `restore` out and list that server, or power it off.",
      };
      return openPort ? [{ target: { ...survivor, name: address }, problem }] : [];
    }),
  );
  refuseUnlessGivenUp(
    doubts.flat(),
    "restore.survivor: the cluster may be alive elsewhere, so etcd was not reset.",
    "up",
  );
}

const isHolder = ({ markedAs, holdsEtcdData }: Identified) => markedAs !== undefined && holdsEtcdData;

/**
 * A destroy that stops may have dropped the record of the founding, and a run that is killed may not have saved it.
 * The stack's cluster may then live on hosts that are no longer listed, which the survey does not visit.
 */
export async function refuseSecondCluster({ declared, departed, replaced }: Roster): Promise<void> {
  const unlisted = await Promise.all([...departed, ...replaced].map(identify));
  const holders = unlisted.filter(isHolder).map(({ target }) => target);
  const doubtful = unlisted.filter(
    ({ target, problem }) => problem && target.role === memberRole(declared) && !isReused(target, declared),
  );
  if (holders.length + doubtful.length === 0) return;
  if ((await Promise.all(declared.map(identify))).some(isHolder)) return;
  if (holders.length > 0) {
    throw new Failure(
      `No cluster was founded, because this stack has one on ${holders.map(describe).join(" and ")}.`,
      `Put ${namesOf(holders)} back in \`nodes\`. To give that cluster up and start anew, run \`pulumi destroy\`.`,
    );
  }
  refuseUnlessGivenUp(doubtful, "No cluster was founded, because a former server may still hold one.", "up");
}
