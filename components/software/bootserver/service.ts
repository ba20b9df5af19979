import type { Feature } from "../../model/feature";
import { uninstaller } from "../../model/host-files";

export const nowhere = "/nonexistent";

export const service: Feature = {
  // It has no cluster's data, but the steps that all hosts share look for some.
  settings: () => ({ DATA_DIR: nowhere, KUBELET_DIR: nowhere }),
  files: () => [uninstaller()],
};
