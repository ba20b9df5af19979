import { type Distribution, type Software, tcp } from "../../model/distribution";
import type { Feature } from "../../model/feature";
import { haproxyUnit, uninstaller } from "../../model/host-files";

const statsPort = 8404;
const nowhere = "/nonexistent";

const feature = ({ healthPath, supervisorPort }: Distribution): Feature => ({
  settings: () => ({
    // It has no data, but the steps that all hosts share look for some.
    DATA_DIR: nowhere,
    KUBELET_DIR: nowhere,
    HEALTH_PATH: healthPath,
    SUPERVISOR_PORT: supervisorPort,
    STATS_PORT: statsPort,
  }),
  files: () => [haproxyUnit(), uninstaller()],
});

/** HAProxy in front of any distribution's servers. The feature `vip` gives it the floating address. */
export const loadBalancer = (distribution: Distribution): Software => ({
  name: "load-balancer",
  features: [feature(distribution)],
  fixed: () => ({}),
  ports: () => tcp("anywhere", 6443, ...[distribution.supervisorPort ?? []].flat(), statsPort),
  unit: () => "bramble-haproxy",
  serviceName: () => "HAProxy",
  folders: () => ({ data: nowhere, kubelet: nowhere }),
});
