// This is not in index.ts, because every operation needs it, and the rest of a distribution is slow to load.
import type { Software } from "../model/distribution";
import { scriptFolders as bootserver } from "./bootserver/script-folders";
import { scriptFolders as k3s } from "./k3s/script-folders";
import { scriptFolders as kubeadm } from "./kubeadm/script-folders";
import { scriptFolders as loadBalancer } from "./load-balancer/script-folders";
import { scriptFolders as rke2 } from "./rke2/script-folders";

const byName: Record<Software["name"], string[]> = {
  k3s,
  rke2,
  kubeadm,
  "load-balancer": loadBalancer,
  bootserver,
};

/** The folders under scripts/ that a software adds to the shared ones. A later folder's functions win. */
export const scriptFoldersOf = (software: Software["name"]): string[] => byName[software];
