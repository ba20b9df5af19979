import type { z } from "zod";
import { type Finding, refusal, warning } from "../../base/findings";
import { groupsSharing } from "../../base/lists";
import { contains, familyOf } from "../../config/ranges";
import { isBootServer } from "../../config/roles";
import type { schema } from "../../config/schema";
import { distributionOf } from "../../software";
import { seedKinds, type NetbootedSpec, serverCount, templateOf } from "./templates";

const noLogin = "Bramble logs in to a netbooted host only for `reboot`, on port 22 and with no password.";
const useHelmChart =
  "A rebuild would lose it. Put a HelmChart (helm.cattle.io/v1) in `manifests`, which k3s installs.";
const bootNetwork =
  "A netbooted host has its network before it has its user-data. Set this in your DHCP server.";

/** Refuses the config keys that work only over SSH. It looks at the config as the user wrote it. */
export function checkKeys(config: z.output<typeof schema>): Finding[] {
  const { ssh, firstBoot, restore, uninstall } = config;
  const entries = Object.values(config.nodes ?? {});
  const unserved = !entries.some(isBootServer);
  const keys: [key: string, isSet: unknown, why: string][] = [
    [
      "nodes",
      entries.length > 1 || !entries.every(isBootServer),
      "Only one host, with `role: bootserver`, may stay. List the hosts that may be servers in netboot.candidates.",
    ],
    ["distribution", config.distribution !== "k3s", "Only k3s can be netbooted."],
    [
      "artifacts",
      config.artifacts,
      "Nothing is pushed. Serve the files from the boot server, and set releaseUrl.",
    ],
    ["charts", Object.keys(config.charts).length, useHelmChart],
    [
      "handOver",
      config.handOver.manifests.length,
      "Under netboot nothing is ever deleted, so just take the files out of `manifests`.",
    ],
    ["metallb", config.metallb, useHelmChart],
    ["patch", config.patch !== undefined, "Upgrade the packages in the image that the hosts boot."],
    ["api.tunnel", config.api.tunnel, "This machine must reach the API itself."],
    ["adopt", config.adopt, "A netbooted host joins only this stack's cluster."],
    ["machines", config.machines, "A VM does not boot from the network."],
    [
      "backup",
      config.backup,
      "Every host could read its password. Keep volumes on storage that is backed up itself.",
    ],
    [
      "restore",
      restore.snapshot ?? restore.survivor ?? restore.backup,
      "A lost cluster is rebuilt empty, with the `manifests`.",
    ],
    [
      "uninstall",
      uninstall.deleteVolumes || uninstall.deleteSnapshots,
      "Nothing is uninstalled from a netbooted host.",
    ],
    [
      "firewall: refuse",
      unserved && config.firewall === "refuse",
      "No host is seen at preview. Use `open` or `ignore`.",
    ],
    ["ssh.port", unserved && ssh.port, noLogin],
    ["ssh.sudoPassword", unserved && ssh.sudoPassword, noLogin],
    ["firstBoot.interface", firstBoot.interface, bootNetwork],
    ["firstBoot.gateway", firstBoot.gateway, bootNetwork],
    ["firstBoot.dns", firstBoot.dns, bootNetwork],
  ];
  return keys
    .filter(([, isSet]) => isSet)
    .map(([key, , why]) =>
      refusal({
        code: "not-with-netboot",
        key,
        cause: `it does not work with \`netboot\`.`,
        remedy: `Take it out. ${why}`,
      }),
    );
}

function checkCandidates(spec: NetbootedSpec): Finding[] {
  const { candidates } = spec.netboot;
  const { podCidrs, serviceCidrs } = distributionOf(spec).network(spec);
  const refuse = (cause: string, remedy: string) =>
    refusal({ code: "unfit-candidate", key: "netboot.candidates", cause: `${cause}.`, remedy });
  return [
    ...groupsSharing(candidates, (name) => name).map(([name]) =>
      refuse(`${name} is listed twice`, "List each host once."),
    ),
    ...candidates.flatMap((name) => {
      const range = [...podCidrs, ...serviceCidrs].find((each) => contains(each, name));
      if (range) return refuse(`${name} is in the cluster's range ${range}`, "Choose another in `network`.");
      if (name === spec.api.vip)
        return refuse(`${name} is also api.vip`, "Give api.vip an address of its own.");
      if (!/^(localhost$|(127|0)\.[\d.]+$)/.test(name)) return [];
      return refuse(`every host would take itself for ${name}`, "List the host's address on the LAN.");
    }),
    ...(podCidrs[0] && familyOf(podCidrs[0]) === 6
      ? [
          refusal({
            code: "netboot-needs-ipv4",
            key: "network.podCidr",
            cause: "netbooted hosts find each other over IPv4.",
            remedy: "Put the IPv4 ranges first.",
          }),
        ]
      : []),
  ];
}

