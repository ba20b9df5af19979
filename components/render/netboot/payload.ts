// A payload is all that one user-data brings: the scripts, a bundle for each role that the host may get, and keys.
import { createHmac } from "node:crypto";
import { script, scriptsIn, shippedFiles } from "../../base/scripts";
import { isServer } from "../../config/roles";
import type { NativeConfig, NodeSpec, Spec } from "../../config/schema";
import type { Settings } from "../../model/bundle";
import { unitFile } from "../../model/host-files";
import { formatSettings } from "../../model/settings";
import { distributionOf } from "../../software";
import { listOf, userConfig } from "../../software/family/config";
import { scriptFoldersOf } from "../../software/script-folders";
import type { KubeObject } from "../../workloads/objects";
import { type Materials, renderBundle } from "../bundle";
import type { Authorities } from "./authorities";
import { stagedManifests } from "./manifests";
import { type SeedKind, type NetbootedSpec, serverCount, templateOf } from "./templates";

export interface PayloadMaterials extends Materials {
  authorities: Authorities;
  manifests: KubeObject[];
}

type Files = Record<string, string>;

const under = (folder: string, files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

/** Netboot has its own of these. */
const superseded = ["first-boot.sh", "steps/k3s-04-enable-memory-cgroup.sh", "steps/k3s-30-find-cluster.sh"];

function scripts(): Files {
  const usual = Object.entries(shippedFiles(scriptFoldersOf("k3s"))).filter(
    ([path]) => !superseded.includes(path),
  );
  const shipped = Object.fromEntries([...usual, ...scriptsIn("netboot/steps", "steps")]);
  shipped["lib.sh"] += `\n${script("netboot/lib.sh")}`;
  return {
    ...under("shipped", shipped),
    ...Object.fromEntries(
      ["bin", "units", "election"].flatMap((name) =>
        scriptsIn(`netboot/${name}`, name, /^[\w-]+\.(sh|py|service|conf)$/),
      ),
    ),
  };
}

/**
 * A boot server's image and the system take memory that pods cannot have. k3s evicts pods only for a full disk, and a
 * threshold for memory replaces those two, so they are repeated.
 */
const rootInMemory = {
  "system-reserved": "memory=700Mi",
  "eviction-hard": "memory.available<100Mi,nodefs.available<5%,imagefs.available<5%",
};

/** What suits an ephemeral root, wherever the user has not chosen otherwise. */
function ephemeralConfig(spec: Spec, node: NodeSpec): NativeConfig {
  const given = userConfig(spec, node);
  const limits = Object.entries({
    "container-log-max-size": "2Mi",
    "container-log-max-files": "2",
    ...(spec.bootServer && rootInMemory),
  })
    .filter(([flag]) => !listOf(given["kubelet-arg"]).some((arg) => arg.includes(`${flag}=`)))
    .map(([flag, value]) => `${flag}=${value}`);
  const keepsSnapshots = spec.snapshots.retention ?? spec.snapshots.s3 ?? given["etcd-snapshot-retention"];
  return {
    "kubelet-arg+": limits,
    "node-label+": [`bramble/role=${node.role}`],
    ...(isServer(node) && !node.dataDisk && keepsSnapshots === undefined && { "etcd-snapshot-retention": 1 }),
  };
}

/** Where bootstrap-http may answer, as `host` or `host:port`. */
function bootstrapSources(spec: NetbootedSpec): string[] {
  if (!spec.bootstrapHttp) return [];
  const { nodePort } = distributionOf(spec).ingress(spec);
  const nodes = [...listOf(spec.api.vip), ...spec.netboot.candidates];
  return [
    ...listOf(spec.bootstrapHttp.host),
    ...nodes.map((node) => (nodePort ? `${node}:${nodePort}` : node)),
  ];
}

const settings = (spec: NetbootedSpec, node: NodeSpec): Settings => ({
  CANDIDATES: spec.netboot.candidates.join(" "),
  WANTED_SERVERS: serverCount(spec.netboot),
  ELECTION_PORT: spec.netboot.electionPort,
  GUARD_DATA: node.dataDisk !== undefined && !spec.netboot.rebuildOverData,
  BOOTSTRAP_SOURCES: bootstrapSources(spec).join(" "),
  TMPFS_SIZE: spec.netboot.tmpfsSize,
  PICK_SNAPSHOTTER: !("snapshotter" in userConfig(spec, node)),
  ALLOW_LOGIN: spec.firstBoot.authorizedKeys.length > 0,
});

function bundleFor(spec: NetbootedSpec, template: NodeSpec, materials: PayloadMaterials): Files {
  const node = { ...template, config: ephemeralConfig(spec, template) };
  const gate = unitFile(
    `${distributionOf(spec).unit(node)}.service.d/bramble-netboot.conf`,
    script("netboot/units/cleared.conf"),
  );
  const manifests = isServer(node) ? stagedManifests(spec, materials.manifests, materials.tokens.agent) : [];
  // A new value of `reboot` makes no new seed, which would push the one before it off the boot server.
  const { plain, secret } = renderBundle({ ...spec, reboot: undefined }, node, materials, [
    gate,
    ...manifests,
  ]);
  return {
    ...plain,
    ...secret,
    settings: plain.settings + formatSettings(settings(spec, node)),
  };
}

/** Its files, by path in the payload. */
export function renderPayload(spec: NetbootedSpec, seedKind: SeedKind, materials: PayloadMaterials): Files {
  const { authorities, tokens, digestKey } = materials;
  const template = templateOf(spec, seedKind);
  if (seedKind === "agent") {
    const served = spec.bootstrapHttp && spec.bootstrapHttp.serveToken;
    const fewer = { ...materials, tokens: { server: "", agent: served ? "" : tokens.agent } };
    return {
      ...scripts(),
      ...under("agent", bundleFor(spec, template, fewer)),
      "keys/server-ca.crt": authorities["server-ca.crt"],
    };
  }
  const electionKey = createHmac("sha256", digestKey).update("election").digest("hex");
  return {
    ...scripts(),
    ...under("server", bundleFor(spec, template, materials)),
    // For a candidate that is not wanted as a server, and for a host that is not on the list.
    ...under("spare", bundleFor(spec, { ...template, role: "agent" }, materials)),
    ...under("agent", bundleFor(spec, templateOf(spec, "agent"), materials)),
    ...under("keys", { ...authorities, "election.key": electionKey }),
  };
}
