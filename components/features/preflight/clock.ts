import { type Finding, refusal, warning } from "../../base/findings";
import { maxSkewSeconds } from "../../config/limits";
import { describe } from "../../model/describe";
import { readFacts } from "../../model/facts";
import type { SurveyedNode } from "../../model/situation";
import { clockFacts } from "./facts";

function inWords(seconds: number): string {
  if (seconds >= 2 * 86400) return `${Math.round(seconds / 86400)} days`;
  if (seconds >= 2 * 3600) return `${Math.round(seconds / 3600)} hours`;
  return seconds >= 120 ? `${Math.round(seconds / 60)} minutes` : `${seconds} seconds`;
}

function remedyFor({ vm }: SurveyedNode, isSynced: boolean): string {
  if (!isSynced)
    return "Nothing on the host would set it. Run `sudo timedatectl set-ntp true` there, or set it by hand.";
  return vm
    ? `A VM falls behind while this machine sleeps. Stop ${vm.name}, and \`pulumi up\` boots it afresh. If that does not help, check this machine's clock.`
    : "The host has its time from a time server, so check this machine's clock first.";
}

export function checkClock(node: SurveyedNode): Finding[] {
  const { skew } = node.report;
  const { timeSync } = readFacts(clockFacts, node.report.facts);
  if (Math.abs(skew) <= maxSkewSeconds) return [];
  const cause = `The clock of ${describe(node)} is ${inWords(Math.abs(skew))} ${skew < 0 ? "behind" : "ahead of"} this machine's`;
  if (timeSync === "pending")
    return [
      warning({
        code: "clock-not-synced",
        node: node.name,
        cause: `${cause}. Its time sync is on, and will be waited for.`,
      }),
    ];
  return [
    refusal({
      code: "clock-skew",
      node: node.name,
      cause: `${cause}, so one of them would reject the other's certificates.`,
      remedy: remedyFor(node, timeSync === "synced"),
    }),
  ];
}
