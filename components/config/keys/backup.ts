import { z } from "zod";
import { parseRepository } from "../repository";
import { calendarOf } from "../schedule";
import { line } from "../values";

const count = z.int().min(0).max(10_000);

const keep = z
  .strictObject({
    last: count.optional().describe("How many of the latest backups to keep."),
    hourly: count.optional().describe("For how many hours to keep the last backup of each."),
    daily: count.optional().describe("For how many days to keep the last backup of each."),
    weekly: count.optional().describe("For how many weeks to keep the last backup of each."),
    monthly: count.optional().describe("For how many months to keep the last backup of each."),
    yearly: count.optional().describe("For how many years to keep the last backup of each."),
  })
  .refine((rules) => Object.values(rules).some(Boolean), "must keep something, as `{ daily: 7 }` does");

const s3 = z.strictObject({
  accessKey: line.describe("The access key's id."),
  secretKey: line.describe("Secret."),
  region: line.optional().describe("The bucket's region, if the server needs it."),
  caFile: line.optional().describe("The server's own authority: a PEM file on this machine."),
});

const sftp = z.strictObject({
  privateKey: z
    .string()
    .regex(/-----BEGIN [A-Z ]*PRIVATE KEY-----/, "must be the text of a private key, not its path")
    .describe("Secret. The text of an SSH key that has no passphrase."),
  hostKey: z
    .string()
    .trim()
    .regex(
      /^(\S+ )?(ssh|ecdsa)-[\w-]+ AAAA[\w+/]+=*( [^\p{Cc}]*)?$/u,
      "must be one public key, such as the line in the server's /etc/ssh/ssh_host_ed25519_key.pub",
    )
    .describe("The server's public key, such as `ssh-ed25519 AAAA...`."),
});

const backup = z.strictObject({
  // The message never repeats the value, which may hold a password.
  repository: line
    .refine(
      (text) => parseRepository(text) !== undefined,
      "must be like s3:https://host/bucket/folder, sftp:user@host:/folder or /mnt/share/folder, with no password in it",
    )
    .describe(
      "Where the backups go: `s3:https://host/bucket/folder`, `sftp:user@host:/folder` or a mounted folder.",
    ),
  password: line
    .refine((text) => text === text.trim(), "must not begin or end with a space, which restic may drop")
    .describe("Secret. It opens every backup, and nothing else does."),
  schedule: line
    .refine(
      (text) => calendarOf(text) !== undefined,
      'must be five cron fields of numbers, such as "0 3 * * *", with a day of the month or of the week but not both',
    )
    .default("0 3 * * *")
    .describe("When each node takes a backup, as cron says it, in the node's time zone."),
  keep: keep
    .optional()
    .describe("How many backups to keep. By default the last 3, 7 daily, 4 weekly and 6 monthly."),
  s3: s3.optional().describe("The login for an `s3:` repository."),
  sftp: sftp.optional().describe("The login for an `sftp:` repository."),
});

export type BackupSpec = z.output<typeof backup>;

export const clusterKeys = {
  backup: backup.optional().describe("Backs up volumes, etcd and the tokens with restic."),
};
