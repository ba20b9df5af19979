import { z } from "zod";
import { line, nodeName } from "../values";

const s3 = z.strictObject({
  bucket: line.describe("The bucket's name."),
  endpoint: line.optional().describe("As `host` or `host:port`. By default, Amazon's."),
  region: line.optional().describe("The bucket's region."),
  folder: line.optional().describe("A folder in the bucket."),
  accessKey: line.optional().describe("Secret."),
  secretKey: line.optional().describe("Secret."),
});

const snapshots = z.strictObject({
  schedule: z
    .string()
    .regex(/^(@\w+( \w+)?|([\w*?,/-]+ +){4}[\w*?,/-]+)$/, 'must be a cron schedule, such as "0 */12 * * *"')
    .optional()
    .describe("When each member of etcd takes a snapshot, as cron says it. By default twice a day."),
  retention: z
    .int()
    .min(1)
    .optional()
    .describe("How many scheduled snapshots each member keeps. By default 5."),
  s3: s3.optional().describe("An S3 bucket to upload the snapshots to."),
});

const restore = z
  .strictObject({
    snapshot: line
      .optional()
      .describe("A snapshot file on this machine. Used only when every server is blank."),
    backup: z
      .string()
      .trim()
      .regex(
        /^(latest|\d{4}-(0\d|1[0-2])-[0-3]\d([T ][0-2]\d:[0-5]\d(:[0-5]\d)?Z?)?)$/,
        'must be latest, or a time in UTC such as "2027-01-05" or "2027-01-05T03:30"',
      )
      .optional()
      .describe(
        "`latest`, or a time in UTC. Restores etcd when every server is blank, and volumes on blank hosts.",
      ),
    survivor: nodeName.optional().describe("A server to go on from. Used only when the others are lost."),
  })
  .refine(({ snapshot, survivor }) => !(snapshot && survivor), "must name a snapshot or a survivor, not both")
  .refine(
    ({ snapshot, survivor, backup }) => !(backup && (snapshot ?? survivor)),
    "must name a backup alone",
  );

/** Any new value is a request, so `false` would do the opposite of what it says. */
const request = z
  .union([line, z.number()])
  .refine(
    (value) => !/^(true|false|yes|no|on|off)$/i.test(`${value}`),
    "is not a switch. Give it a new text each time, such as today's date, or take it out",
  )
  .optional();

export const nodeKeys = {
  reboot: request.describe(
    "Any text. A new value drains and reboots this node, as the cluster's `reboot` does.",
  ),
  patch: request.describe("Any text. A new value patches this node, as the cluster's `patch` does."),
};

export const clusterKeys = {
  maxUnavailable: z
    .int()
    .min(1)
    .default(1)
    .describe("How many agents an upgrade, a patch or a reboot takes down at once."),
  reboot: z
    .union([line, z.number()])
    .optional()
    .describe("Any text, such as today's date. A new value drains and reboots each node in turn."),
  patch: request.describe(
    "Any text, such as today's date. A new value drains each node in turn, upgrades its packages, and reboots it if needed.",
  ),
  snapshots: snapshots.prefault({}).describe("etcd snapshots."),
  restore: restore.prefault({}).describe("Brings a lost cluster back. Take it out afterwards."),
  adopt: z
    .boolean()
    .default(false)
    .describe(
      "Take over the cluster that runs on the hosts: any k3s, or an RKE2 that another stack built. Take it out afterwards.",
    ),
};
