import { createHmac } from "node:crypto";
import { sortedEntries } from "../base/lists";
import { script, shippedFiles } from "../base/scripts";
import { isServer } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { featuresOf } from "../features";
import { type Bundle, type HostFile, type LocalFiles, type Settings, stepsFolder } from "../model/bundle";
import { unitFile } from "../model/host-files";
import type { Identity } from "../model/identity";
import { formatSettings } from "../model/settings";
import { softwareOf } from "../software";
import { scriptFoldersOf } from "../software/script-folders";

/** What a bundle is made from, beside the spec. */
export interface Materials extends Identity {
  local: LocalFiles;
}

export function nodeSettings(spec: Spec, node: NodeSpec): Settings {
  return {
    NODE_NAME: node.name,
    ROLE: node.role,
    DECLARED_HOST: node.host,
    DECLARED_ADDRESS: node.address,
    SERVERS: spec.nodes
      .filter(isServer)
      .map((server) => server.address ?? server.host)
      .join(" "),
    DISTRIBUTION: spec.distribution,
    VERSION: spec.version,
    RELEASE_SOURCE: spec.artifacts ? "artifacts" : "download",
    REBOOT: spec.reboot,
    FIXED: JSON.stringify(softwareOf(spec, node).fixed(spec, node)),
    READY_SECONDS: spec.timeouts.readySeconds,
    STEP_SECONDS: spec.timeouts.stepSeconds,
    ...Object.assign({}, ...featuresOf(spec, node).map((feature) => feature.settings?.(spec, node))),
  };
}

export function renderBundle(
  spec: Spec,
  node: NodeSpec,
  materials: Materials,
  more: HostFile[] = [],
): Bundle {
  const { local, tokens, owner, digestKey } = materials;
  const hostFiles: HostFile[] = [
    unitFile("k3s-bootstrap.service", script("units/k3s-bootstrap.service")),
    ...featuresOf(spec, node).flatMap((feature) => feature.files?.(spec, node, { local, tokens }) ?? []),
    ...more,
  ];
  const inRoot = (files: HostFile[]) =>
    Object.fromEntries(files.map((file) => [`root${file.path}`, file.text]));
  const listing = (file: HostFile) =>
    `${file.mode ?? "600"} ${file.restarts ? "restart" : "live"} ${file.path}\n`;

  const plain = {
    settings: formatSettings(nodeSettings(spec, node)),
    files: hostFiles.map(listing).join(""),
    ...inRoot(hostFiles.filter((file) => !file.secret)),
    ...Object.fromEntries(local.steps.map((step) => [stepsFolder + step.name, step.text])),
  };
  const secret: Bundle["secret"] = {
    // This is no secret. It is here because, like the tokens, it is unknown at the first preview.
    owner: formatSettings({ OWNER: owner.id, STACK: owner.stack }),
    masks: featuresOf(spec, node)
      .flatMap((feature) => feature.masks?.(spec, node, local) ?? [])
      .map((text) => `${text}\n`)
      .join(""),
    ...inRoot(hostFiles.filter((file) => file.secret)),
    // Nor are these. Here they stay out of a preview's diff, as the shipped scripts do.
    ...Object.assign({}, ...featuresOf(spec, node).map((feature) => feature.scripts?.(spec, node))),
  };
  const scriptFolders = scriptFoldersOf(softwareOf(spec, node).name);
  const content = [
    sortedEntries({ ...shippedFiles(scriptFolders), ...plain, ...secret }),
    local.artifactsDigest,
  ];
  const digest = createHmac("sha256", digestKey).update(JSON.stringify(content)).digest("hex").slice(0, 32);
  return { scriptFolders, plain, secret, hostFiles, digest };
}
