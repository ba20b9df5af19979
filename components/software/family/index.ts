import type { Distribution } from "../../model/distribution";
import { authorities } from "./authorities";
import { check, checkFounding } from "./checks";
import { tokenPathsOf } from "./config";
import { dualStack } from "./dual-stack";
import { dropIns } from "./drop-ins";
import { encryptionOf } from "./encryption";
import { checkUpgrade } from "./etcd-version";
import { files, folders, settings } from "./files";
import { hostNames } from "./host-names";
import { ingress } from "./ingress";
import { fixed } from "./lifetime";
import type { Member } from "./member";
import { network, ports } from "./network";
import { normalise } from "./normalise";
import { registries } from "./registries";
import { snapshots } from "./snapshots";

export const familyDistribution = (member: Member): Distribution => ({
  name: member.name,
  roles: ["server", "agent"],
  keys: [
    "serverConfig",
    "agentConfig",
    "nodes.*.config",
    "nodes.*.dataDisk",
    "registries",
    "releaseUrl",
    "agentToken",
    "snapshots.s3",
    "bootstrapHttp",
    "adopt",
  ],
  alternatives: {},
  adoptsAnyInstallation: member.adoptsAnyInstallation,
  features: [
    {
      check: (spec) => check(member, spec),
      files: (spec, node, { tokens }) => files(member, spec, node, tokens),
      settings: (spec, node) => settings(member, spec, node),
    },
    dualStack,
    registries,
    snapshots,
    hostNames,
    ...member.features,
    authorities,
    dropIns,
  ],
  normalise: (spec, faults) => normalise(member, spec, faults),
  signalsVote: true,
  drainsServers: false,
  bringsCni: true,
  cnis: member.cnis,
  ingress: (spec) => ingress(member, spec),
  healthPath: "/ping",
  supervisorPort: member.supervisorPort,
  memory: member.memory,
  room: member.room,
  readySeconds: member.readySeconds,
  checkUpgrade: (spec, from) => checkUpgrade(member.etcdReleases, spec, from),
  fixed: (spec, node) => fixed(member, spec, node),
  checkFounding: (spec) => [...checkFounding(spec), ...(member.checkFounding?.(spec) ?? [])],
  network: (spec) => ({ ...network(spec), routed: member.isRouted?.(spec) }),
  ports: (spec, node) => ports(member, spec, node),
  unit: member.unit,
  serviceName: () => member.name,
  folders,
  encryption: encryptionOf(member),
  tokenPaths: tokenPathsOf(member.name),
});
