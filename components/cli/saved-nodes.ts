// From a stack's saved state to its nodes' SSH targets, each of which `visit` takes as it is.
import { Failure } from "../base/findings";
import { namesOf } from "../base/lists";
import type { Roster } from "../operator/jobs";
import { parseRoster } from "../operator/roster";
import type { Target } from "../remote/target";
import type { StackChoice } from "./pulumi";
import { readState, resultIn, type SavedResource } from "./state";

/** The hosts as the last `pulumi up` recorded them, also one that failed. The targets hold the sudo password. */
export function rosterIn(resources: SavedResource[]): Roster {
  const has = (verb: string) => resources.some(({ inputs }) => inputs?.create === verb);
  if (has("kubeconfig") && !has("enrol")) {
    throw new Failure(
      "This stack's nodes boot from the network, and Bramble has no login to them.",
      "On the node, run `sudo journalctl -t bramble-netboot -t bramble-election -t k3s-bootstrap`.",
    );
  }
  return parseRoster(resultIn(resources, "enrol").result);
}

/** A netboot stack's boot server, as a roster of one. */
export function bootServerIn(resources: SavedResource[]): Roster | undefined {
  const saved = resources.find(({ inputs }) => inputs?.create?.startsWith("enrol-bootserver "));
  const result = saved?.outputs?.stdout?.plaintext;
  return result ? parseRoster(JSON.parse(result)) : undefined;
}

export const rosterOf = async (choice: StackChoice): Promise<Roster> => rosterIn(await readState(choice));

/** The node of that name. It may be one whose entry was deleted, while the stack still remembers its host. */
export function targetNamed({ declared, departed, watched = [] }: Roster, name: string): Target {
  const target = [...declared, ...departed, ...watched].find((each) => each.name === name);
  if (target) return target;
  throw new Failure(
    `The stack has no node named ${name}. Its nodes are ${namesOf(declared)}.`,
    "A node that is new in the config is known only once `pulumi up` has run.",
  );
}
