import { isIP } from "node:net";
import { z } from "zod";
import { dnsPattern, line, port } from "../values";
import { netbootKeys as imageKeys } from "./boot-image";
import { netbootKeys as bootServerKeys } from "./boot-server";
import { nodeKeys } from "./data-disk";

/** An answer in the election lists every candidate, and must fit in a few packets. */
const maxCandidates = 9;

const candidate = z
  .string()
  .trim()
  .toLowerCase()
  .refine(
    (text) => isIP(text) === 4 || (dnsPattern.test(text) && /[a-z]/.test(text) && text.length <= 63),
    "must be an IPv4 address, or a host name of at most 63 letters, digits, - and .",
  );

const netboot = z.strictObject({
  candidates: z
    .array(candidate)
    .min(1)
    .max(maxCandidates)
    .describe("The hosts that elect the founder and may be servers: reserved addresses, or names."),
  servers: z
    .int()
    .min(1, "must be at least 1")
    .optional()
    .describe(
      "How many of them become servers: an odd number. By default all, or all but one of an even number.",
    ),
  ...bootServerKeys,
  ...imageKeys,
  electionPort: port.default(6442).describe("The UDP port on which the candidates vote."),
  folder: line
    .optional()
    .describe(
      "Where `pulumi up` writes the NoCloud folders, on this machine. By default `netboot/<stack>`, or none with a boot server.",
    ),
  candidateDisk: nodeKeys.dataDisk.describe("A disk in each candidate for its data. By default a tmpfs."),
  agentDisk: nodeKeys.dataDisk.describe("A disk in each other host for its data. By default a tmpfs."),
  tmpfsSize: z
    .string()
    .regex(/^([1-9]\d*[MG]|([1-9]\d?|100)%)$/, "must be a size such as 2G or 512M, or a share such as 50%")
    .default("50%")
    .describe("The most memory that data without a disk may take."),
  rebuildOverData: z
    .boolean()
    .default(false)
    .describe(
      "Rebuild a lost cluster even if a candidate's disk has its etcd data, which is then set aside.",
    ),
});

export type NetbootSpec = z.output<typeof netboot>;

export const clusterKeys = {
  netboot: netboot
    .optional()
    .describe(
      "Hosts boot one image, and elect their own leader. `nodes` lists only a boot server, if any. For k3s only.",
    ),
};
