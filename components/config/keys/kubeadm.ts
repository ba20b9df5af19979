import { z } from "zod";
import { mirrorUrl } from "../mirror-url";
import { line } from "../values";

const document = z.record(z.string(), z.unknown()).meta({ contentMediaType: "application/yaml" }).default({});

export const clusterKeys = {
  kubeadm: z
    .strictObject({
      aptRepository: mirrorUrl
        .optional()
        .describe("A mirror of Kubernetes's packages: those of 1.34 are at `<aptRepository>/v1.34/deb/`."),
      aptKeyUrl: mirrorUrl
        .optional()
        .describe(
          "A key to verify that repository with, if its own `Release.key` is missing or has expired.",
        ),
      aptAllowV3Signature: z
        .boolean()
        .default(false)
        .describe("Verify a repository that is signed in OpenPGP's older format, which Debian 13 refuses."),
      etcdVersion: z
        .string()
        .regex(/^v?3\.\d+\.\d+$/, "must be a release of etcd, such as v3.6.16")
        .optional()
        .describe("The release of etcd. By default v3.6.16."),
      etcdUrl: mirrorUrl
        .optional()
        .describe("A mirror of etcd's releases: a file is at `<etcdUrl>/<version>/<file>`."),
      secretsEncryption: z
        .boolean()
        .default(false)
        .describe(
          "Encrypt Secrets in etcd. This cannot be turned off again. A living cluster also needs `rotate.secretsKey`.",
        ),
      clusterConfiguration: document.describe("More of kubeadm's v1beta4 ClusterConfiguration."),
      kubeletConfiguration: document.describe("A KubeletConfiguration, for every node."),
      kubeProxyConfiguration: document.describe("A KubeProxyConfiguration."),
      containerd: z
        .record(z.string().regex(/^\w+$/), z.union([z.boolean(), z.number(), line]))
        .default({})
        .describe("More keys for the table of containerd's CRI plugin."),
      ignorePreflightErrors: z
        .array(z.string().regex(/^(?!all$)[\w.-]+$/i, "must name one check; `all` would hide real faults"))
        .default([])
        .describe("The names of kubeadm's preflight checks that may fail."),
    })
    .prefault({})
    .describe("With `distribution: kubeadm`."),
};
