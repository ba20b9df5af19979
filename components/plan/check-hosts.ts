import { type Finding, refusal, warning } from "../base/findings";
import { groupsSharing, matching, namesOf } from "../base/lists";
import { runsDistribution } from "../config/roles";
import { hasForeignDisk } from "../features/data-disk/faults";
import type { LocalFiles } from "../model/bundle";
import { describe } from "../model/describe";
import type { ReachableNode, Situation, UnreachableNode } from "../model/situation";
import { distributionOf } from "../software";

function checkReach(node: UnreachableNode): Finding {
  if (!node.offline) return refusal({ code: "unreachable", node: node.name, ...node.problem });
  return warning({
    code: "offline",
    node: node.name,
    cause: node.problem.cause,
    remedy: `${node.name} stays in the cluster, and gets its changes once it is back.`,
  });
}

function checkOwner(node: ReachableNode, { spec }: Situation): Finding[] {
  const { standing, report, wipe, name } = node;
  if (standing === "leftover") {
    return [
      warning({
        code: "missed-destroy",
        node: node.name,
        cause: `${describe(node)} missed a \`pulumi destroy\`. Its uninstall will be finished first.`,
      }),
    ];
  }
  if (standing !== "foreign") {
    return wipe && !hasForeignDisk(node)
      ? [
          warning({
            code: "wipe-unused",
            node: name,
            key: `nodes.${name}.wipe`,
            cause: "the host holds no other cluster.",
            remedy: "Take the setting out.",
          }),
        ]
      : [];
  }
  const holds = report.owner
    ? `is node ${report.name} of another cluster, made by a stack named ${report.stack}`
    : `holds a cluster that Bramble did not make (${report.data === "none" ? "its service" : `${report.data} data`})`;
  if (wipe)
    return [
      warning({
        code: "wipe",
        node: node.name,
        cause: `${describe(node)} ${holds}. That will be erased, as nodes.${name}.wipe says.`,
      }),
    ];
  return [
    refusal({
      code: "foreign-host",
      node: node.name,
      cause: `${describe(node)} ${holds}.`,
      remedy: [
        ...(report.owner ? ["If you still have that stack, or an export of its state, use that stack."] : []),
        ...(distributionOf(spec).keys.includes("adopt") &&
        (report.owner || distributionOf(spec).adoptsAnyInstallation)
          ? [
              "To keep that cluster and manage it from this stack, list its servers in `nodes` and set adopt: true.",
            ]
          : []),
        `To erase it, set nodes.${name}.wipe: true and run \`pulumi up\` again.`,
      ],
    }),
  ];
}

function checkAddress(node: ReachableNode): Finding[] {
  if (node.report.address) return [];
  return [
    refusal({
      code: "address-not-held",
      node: node.name,
      cause: `${describe(node)} does not hold ${node.address ?? "an IPv4 address"}. It has: ${node.report.interfaces.join(", ")}.`,
      remedy: `Set nodes.${node.name}.address to one of its addresses.`,
    }),
  ];
}

function checkRelease(node: ReachableNode, { spec }: Situation, local: LocalFiles): Finding[] {
  const { architecture, releaseFiles, releaseImages } = node.report;
  if (releaseFiles.length === 0 && ["aarch64", "x86_64"].includes(architecture)) {
    return [
      refusal({
        code: "32-bit-system",
        node: node.name,
        cause: `${describe(node)} runs a 32-bit system on a 64-bit kernel, and ${spec.distribution} has no release for that.`,
        remedy: "Flash the 64-bit edition of its system.",
      }),
    ];
  }
  if (releaseFiles.length === 0) {
    return [
      refusal({
        code: "no-release",
        node: node.name,
        cause: `${describe(node)} is ${architecture}, for which ${spec.distribution} has no release.`,
        remedy: "Use an arm64 or x86-64 host.",
      }),
    ];
  }
  if (!spec.artifacts) return [];
  const missing = releaseFiles.filter((pattern) => matching(local.artifacts, pattern).length === 0);
  if (missing.length > 0) {
    return [
      refusal({
        code: "artifact-missing",
        node: node.name,
        key: "artifacts",
        cause: `${spec.artifacts} lacks ${missing.join(" and ")}, which ${describe(node)} needs.`,
        remedy: `Add the files from release ${spec.version}.`,
      }),
    ];
  }
  if (
    releaseImages.length === 0 ||
    releaseImages.some((pattern) => matching(local.artifacts, pattern).length > 0)
  )
    return [];
  return [
    warning({
      code: "images-missing",
      node: node.name,
      key: "artifacts",
      cause: `${spec.artifacts} lacks ${releaseImages[0]}, so ${node.name} must pull its images.`,
    }),
  ];
}

/** Whether each host is there, is free or ours, and can run the release. */
export function checkHosts(situation: Situation, local: LocalFiles): Finding[] {
  const { reachable, unreachable } = situation;
  return [
    ...unreachable.map(checkReach),
    ...groupsSharing(reachable, (node) => node.report.bootId).map((group) =>
      refusal({
        code: "one-machine",
        cause: `${namesOf(group)} are one machine.`,
        remedy: "Give each node a host of its own.",
      }),
    ),
    ...reachable.flatMap((node) => [
      ...checkOwner(node, situation),
      ...checkAddress(node),
      ...(runsDistribution(node) ? checkRelease(node, situation, local) : []),
    ]),
  ];
}
