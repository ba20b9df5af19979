// The settings that cannot change once a k3s cluster exists.
import { isServer } from "../../config/roles";
import type { NodeSpec, Spec } from "../../config/schema";
import { listOf } from "./config";
import { folders } from "./files";
import type { Member } from "./member";
import { network } from "./network";

/** Never reword a key here. Nodes store the keys, and one that a node lacks is not compared. */
export function fixed(member: Pick<Member, "fixed">, spec: Spec, node: NodeSpec): Record<string, string> {
  const { data, kubelet } = folders(spec, node);
  const paths = { "data-dir": data, "kubelet-arg root-dir": kubelet };
  if (!isServer(node)) return paths;

  const { podCidrs, serviceCidrs, domain } = network(spec);
  return {
    ...paths,
    "network.podCidr": podCidrs.join(),
    "network.serviceCidr": serviceCidrs.join(),
    "network.domain": domain,
    "serverConfig.cluster-dns": listOf(spec.serverConfig["cluster-dns"]).join(),
    ...member.fixed(spec),
  };
}
