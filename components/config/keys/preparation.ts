import { posix } from "node:path";
import { z } from "zod";
import { dnsName, line, mode } from "../values";

const timezone = z
  .string()
  .regex(/^[A-Za-z][\w+-]*(\/[\w+-]+)*$/, "must be a time zone such as Europe/Paris");

/** apt reads a last - as "remove". */
const packages = z.array(z.string().regex(/^[A-Za-z0-9]([\w.+-]*[\w+])?$/, "must be one package's name"));

const file = z
  .strictObject({
    path: line
      .refine(
        (path) => /^\/.*[^/\s]$/.test(path) && posix.normalize(path) === path,
        "must be the full path of a file, such as /etc/motd",
      )
      .describe("Where it goes on the host."),
    content: z.string().optional().describe("Its text, which may be a secret."),
    source: line.optional().describe("A text file on this machine, in place of `content`."),
    mode: mode.optional().describe('In octal. By default "0644", or "0600" with `secret`.'),
    secret: z.boolean().default(false).describe("Keep its text out of diffs and plain state."),
  })
  .refine(
    ({ content, source }) => (content === undefined) !== (source === undefined),
    "needs either content or source",
  );

export type UserFile = z.output<typeof file>;

export const clusterKeys = {
  hostname: z.boolean().default(false).describe("Name each host after its node."),
  timezone: timezone.optional().describe("The hosts' time zone, such as `Europe/Paris`."),
  packages: packages.default([]).describe("Packages to install on every host, with apt or zypper."),
  files: z
    .array(file)
    .default([])
    .describe("Files for every host. A file that one replaces is put back when you remove the entry."),
};

export const nodeKeys = {
  hostname: z
    .union([z.boolean(), dnsName.max(64)])
    .optional()
    .describe("A host name, `true` for the node's name, or `false` to leave it alone."),
  timezone: timezone.optional().describe("Overrides `timezone`."),
  packages: packages.default([]).describe("Adds to `packages`."),
  files: z.array(file).default([]).describe("Adds to `files`, and overrides it path by path."),
};
