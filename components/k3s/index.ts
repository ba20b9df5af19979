import type { Distribution } from "../distribution";
import { check, checkFounding } from "./checks";
import { tokenPaths } from "./config";
import { files, settings } from "./files";

export const k3s: Distribution = { check, checkFounding, files, settings, tokenPaths };
