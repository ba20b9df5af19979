import { distributionOf } from "../../distributions";
import { type Finding, refusal } from "../../findings";
import type { Seen, Situation } from "../../plan/situation";
import { describe } from "../../ssh/target";
import { factsOf } from "./facts";

/** A cluster holds some of its ports even while it is stopped. One that is not ours is refused, or erased. */
export const holdsCluster = ({ standing, report }: Seen): boolean =>
  standing !== "blank" && (standing !== "ours" || report.running || report.data !== "none");

export function checkPorts(node: Seen, { spec }: Situation): Finding[] {
  if (holdsCluster(node)) return [];
  const listeners = factsOf(node).listeners.map((listener) => listener.split(" "));
  const taken = distributionOf(spec)
    .ports(spec, node)
    .flatMap(({ protocol, port }) => {
      const holder = listeners.find(([kind, number]) => kind === protocol && Number(number) === port);
      return holder ? `${port}/${protocol} (${holder.slice(2).join(" ") || "the kernel"})` : [];
    });
  if (taken.length === 0) return [];
  return [
    refusal(
      `${describe(node)} has ports in use that ${spec.distribution} needs: ${taken.join(", ")}.`,
      "Stop and disable what holds them. `sudo ss -tulnp` shows it.",
    ),
  ];
}
