import type { Distribution } from "../distribution";
import { check, checkFounding } from "./checks";
import { tokenPaths } from "./config";
import { files, folders, settings, unit } from "./files";
import { network, ports } from "./network";
import { registries } from "./registries";

export const k3s: Distribution = {
  features: [{ check, files, settings }, registries],
  checkFounding,
  network,
  ports,
  unit,
  folders,
  tokenPaths,
};
