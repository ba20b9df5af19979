import { type Finding, refusal } from "../../base/findings";
import { familyOf } from "../../config/ranges";
import { runsPods } from "../../config/roles";
import type { Spec } from "../../config/schema";
import { describe } from "../../model/describe";
import { readFacts, text } from "../../model/facts";
import type { Feature } from "../../model/feature";
import type { ReachableNode } from "../../model/situation";
import { network } from "./network";

const facts = { secondAddress: text };

const families = (spec: Spec) => network(spec).podCidrs.map(familyOf);

function checkHost(node: ReachableNode, spec: Spec): Finding[] {
  const [first, second] = families(spec);
  const { address, interfaces } = node.report;
  if (!address) return [];
  if (familyOf(address) !== first) {
    return [
      refusal({
        code: "wrong-address-family",
        node: node.name,
        cause: `${describe(node)} would have the address ${address}, but the first pod range is IPv${first}.`,
        remedy: `Set nodes.${node.name}.address to an IPv${first} address, or put IPv${familyOf(address)} ranges first.`,
      }),
    ];
  }
  if (!second || readFacts(facts, node.report.facts).secondAddress) return [];
  return [
    refusal({
      code: "no-second-address",
      node: node.name,
      cause: `${describe(node)} has no lasting global IPv${second} address beside ${address}, which dual stack needs. It has: ${interfaces.join(", ")}.`,
      remedy: `Give that interface one, or take the IPv${second} ranges out.`,
    }),
  ];
}

/** k3s starts only if a node has an address of each family that the pods have, in the same order. */
export const dualStack: Feature = {
  settings: (spec) => ({ SECOND_FAMILY: families(spec)[1] }),
  facts,
  checkHosts: ({ spec, reachable }) => reachable.filter(runsPods).flatMap((node) => checkHost(node, spec)),
};
