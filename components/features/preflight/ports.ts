import { type Finding, refusal, warning } from "../../base/findings";
import { isBootServer } from "../../config/roles";
import { describe } from "../../model/describe";
import type { ReachableNode, Situation } from "../../model/situation";
import { portsOf } from "../ports";
import { factsOf } from "./facts";

/**
 * Whether the ports in use may be a cluster's own, which holds some even while it is stopped. Another stack's cluster
 * counts too, because the run either refuses or erases it.
 */
export const holdsCluster = ({ standing, report }: ReachableNode): boolean =>
  standing !== "blank" && (standing !== "ours" || report.running || report.data !== "none");

/** The packet filter redirects these ports to the Ingress, so a program that listens on them does not block it. */
const isWebPort = (port: number) => port === 80 || port === 443;

export function checkPorts(node: ReachableNode, { spec }: Situation): Finding[] {
  // A boot server shares its host with other programs, and has a closer check of its own.
  if (holdsCluster(node) || isBootServer(node)) return [];
  const listeners = factsOf(node).listeners.map((listener) => listener.split(" "));
  const taken = (web: boolean) =>
    portsOf(spec, node)
      .filter(({ port }) => isWebPort(port) === web)
      .flatMap(({ protocol, port }) => {
        const holder = listeners.find(([kind, number]) => kind === protocol && Number(number) === port);
        return holder ? `${port}/${protocol} (${holder.slice(2).join(" ") || "the kernel"})` : [];
      })
      .join(", ");
  const [needed, shadowed] = [taken(false), taken(true)];
  const findings: Finding[] = [];
  if (needed) {
    findings.push(
      refusal({
        code: "port-in-use",
        node: node.name,
        cause: `${describe(node)} has ports in use that ${spec.distribution} needs: ${needed}.`,
        remedy: "Stop and disable what holds them. `sudo ss -tulnp` shows it.",
      }),
    );
  }
  if (shadowed) {
    findings.push(
      warning({
        code: "port-shadowed",
        node: node.name,
        cause: `${describe(node)} has ports in use whose traffic the cluster's Ingress will take: ${shadowed}.`,
        remedy: "Move that program to other ports, or add traefik to serverConfig.disable.",
      }),
    );
  }
  return findings;
}
