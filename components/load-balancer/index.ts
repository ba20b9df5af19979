import { haproxyUnit, uninstaller } from "../bundle/host-files";
import { type Software, tcp } from "../distribution";
import { distributionOf } from "../distributions";
import type { Feature } from "../feature";

const statsPort = 8404;
const nowhere = "/nonexistent";

const feature: Feature = {
  settings: (spec) => ({
    // It has no data, but the steps that all hosts share look for some.
    DATA_DIR: nowhere,
    KUBELET_DIR: nowhere,
    HEALTH_PATH: distributionOf(spec).healthPath,
    STATS_PORT: statsPort,
  }),
  files: () => [haproxyUnit(), uninstaller()],
};

/** HAProxy in front of any distribution's servers. The feature `vip` gives it the floating address. */
export const loadBalancer: Software = {
  name: "load-balancer",
  features: [feature],
  fixed: () => ({}),
  ports: () => tcp("anywhere", 6443, statsPort),
  unit: () => "bramble-haproxy",
  folders: () => ({ data: nowhere, kubelet: nowhere }),
};
