// The two ends of a boot server's life. It is in no cluster, so its removal and a destroy are the same thing.
import { Failure, textOf } from "../base/findings";
import { progress } from "../base/progress";
import { describe } from "../model/describe";
import type { Target } from "../remote/target";
import { visit } from "../remote/visit";
import { decommission, warnOfLeftover } from "./decommission";
import { isGivenUp } from "./give-up";
import { type Identified, identify } from "./identify";
import type { Jobs, Roster } from "./jobs";
import { savedRoster } from "./roster";

/** A host that is off counts too: once it is on again, it hands out the cluster's keys. */
const mayStillServe = ({ presence, markedAs }: Identified): boolean => presence !== "blank" && !markedAs;

function refuseUnlessGivenUp({ target, problem }: Identified, outcome: string): void {
  if (isGivenUp(target)) return warnOfLeftover({ target, problem });
  throw new Failure(
    [
      `${outcome} ${target.name} may still serve the cluster's keys, now or when it is next on.`,
      ...(problem ? [textOf(problem)] : []),
      `If that host is gone for good or is no longer this stack's, run the same command with BRAMBLE_GIVE_UP=${target.name} before it.`,
    ].join("\n"),
  );
}

/** Refuses a new `host` that would leave the earlier one serving, with no record of it. The same machine may move. */
export async function requireSameHost({ declared: [earlier] }: Roster, target: Target): Promise<void> {
  if (!earlier || (earlier.host === target.host && earlier.port === target.port)) return;
  if ((await identify(target)).presence === "node") return;
  const left = await identify(earlier);
  if (left.presence === "node") {
    throw new Failure(
      `${describe(target)} is a new host, but boot server ${target.name} is still at ${earlier.host}.`,
      "Put its host back. To move to the new host, give the entry another name too: the earlier host is then uninstalled.",
    );
  }
  if (mayStillServe(left)) refuseUnlessGivenUp(left, "Nothing was changed, because the earlier host of");
}

/** Records the host before it is touched, so that a run that fails halfway can still be undone. */
export async function enrolBootServer({ target }: Jobs["enrol-bootserver"]): Promise<string> {
  const saved = savedRoster();
  await requireSameHost(saved, target);
  return JSON.stringify({
    ...saved,
    enrolled: saved.enrolled ?? new Date().toISOString(),
    declared: [target],
  } satisfies Roster);
}

export async function retireBootServer({ target }: Jobs["retire-bootserver"]): Promise<void> {
  const host = await identify(target);
  if (mayStillServe(host)) return refuseUnlessGivenUp(host, "Nothing was uninstalled, and");
  // After `pulumi up --replace`, a later resource has taken the host over.
  if (host.presence !== "node" || (host.enrolled ?? "") > (savedRoster().enrolled ?? "")) return;

  progress(`uninstalling ${target.name}, which erases its images and seeds. Nodes that run go on running.`);
  if (!(await decommission(target, "up"))) return;
  await visit(target, "clean", {
    DELETE_VOLUMES: false,
    DELETE_SNAPSHOTS: false,
    KEEP_TOKEN: false,
    KEEP_DATABASE: false,
    RECORD_DESTROY: false,
  });
}
