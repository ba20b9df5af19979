import type { Distribution } from "../../model/distribution";
import { adoption } from "./adoption";
import { authorities } from "./authorities";
import { check, checkFounding } from "./checks";
import { tokenPaths } from "./config";
import { dualStack } from "./dual-stack";
import { dropIns } from "./drop-ins";
import { checkUpgrade } from "./etcd-version";
import { files, folders, settings, unit } from "./files";
import { hostNames } from "./host-names";
import { ingress } from "./ingress";
import { fixed } from "./lifetime";
import { network, ports } from "./network";
import { newAddress } from "./new-address";
import { normalise } from "./normalise";
import { registries } from "./registries";
import { snapshots } from "./snapshots";

export const k3s: Distribution = {
  name: "k3s",
  roles: ["server", "agent"],
  keys: [
    "serverConfig",
    "agentConfig",
    "nodes.*.config",
    "nodes.*.dataDisk",
    "registries",
    "releaseUrl",
    "agentToken",
    "adopt",
    "snapshots.s3",
    "bootstrapHttp",
  ],
  alternatives: {},
  features: [
    { check, files, settings },
    dualStack,
    registries,
    snapshots,
    hostNames,
    adoption,
    authorities,
    dropIns,
    newAddress,
  ],
  normalise,
  drainsServers: false,
  bringsCni: true,
  ingress,
  healthPath: "/ping",
  checkUpgrade,
  fixed,
  checkFounding,
  network,
  ports,
  unit,
  serviceName: () => "k3s",
  folders,
  tokenPaths,
};
