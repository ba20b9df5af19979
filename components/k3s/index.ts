import type { Distribution } from "../distribution";
import { adoption } from "./adoption";
import { check, checkFounding } from "./checks";
import { tokenPaths } from "./config";
import { dualStack } from "./dual-stack";
import { files, folders, settings, unit } from "./files";
import { checkUpgrade, fixed } from "./lifetime";
import { network, ports } from "./network";
import { registries } from "./registries";
import { snapshots } from "./snapshots";

export const k3s: Distribution = {
  features: [{ check, files, settings }, dualStack, registries, snapshots, adoption],
  checkUpgrade,
  fixed,
  checkFounding,
  network,
  ports,
  unit,
  folders,
  tokenPaths,
};
