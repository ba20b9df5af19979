// What a node needs to open its repositories. scripts/lib/backup-repository.sh reads it.
import { createHmac, scryptSync } from "node:crypto";
import type { BackupSpec } from "../../config/keys/backup";
import { parseRepository, type Repository } from "../../config/repository";
import { isServer } from "../../config/roles";
import type { NodeSpec } from "../../config/schema";
import type { LocalFiles } from "../../model/bundle";
import { formatSettings } from "../../model/settings";

export const accessPath = "/var/lib/bramble/backup-access";

export const repositoryOf = ({ repository }: BackupSpec): Repository =>
  parseRepository(repository) as Repository;

const stretched = new Map<string, Buffer>();

/**
 * The password of the repository with one node's volumes. With scrypt, an agent that holds its own can guess the user's
 * no faster than restic allows. Existing backups and docs/backups.md depend on this recipe, so it must never change.
 */
export function nodePassword(password: string, node: string): string {
  const key = stretched.get(password) ?? scryptSync(password, "bramble-backup", 32);
  stretched.set(password, key);
  return createHmac("sha256", key).update(node).digest("hex");
}

const base64 = (text?: string) => text && Buffer.from(text).toString("base64");

/** Only a server gets the user's own password, which opens the repository with etcd's snapshots and the tokens. */
export function accessOf(backup: BackupSpec, node: NodeSpec, local: LocalFiles): string {
  const { password, s3, sftp } = backup;
  const repository = repositoryOf(backup);
  const below = (path: string) => `${repository.url.replace(/\/$/, "")}/${path}`;
  return formatSettings({
    nodeUrl: below(`nodes/${node.name}`),
    nodePassword: nodePassword(password, node.name),
    ...(isServer(node) && { clusterUrl: below("cluster"), clusterPassword: password }),
    ...(repository.kind === "folder" && { folder: repository.url }),
    ...(repository.kind === "s3" && {
      s3AccessKey: s3?.accessKey,
      s3SecretKey: s3?.secretKey,
      s3Region: s3?.region,
      s3Authority: base64(s3?.caFile && local.texts[s3.caFile]),
    }),
    ...(repository.kind === "sftp" && {
      sftpUser: repository.user,
      sftpHost: repository.host,
      sftpPort: repository.port,
      // ssh takes a key only with Unix line ends, and with the last of them, which `pulumi config set` drops.
      sftpKey: base64(`${sftp?.privateKey.replaceAll("\r", "").trim()}\n`),
      sftpHostKey: /(?<!\S)(ssh|ecdsa)-[\w-]+ AAAA\S+/.exec(sftp?.hostKey ?? "")?.[0],
    }),
  });
}
