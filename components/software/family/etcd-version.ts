// etcd 3.6 takes its members from a store that can be out of date until etcd 3.5.26 or later has run once.
import { type Finding, warning } from "../../base/findings";
import { compareVersions, minorOf } from "../../base/versions";
import type { Spec } from "../../config/schema";

/** The first release of 1.33, and of 1.32, with etcd 3.5.26. No older minor version got it. */
const steppingStone = "v1.33.7+k3s3";
const olderSteppingStone = "v1.32.11+k3s3";

/** The first release that is known to have etcd 3.6. Those between it and the stepping stone may have either. */
const firstWithEtcd36 = "v1.33.13-rc1+k3s1";

const hasOldEtcd = (version: string) =>
  compareVersions(version, minorOf(version) >= 33 ? steppingStone : olderSteppingStone) < 0;

export function checkUpgrade({ version }: Spec, from: string): Finding[] {
  if (!hasOldEtcd(from) || compareVersions(version, "v1.33.8-rc1+k3s1") < 0) return [];
  const brings = compareVersions(version, firstWithEtcd36) >= 0 ? "brings" : "may bring";
  return [
    warning({
      code: "old-etcd",
      key: "version",
      cause: `${version} ${brings} etcd 3.6, and ${from} has a release older than etcd 3.5.26.`,
      remedy: [
        "If a server has ever left this cluster, it can then reappear in etcd and cost the quorum.",
        `Upgrade to ${steppingStone} first, which has etcd 3.5.26, and to ${version} in the next run.`,
      ],
    }),
  ];
}