const majority = (count: number) => Math.floor(count / 2) + 1;

function checkServers({ netboot, api }: NetbootedSpec): Finding[] {
  const [servers, { length }] = [serverCount(netboot), netboot.candidates];
  if (servers > length) {
    return [
      refusal({
        code: "too-few-candidates",
        key: "netboot.servers",
        cause: `it is ${servers}, of ${length} candidates.`,
        remedy: "Lower it, or list more.",
      }),
    ];
  }
  if (servers % 2 === 0) {
    return [
      refusal({
        code: "even-servers",
        key: "netboot.servers",
        cause: `if half of ${servers} servers reboot, there is no quorum, and no majority to rebuild.`,
        remedy: "Use an odd number.",
      }),
    ];
  }
  const findings: Finding[] = [];
  if (length === 2) {
    findings.push(
      warning({
        code: "two-candidates",
        key: "netboot.candidates",
        cause: "of two, both must be up to found a cluster.",
        remedy: "List one, or three.",
      }),
    );
  }
  if (majority(length) - (length - servers) < majority(servers)) {
    findings.push(
      warning({
        code: "spare-candidates",
        key: "netboot.servers",
        cause: `with ${servers} of ${length}, a majority of the candidates need not hold a majority of the servers. If that majority reboots while it is cut off from the rest, it founds a second cluster.`,
        remedy: `List only ${servers} candidates to rule that out.`,
      }),
    );
  }
  if (servers < length && !api.vip) {
    findings.push(
      warning({
        code: "endpoint-may-be-agent",
        key: "netboot",
        cause: `the kubeconfig names ${netboot.candidates[0]}, which may become an agent.`,
        remedy: "Set api.vip.",
      }),
    );
  }
  return findings;
}

function checkRoles(spec: NetbootedSpec): Finding[] {
  const nodes = seedKinds.map((seedKind) => templateOf(spec, seedKind));
  const [server, agent] = nodes.map((node) => distributionOf(spec).folders(spec, node));
  return [
    ...(server?.data === agent?.data && server?.kubelet === agent?.kubelet
      ? []
      : [
          refusal({
            code: "folders-differ",
            key: "netboot",
            cause:
              "serverConfig and agentConfig differ in data-dir or in the kubelet's root-dir, and a candidate mounts these before it knows its role.",
            remedy: "Give both the same.",
          }),
        ]),
    ...nodes.flatMap(({ role, labels }) =>
      Object.keys(labels).map((key) =>
        refusal({
          code: "label-needs-operator",
          key: `${role}Config.node-label`,
          cause: `a kubelet may not set ${key}, and under \`netboot\` no operator does.`,
          remedy: "Take it out. Nodes get node-role.kubernetes.io/control-plane or /agent by themselves.",
        }),
      ),
    ),
  ];
}

function checkReboot({ reboot, firstBoot, netboot }: NetbootedSpec): Finding[] {
  if (reboot === undefined) return [];
  const findings: Finding[] = [];
  if (firstBoot.authorizedKeys.length === 0) {
    findings.push(
      refusal({
        code: "reboot-needs-login",
        key: "reboot",
        cause: "it logs in to each netbooted node, and without firstBoot.authorizedKeys they have no login.",
        remedy: [
          "Take `reboot` out, and set firstBoot.authorizedKeys and ssh.user. Hosts get the login when they next boot,",
          "so reboot those that run yourself, one at a time, each once the last is Ready. From then on `reboot` works.",
        ],
      }),
    );
  }
  if (serverCount(netboot) < 3 && !netboot.candidateDisk) {
    findings.push(
      refusal({
        code: "reboot-loses-cluster",
        key: "reboot",
        cause:
          "the only server has etcd's data in memory, so its reboot would lose every object of the cluster.",
        remedy: [
          "Take `reboot` out. If you reboot the hosts yourself, the cluster is rebuilt with only the `manifests`.",
          "A cluster outlives a reboot if it was built with three servers, or with netboot.candidateDisk.",
        ],
      }),
    );
  }
  return findings;
}

export const checkNetboot = (spec: NetbootedSpec): Finding[] => [
  ...checkCandidates(spec),
  ...checkServers(spec),
  ...checkRoles(spec),
  ...checkReboot(spec),
  ...distributionOf(spec).checkFounding(spec),
];
