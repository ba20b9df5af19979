// The settings `patch` and `reboot`. components/operator/patch.ts carries a patch out.
import { type Finding, refusal, warning } from "../base/findings";
import { namesOf } from "../base/lists";
import { isBalancer, runsPods } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { type Action, when } from "../model/actions";
import { describe } from "../model/describe";
import { flag, readFacts, text } from "../model/facts";
import type { Feature } from "../model/feature";
import {
  isMidPatch,
  mayReboot,
  type ReachableNode,
  type Situation,
  type SurveyedNode,
  willPatch,
  willReboot,
} from "../model/situation";

const facts = {
  /** A patch is due, and the host has no package manager for it. */
  cannotPatch: flag,
  /** A patch is due, and this says which boot folder has too little room. */
  bootShortage: text,
};

function checkHost(node: ReachableNode): Finding[] {
  const { cannotPatch, bootShortage } = readFacts(facts, node.report.facts);
  if (cannotPatch) {
    return [
      refusal({
        code: "cannot-patch",
        node: node.name,
        cause: `${describe(node)} has none of apt, zypper and dnf, so it cannot be patched.`,
        remedy: "Take `patch` out, and give it to each of the other nodes in its own entry.",
      }),
    ];
  }
  if (!bootShortage) return [];
  return [
    refusal({
      code: "boot-full",
      node: node.name,
      cause: `${describe(node)} has ${bootShortage}.`,
      remedy: "Remove its old kernels, as with `sudo apt autoremove --purge`, or take `patch` out.",
    }),
  ];
}

/**
 * An update goes on without a silent node. But if a patch is what silenced it, each further run would do the same to one
 * more. A host that runs no pods has no Node that would show that, so its silence is enough to spare the others of its role.
 */
function checkEarlierNodes(situation: Situation): Finding[] {
  const waiting = situation.reachable.filter(willPatch);
  return situation.unreachable
    .filter((node) => node.offline && waiting.length > 0)
    .filter((node) =>
      runsPods(node) ? isMidPatch(node, situation) : waiting.some(({ role }) => role === node.role),
    )
    .map((node) =>
      refusal({
        code: "patch-stopped",
        node: node.name,
        cause: `${describe(node)} does not answer, and a patch may be the cause. The same could happen to ${namesOf(waiting)}.`,
        remedy: [
          `Wait for ${node.name} if it is rebooting, or bring it back, and run \`pulumi up\` again.`,
          "To go on without it, delete its entry. To patch no further node, take `patch` out.",
        ],
      }),
    );
}

/** For a node whose `patch` was taken out after it had failed. Its kernel or its initramfs may be half written. */
export function checkHalfUpgraded(node: SurveyedNode): Finding[] {
  if (node.standing !== "ours" || !node.report.halfUpgraded || node.report.patchDue) return [];
  const problem = {
    node: node.name,
    cause: `${describe(node)} has packages that a patch left half upgraded, so it may not survive a reboot.`,
    remedy: `Give nodes.${node.name}.patch a new value, or run \`sudo dpkg --configure -a\` and \`sudo apt -f install\` there.`,
  };
  return [(willReboot(node) ? refusal : warning)({ code: "half-upgraded", ...problem })];
}

function checkLoneBalancer({ reachable }: Situation): Finding[] {
  const [only, other] = reachable.filter((node) => isBalancer(node) && node.report.running);
  if (!only || other || !mayReboot(only)) return [];
  return [
    warning({
      code: "api-outage",
      node: only.name,
      cause: `api.vip does not answer while ${only.name} reboots, since no other load balancer works.`,
    }),
  ];
}

const actionsOfNewNode = (spec: Spec, node: NodeSpec): Action[] =>
  when((node.patch ?? spec.patch) !== undefined, "change", "not patched until `patch` gets a new value");

export const patch: Feature = {
  facts,
  settings: (spec, node) => ({ PATCH: spec.patch, NODE_PATCH: node.patch, NODE_REBOOT: node.reboot }),
  actions: ({ spec }, node) =>
    node.standing === "ours" && node.report.settings.ROLE ? [] : actionsOfNewNode(spec, node),
  actionsWithoutSurvey: (spec, node, before) => (before ? [] : actionsOfNewNode(spec, node)),
  checkHosts: (situation) => [
    ...situation.reachable.filter(willPatch).flatMap(checkHost),
    ...situation.reachable.flatMap(checkHalfUpgraded),
    ...checkEarlierNodes(situation),
    ...checkLoneBalancer(situation),
  ],
};
