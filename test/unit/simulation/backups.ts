// Volumes, and the repository of `backup`, for simulated hosts. A node has one volume, whose content is a text.
import { fail, waitFor } from "./node";

export const backupConfig = {
  repository: "s3:https://s3.example/backups",
  password: "a long password",
  s3: { accessKey: "id", secretKey: "the secret key" },
};

function requireStorage({ storage }) {
  if (storage.down)
    fail(
      "Could not reach the repository, so it is not known what it holds.",
      "Check that the storage is on.",
    );
}

/** What each node's timer does. */
export function takeBackups(world) {
  const { storage } = world;
  for (const host of world.hosts) {
    const etcd = host.applied && host.active.settings.BACKUP_CALENDAR && world.registryOf(host);
    if (!etcd || storage.down) continue;
    if (host.volume) storage.volumes[host.mark.name] = host.volume;
    if (host.data !== "etcd") continue;
    const { tokens, settings } = host.active;
    storage.cluster = {
      clusterId: etcd.clusterId,
      nodes: structuredClone(etcd.nodes),
      tokens,
      firstToken: tokens.server,
      version: settings.VERSION,
    };
  }
}

/** Steps 48 and 49. */
export async function restoreVolumes(visit) {
  const { world, host } = visit;
  if (host.running || host.data !== "none") return;
  requireStorage(world);
  if (host.permit === "found" && world.storage.cluster)
    fail(
      "The repository holds the backups of another cluster.",
      "To bring that cluster back, set restore.backup: latest.",
    );
  await waitFor(visit, 20, () => false);
  host.volume ??= world.storage.volumes[host.mark.name];
}

export const backupScripts = {
  "read-backup"({ world, host }, { INSTALL }) {
    host.hasRestic ||= INSTALL === "true";
    if (!host.hasRestic) return {};
    requireStorage(world);
    const { cluster } = world.storage;
    if (!cluster) return { readable: true };
    const about = [
      "DISTRIBUTION=k3s",
      `VERSION=${cluster.version}`,
      `NODES=${[...cluster.nodes.keys()].join(" ")}`,
    ];
    return { readable: true, time: "2027-01-05T03:00:00", ...cluster.tokens, about };
  },
  "fetch-backup"({ world }) {
    requireStorage(world);
    return { content: "c25hcHNob3Q=" };
  },
};
