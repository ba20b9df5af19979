// etcd 3.6 takes its members from a store that can be out of date until etcd 3.5.26 or later has run once.
import { type Finding, warning } from "../../base/findings";
import { compareVersions, minorOf } from "../../base/versions";
import type { Spec } from "../../config/schema";
import type { EtcdReleases } from "./member";

export function checkUpgrade(releases: EtcdReleases, { version }: Spec, from: string): Finding[] {
  const { steppingStone, olderSteppingStone, maybe36, surely36 } = releases;
  const hasOldEtcd = compareVersions(from, minorOf(from) >= 33 ? steppingStone : olderSteppingStone) < 0;
  if (!hasOldEtcd || compareVersions(version, maybe36) < 0) return [];
  const brings = compareVersions(version, surely36) >= 0 ? "brings" : "may bring";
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
