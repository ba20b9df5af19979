import { warning } from "../../base/findings";
import { groupsSharing, namesOf } from "../../base/lists";
import { hostnameOf } from "../../config/choices";
import { readFacts, text } from "../../model/facts";
import type { Feature } from "../../model/feature";
import { type ReachableNode, serversOf } from "../../model/situation";

const facts = { hostName: text };

/** k3s's own controllers elect their leader by the host's name, whatever the node is called. */
export const hostNames: Feature = {
  facts,
  checkHosts(situation) {
    const nameOf = (node: ReachableNode) =>
      hostnameOf(situation.spec, node) ?? readFacts(facts, node.report.facts).hostName;
    return groupsSharing(serversOf(situation), nameOf).map((group) =>
      warning({
        code: "shared-hostname",
        cause: `The servers ${namesOf(group)} share the host name ${nameOf(group[0])}, so each would take itself for the leader of ${situation.spec.distribution}'s Helm and etcd controllers.`,
        remedy: `Set \`hostname: true\`, which names each host after its node. ${situation.spec.distribution} follows at its next start.`,
      }),
    );
  },
};
