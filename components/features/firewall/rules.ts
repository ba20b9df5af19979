import { packagesOf } from "../../config/choices";
import type { Spec } from "../../config/schema";
import { list, readFacts, text } from "../../model/facts";
import type { ReachableNode } from "../../model/situation";

/** What survey_firewall says. A wanted rule has @NODE@ where it is needed once for each other node. */
export const facts = { firewall: text, firewallWants: list, firewallHas: list };

/** A firewall may also be installed by `packages`, after the survey. */
export function firewallsOf(spec: Spec, node: ReachableNode): string[] {
  const names = [readFacts(facts, node.report.facts).firewall, ...packagesOf(spec, node)];
  return ["ufw", "firewalld"].filter((kind) => names.includes(kind));
}

function commandsFor(kind: string, rule: string): string[] {
  if (kind === "ufw") return [`sudo ufw ${rule}`];
  const [zone, what, ...value] = rule.split(" ");
  // Change both the running and the permanent rules, because --reload would drop the rules of running containers.
  return ["", " --permanent"].map(
    (scope) => `sudo firewall-cmd${scope} --zone=${zone} --add-${what}='${value.join(" ")}'`,
  );
}

/** The remedy's lines, for a host that lacks these rules. */
export const remedyFor = (kind: string, rules: string[]): string[] => [
  "Set `firewall: open`, or `ignore` if rules of your own cover it, or run on that host:",
  ...rules.flatMap((rule) => commandsFor(kind, rule)).map((command) => `  ${command}`),
];
