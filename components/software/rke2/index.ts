import { script } from "../../base/scripts";
import type { NodeSpec } from "../../config/schema";
import type { Distribution } from "../../model/distribution";
import type { Feature } from "../../model/feature";
import { unitFile } from "../../model/host-files";
import { familyDistribution } from "../family";
import { words } from "../family/flags";
import { adoption } from "./adoption";
import { flags, refusedFlags, values } from "./flags";
import { cniOf, ingress, podNetwork, ports, withCni } from "./network";
import { profile } from "./profile";
import { checkFounders, taints } from "./taints";

const unit = ({ role }: NodeSpec): string => `rke2-${role}`;

/** scripts/rke2/lib/control-plane.sh says why. */
const stopsItsPods: Feature = {
  files: (_spec, node) => [
    unitFile(`${unit(node)}.service.d/bramble-stop.conf`, script("rke2/units/after-stop.conf")),
  ],
};

export const rke2: Distribution = familyDistribution({
  name: "rke2",
  exampleVersion: "v1.34.3+rke2r1",
  features: [stopsItsPods, podNetwork, profile, taints, adoption],
  adoptsAnyInstallation: false,
  unit,
  cnis: ["canal", "calico", "cilium", "flannel", "none"],
  supervisorPort: 9345,
  memory: { name: "4 GB", leastMiB: 3400 },
  // The archives of images lie in the release's folder and in agent/images, and containerd holds each layer twice.
  room: { download: 400, programs: 80, images: 2000, comfortable: 6000 },
  // A first start imports those archives, and then runs a Helm job for the pod network.
  readySeconds: 1500,
  checkFounding: checkFounders,
  flags,
  refusedFlags,
  values,
  addOns: words(`rke2-coredns rke2-ingress-nginx rke2-metrics-server rke2-snapshot-controller
    rke2-snapshot-controller-crd rke2-snapshot-validation-webhook rke2-traefik`),
  etcdReleases: {
    steppingStone: "v1.33.7+rke2r2",
    olderSteppingStone: "v1.32.11+rke2r2",
    maybe36: "v1.33.11-rc1+rke2r1",
    surely36: "v1.33.11-rc1+rke2r1",
  },
  alwaysEncrypts: true,
  fixed: (spec) => ({ cni: cniOf(spec).at(-1) as string }),
  ports,
  ingress,
  normalise: withCni,
});
