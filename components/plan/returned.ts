// What to say of a node that has been removed, and that has turned up again.
import { type Finding, warning } from "../base/findings";
import { describe } from "../model/describe";

export interface Sighting {
  name: string;
  /** Where it was seen. */
  host: string;
  /**
   * - back: a host answers with the node's mark
   * - remains: the cluster lists the node, whose host is down or has been erased
   * - stranger: the cluster lists a living node of that name, and no host has shown its mark
   */
  state: "back" | "remains" | "stranger";
  /** A run is known to have gone on without its host. Otherwise its removal may still be under way. */
  wasMissed: boolean;
  /** It would be a member of etcd, and is none just now. */
  mayRejoin: boolean;
}

/** Only a node's mark, or its being dead, allows that. Its name and its address do not. */
export const isToBeRetired = ({ state }: Sighting): boolean => state !== "stranger";

export function reportSighting(sighting: Sighting): Finding[] {
  const { name, state, wasMissed, mayRejoin } = sighting;
  const about = (code: string, cause: string, remedy: string) => [
    warning({ code, node: name, cause: `${describe(sighting)} ${cause}`, remedy }),
  ];
  if (state === "back" && (wasMissed || mayRejoin)) {
    const cause = wasMissed ? "has come back on after its removal" : "is no longer listed";
    return about(
      "removed-host-back",
      `${cause}, and still has its node.${mayRejoin ? " If it joins by itself meanwhile, it will leave etcd again." : ""}`,
      "`pulumi up` retires it. To keep it instead, put its entry back.",
    );
  }
  if (!wasMissed) return [];
  if (state === "remains") {
    const cause = "came back after its removal. It is gone again, but the cluster still lists it.";
    return about("removed-node-remains", cause, "`pulumi up` takes it out.");
  }
  return about(
    "removed-name-in-use",
    "has the name of a node that was removed. Bramble could not log in and find that node's mark, so it leaves it alone.",
    `If it is the removed host, let this machine log in to it. Or run the uninstall script there, and \`kubectl delete node ${name}\`.`,
  );
}
