import { z } from "zod";
import { boundsOf } from "../pool";
import { line, seconds } from "../values";

const label = (length: number) =>
  z
    .string()
    .regex(/^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/, "must be lower-case letters, digits and inner -")
    .max(length);

const chart = z.strictObject({
  chart: line.describe(
    "Its name in `repo`, an `oci://` address, the URL of a .tgz, or a folder or .tgz on this machine.",
  ),
  repo: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe("The repository's URL, as for `helm repo add`."),
  version: line.optional().describe("The chart's version. Required with `repo` or `oci://`."),
  namespace: label(63).default("default").describe("Made if it is missing."),
  values: z
    .record(z.string(), z.unknown())
    .default({})
    .describe("The chart's values. They may hold secrets."),
  valuesFiles: z
    .array(line)
    .default([])
    .describe("Files of values. Later ones win, and `values` wins over all."),
  wait: z.boolean().default(true).describe("Wait until what it runs is ready."),
  timeoutSeconds: seconds.default(600).describe("The deadline for that, and for each of its hooks."),
});

const poolEntry = z
  .string()
  .overwrite((text) => text.trim().replace(/\s*[-–]\s*/, "-"))
  .refine(
    (text) => boundsOf(text) !== undefined,
    "must be two whole addresses, the lower first (192.0.2.200-192.0.2.220), a range (192.0.2.192/28) or one address",
  );

const metallb = z.strictObject({
  addresses: z
    .array(poolEntry)
    .min(1)
    .describe("Free addresses of the nodes' network, such as `192.0.2.200-192.0.2.220` or `192.0.2.192/28`."),
});

const handOver = z.strictObject({
  manifests: z
    .array(line)
    .default([])
    .describe("Files and folders, which may lie inside a folder of `manifests`, whose objects to let go of."),
  charts: z.array(label(53)).default([]).describe("The names of the entries of `charts` to let go of."),
});

export const clusterKeys = {
  manifests: z
    .array(line)
    .default([])
    .describe("Files of Kubernetes objects, and folders of them, to keep applied."),
  secrets: z
    .record(z.string().regex(/^[\w-]+$/, "must be named with letters, digits, _ and -"), z.string().min(1))
    .default({})
    .describe("Secret. What `${secrets.NAME}` stands for in the `stringData` of a Secret in `manifests`."),
  charts: z.record(label(53), chart).default({}).describe("Helm charts, by release name."),
  handOver: handOver
    .prefault({})
    .describe("What Bramble stops managing and leaves running, so that Flux or Argo CD can take it over."),
  cni: z
    .enum(["calico", "canal", "cilium", "flannel", "none"])
    .optional()
    .describe(
      "The pod network. Under rke2, by default `canal`. Under kubeadm, only `calico`, the default. With `none`, bring your own.",
    ),
  metallb: metallb.optional().describe("Installs MetalLB, to give LoadBalancer Services their addresses."),
};

export type ChartSpec = z.output<typeof chart>;
