// Some releases' network policy controller reads the Node's address before the kubelet has updated it (k3s issue 12844).
import { type Finding, warning } from "../../base/findings";
import { namesOf } from "../../base/lists";
import { compareVersions, minorOf } from "../../base/versions";
import { runsDistribution } from "../../config/roles";
import type { Feature } from "../../model/feature";
import type { Situation } from "../../model/situation";

/** By minor version, the releases of June and of September 2025: the first with that fault, and the first without. */
const faulty: Record<number, [string, string] | undefined> = {
  31: ["v1.31.10+k3s1", "v1.31.13+k3s1"],
  32: ["v1.32.6+k3s1", "v1.32.9+k3s1"],
  33: ["v1.33.2+k3s1", "v1.33.5+k3s1"],
};

function checkHosts({ spec, reachable }: Situation): Finding[] {
  const [first, mended] = faulty[minorOf(spec.version)] ?? [];
  if (!first || !mended || spec.serverConfig["disable-network-policy"]) return [];
  if (compareVersions(spec.version, first) < 0 || compareVersions(spec.version, mended) >= 0) return [];
  const moved = reachable.filter(
    (node) => runsDistribution(node) && ![node.report.address, ""].includes(node.report.joinedAddress),
  );
  if (moved.length === 0) return [];
  return [
    warning({
      code: "release-fails-after-move",
      key: "version",
      cause: `${spec.version} can exit at every start on a node with a new address, as ${namesOf(moved)} has.`,
      remedy: `Set \`version\` to ${mended}, or to a later release of that minor version. One run can do both.`,
    }),
  ];
}

export const newAddress: Feature = { checkHosts };
