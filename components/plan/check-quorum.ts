import { distributionOf } from "../distributions";
import { type Finding, refusal, warning } from "../findings";
import { namesOf } from "../lists";
import { isServer } from "../spec/schema";
import { isHealthyMember, isMember, serversOf, type Situation, willRestart } from "./situation";

/** Whether the run leaves one cluster, with its quorum. */
export function checkQuorum(situation: Situation): Finding[] {
  const { spec, seen, unseen, cluster } = situation;
  const members = seen.filter(isMember);
  if (members.length === 0) return distributionOf(spec).checkFounding(spec);
  if (new Set(members.map((node) => node.report.authority)).size > 1) {
    return [
      refusal(
        `The servers ${namesOf(members)} are not all in one cluster.`,
        "Run the uninstall script on those that are in the wrong one, and `pulumi up` again.",
      ),
    ];
  }

  const findings: Finding[] = [];
  const down = unseen.filter(isServer);
  const voters = cluster?.members.filter((member) => member.voter) ?? [...members, ...down];
  const declared = (name: string) => spec.nodes.some((node) => node.name === name && isServer(node));
  const leaving = voters.filter(({ name }) => !declared(name));
  if (leaving.length > voters.length / 2) {
    findings.push(
      refusal(
        `nodes: most of the cluster's servers are no longer listed (${namesOf(leaving)}).`,
        "If that is meant, remove them one in each run.",
      ),
    );
  }
  if (members.length + leaving.length <= voters.length / 2) {
    findings.push(
      refusal(
        `etcd has no quorum: of ${voters.length} servers, only ${namesOf(members)} can be started.`,
        `Bring ${namesOf(down)} back, and run \`pulumi up\` again.`,
      ),
    );
  }

  const restarting = serversOf(situation).filter((node) => isHealthyMember(node) && willRestart(node, spec));
  if (restarting.length === 0) return findings;
  if (voters.length < 3) {
    findings.push(
      warning(
        `${namesOf(restarting)} will restart. With fewer than three servers, the API is down meanwhile.`,
      ),
    );
  } else if (voters.length - down.length - 1 <= voters.length / 2) {
    findings.push(
      refusal(
        `This change restarts ${namesOf(restarting)}, which would cost etcd its quorum while ${namesOf(down)} is down.`,
        "Bring that server back, or remove its entry, first.",
      ),
    );
  }
  return findings;
}
