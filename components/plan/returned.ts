// What to say of a node that has been removed, and that has turned up again.
import { type Finding, warning } from "../base/findings";
import { describe } from "../model/describe";

export interface Sighting {
  name: string;
  /** Where it was seen. */
  host: string;
  /**
   * - back: a host answers with the node's mark
   * - remains: the cluster lists the node at its host's address, and that host is down or has been erased
   * - stranger: the cluster lists some other node of that name, and no host has shown its mark
   */
  state: "back" | "remains" | "stranger";
  /** A run is known to have gone on without its host. Otherwise its removal may still be under way. */
  wasMissed: boolean;
  /** It would be a member of etcd, and is none just now. */
  mayRejoin: boolean;
  /** Its name has gone to another host. */
  superseded?: true;
}

/** No host is touched without its mark. What remains of a dead one is only a record in the cluster. */
export const isToBeRetired = ({ state }: Sighting): boolean => state !== "stranger";

export function reportSighting(sighting: Sighting): Finding[] {
  const { name: node, state, wasMissed, mayRejoin } = sighting;
  if (state === "back" && (wasMissed || mayRejoin)) {
    if (sighting.superseded) {
      const cause = `The earlier host of ${node}, at ${sighting.host}, is on again, and still acts as that node.`;
      return [warning({ code: "removed-host-back", node, cause, remedy: "`pulumi up` uninstalls it." })];
    }
    const situation = wasMissed ? "has come back on after its removal" : "is no longer listed";
    const rejoining = mayRejoin ? " If it joins by itself meanwhile, it will leave etcd again." : "";
    return [
      warning({
        code: "removed-host-back",
        node,
        cause: `${describe(sighting)} ${situation}, and still has its node.${rejoining}`,
        remedy: "`pulumi up` retires it. To keep it instead, put its entry back.",
      }),
    ];
  }
  if (!wasMissed) return [];
  if (state === "remains") {
    return [
      warning({
        code: "removed-node-remains",
        node,
        cause: `${describe(sighting)} came back after its removal. It is gone again, but the cluster still lists it.`,
        remedy: "`pulumi up` takes it out.",
      }),
    ];
  }
  return [
    warning({
      code: "removed-name-in-use",
      node,
      cause: `${describe(sighting)} has the name of a node that was removed. Bramble could not log in and find that node's mark, so it leaves it alone.`,
      remedy: `If it is the removed host, let this machine log in to it. If that host is off, or you have run its uninstall script, run \`kubectl delete node ${node}\`.`,
    }),
  ];
}
