import { z } from "zod";
import * as backup from "./keys/backup";
import * as dataDisk from "./keys/data-disk";
import * as dayTwo from "./keys/day-two";
import * as firewall from "./keys/firewall";
import * as firstBoot from "./keys/first-boot";
import * as k3s from "./keys/k3s";
import * as machines from "./keys/machines";
import * as netboot from "./keys/netboot";
import * as preparation from "./keys/preparation";
import * as proxy from "./keys/proxy";
import * as rotate from "./keys/rotate";
import * as vip from "./keys/vip";
import * as workloads from "./keys/workloads";
import { labelKey, labelValue, taint } from "./labels";
import { limits } from "./limits";
import { mirrorUrl } from "./mirror-url";
import * as topology from "./topology";
import { address, dnsName, host, line, lineOrNothing, nodeName, port, ranges, seconds } from "./values";

const ssh = z.strictObject({
  user: line.optional().describe("The login. By default, what your SSH config says."),
  port: port.optional().describe("By default, what your SSH config says."),
  privateKeyPath: line.optional().describe("A key file to use, such as `~/.ssh/pi`."),
  sudoPassword: lineOrNothing
    .optional()
    .describe("Secret. Needed only where sudo asks for one, as on Raspberry Pi OS. May be empty."),
});

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const nativeConfig = z
  .record(z.string(), z.union([scalar, z.array(scalar)]))
  .meta({ contentMediaType: "application/yaml" });

const node = z.strictObject({
  host: host
    .optional()
    .describe("What `ssh` connects to: an address, a name or an alias. Required, unless `machines` is set."),
  ...machines.nodeKeys,
  ...topology.nodeKeys,
  address: address.optional().describe("The node's address in the cluster, if not the one that SSH reaches."),
  ssh: ssh.prefault({}).describe("Overrides `ssh`, key by key."),
  labels: z.record(labelKey, labelValue).default({}).describe("Kubernetes labels."),
  taints: z.array(taint).default([]).describe("Kubernetes taints, as `key=value:Effect`."),
  config: nativeConfig.default({}).describe("Overrides `serverConfig` or `agentConfig`, key by key."),
  ...preparation.nodeKeys,
  ...dataDisk.nodeKeys,
  ...firstBoot.nodeKeys,
  ...dayTwo.nodeKeys,
  wipe: z
    .boolean()
    .default(false)
    .describe("Erase another cluster found on this host. This stack's own cluster is never erased."),
});

const bootstrapHttp = z.strictObject({
  host: dnsName.optional().describe("A host name for the Ingress, which answers without one too."),
  serveToken: z.boolean().default(false).describe("Serve the agent token: anyone on the LAN can then join."),
  nodePort: port
    .optional()
    .describe(
      "A port on every node at which it answers too. By default 30780 with Traefik or servicelb off.",
    ),
});

export const schema = z.strictObject({
  version: line.describe("The release to run, such as `v1.34.3+k3s1`."),
  ...topology.clusterKeys,
  ssh: ssh.prefault({}).describe("How to log in to every host."),
  nodes: z
    .record(nodeName, node)
    .optional()
    .describe("The hosts, by node name. Order means nothing. Required, unless `netboot` is set."),
  network: z
    .strictObject({
      podCidr: ranges.optional().describe("Pods' addresses. By default 10.42.0.0/16."),
      serviceCidr: ranges.optional().describe("Services' addresses. By default 10.43.0.0/16."),
      domain: dnsName.optional().describe("The cluster's DNS domain. By default cluster.local."),
    })
    .prefault({})
    .describe("Fixed once the cluster exists."),
  ...vip.clusterKeys,
  ...dayTwo.clusterKeys,
  ...backup.clusterKeys,
  ...rotate.clusterKeys,
  serverConfig: nativeConfig
    .default({})
    .describe("A k3s or RKE2 config.yaml for the servers, as keys or as a block of text."),
  agentConfig: nativeConfig
    .default({})
    .describe("A k3s or RKE2 config.yaml for the agents, as keys or as a block of text."),
  bootstrapHttp: z
    .union([z.literal(false), bootstrapHttp])
    .prefault({})
    .describe(
      "The service that tells new hosts whom to join, or `false`. With a boot server, it is off unless set.",
    ),
  ...preparation.clusterKeys,
  ...k3s.clusterKeys,
  ...proxy.clusterKeys,
  ...firewall.clusterKeys,
  ...firstBoot.clusterKeys,
  ...netboot.clusterKeys,
  ...machines.clusterKeys,
  ...workloads.clusterKeys,
  steps: z
    .array(line)
    .max(limits.steps)
    .default([])
    .describe("Your own steps: files named `k3s-NN-name.sh`."),
  artifacts: line
    .optional()
    .describe("A folder of release files on this machine, pushed in place of a download."),
  releaseUrl: mirrorUrl
    .optional()
    .describe("A mirror to download from: a file is at `<releaseUrl>/<version>/<file>`."),
  token: line.optional().describe("Secret. Your own server token; otherwise one is generated."),
  agentToken: line.optional().describe("Secret. Your own agent token; otherwise one is generated."),
  survey: z
    .boolean()
    .default(true)
    .describe("With `false`, preview asks no host, and goes by the config and the last run."),
  timeouts: z
    .strictObject({
      readySeconds: seconds.default(600).describe("For a node to become Ready. Under RKE2, by default 1500."),
      stepSeconds: seconds.default(1800).describe("For any one step."),
      drainSeconds: seconds.default(300).describe("For a node's pods to leave it."),
    })
    .prefault({})
    .describe("Deadlines."),
  uninstall: z
    .strictObject({
      deleteVolumes: z.boolean().default(false).describe("Delete the node's local volumes too."),
      deleteSnapshots: z.boolean().default(false).describe("Delete the node's etcd snapshots too."),
    })
    .prefault({})
    .describe("What removing a node, or `pulumi destroy`, deletes. Run `pulumi up` after changing it."),
});

const nodeWithHost = node.extend({ host });

/** For a config in which each VM has been given a `host`, so that any entry without one is at fault. */
export const schemaWithHosts = schema.extend({ nodes: z.record(nodeName, nodeWithHost).optional() });

export type Config = z.input<typeof schema>;
export type NativeConfig = z.output<typeof nativeConfig>;
export type SshSettings = z.output<typeof ssh>;
export type BootstrapHttpSpec = z.output<typeof bootstrapHttp>;

/** A node's entry, with its name and with the cluster's `ssh` merged in. */
export type NodeSpec = z.output<typeof nodeWithHost> & { name: string; vm?: machines.Vm };

export type Spec = Omit<z.output<typeof schema>, "nodes" | "ssh"> & {
  /** Sorted by name. */
  nodes: NodeSpec[];
  /** Under netboot, `nodes` has the templates of the hosts that boot, and this is the one entry that the user may list. */
  bootServer?: NodeSpec;
  /** The keys whose value holds a secret somewhere, as paths such as `serverConfig`. */
  secretKeys: string[];
};
