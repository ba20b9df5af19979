// Nothing can show that a host is gone for good, so its owner says so. A destroy cannot read the config.
import { Failure, type Problem, textOf } from "../base/findings";
import { namesOf } from "../base/lists";
import type { Target } from "../remote/target";

export interface Doubt {
  target: Target;
  problem?: Problem;
}

export const isGivenUp = ({ name }: Pick<Target, "name">): boolean => givenUp().includes(name);

const givenUp = (): string[] => (process.env.BRAMBLE_GIVE_UP ?? "").split(/[\s,]+/).filter(Boolean);

/** Fails, with each cause, unless the user has given up on every one of these nodes. */
export function refuseUnlessGivenUp(
  doubts: { target: Pick<Target, "name">; problem?: Problem }[],
  outcome: string,
  command: "up" | "destroy",
): void {
  const open = doubts.filter(({ target }) => !isGivenUp(target));
  if (open.length === 0) return;
  const targets = open.map(({ target }) => target);
  const names = new Set([...givenUp(), ...targets.map(({ name }) => name)]);
  throw new Failure(
    [
      outcome,
      ...open.flatMap(({ problem }) => (problem ? textOf(problem) : [])),
      `To leave ${namesOf(targets)} as it is, because it is gone for good or is no longer this stack's, run:`,
      `  BRAMBLE_GIVE_UP=${[...names].join(",")} pulumi ${command}`,
    ].join("\n"),
  );
}
