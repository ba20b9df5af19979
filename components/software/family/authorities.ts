import type { Feature } from "../../model/feature";
import { holdsEtcdData } from "../../model/situation";

/**
 * A joining node knows its cluster by the hash of the certificate authority, which is also the cluster's first id.
 * The id stays when the authority is replaced, so from then on each node is told the hashes that the servers now have.
 */
export const authorities: Feature = {
  runtimeSettings({ reachable }) {
    const replaced = reachable
      .filter((node) => holdsEtcdData(node) && node.report.caDigest !== node.report.clusterId)
      .map(({ report }) => report.caDigest);
    return replaced.length > 0 ? { CA_DIGESTS: [...new Set(replaced)].sort().join(" ") } : {};
  },
};
