export type Kind = "text" | "switch" | "integer" | "duration" | "list";

export const words = (text: string): string[] => text.split(/\s+/);

export const table = (names: Partial<Record<Kind, string>>): (readonly [string, Kind])[] =>
  Object.entries(names).flatMap(([kind, text]) => words(text).map((name) => [name, kind as Kind] as const));

const common = table({
  integer: `lb-server-port v`,
  list: `airgap-extra-registry kube-proxy-arg kubelet-arg node-external-dns node-external-ip
    node-internal-dns node-ip node-label node-taint`,
  switch: `alsologtostderr debug disable-default-registry-endpoint docker enable-pprof nonroot-devices
    prefer-bundled-bin protect-kernel-defaults rootless selinux with-node-id`,
  text: `bind-address config container-runtime-endpoint data-dir default-runtime flannel-cni-conf
    flannel-conf flannel-iface image-credential-provider-bin-dir image-credential-provider-config
    image-service-endpoint log node-name pause-image private-registry resolv-conf server
    snapshotter token token-file vmodule vpn-auth vpn-auth-file`,
});

const serverOnly = table({
  duration: `etcd-s3-timeout etcd-snapshot-reconcile-interval`,
  integer: `advertise-port apiserver-port etcd-s3-retention etcd-snapshot-retention https-listen-port
    supervisor-port`,
  list: `cluster-cidr cluster-dns disable etcd-arg etcd-snapshot-restrictions helm-controller-arg
    kube-apiserver-arg
    kube-cloud-controller-arg kube-cloud-controller-manager-arg kube-controller-arg
    kube-controller-manager-arg kube-scheduler-arg service-cidr tls-san`,
  switch: `cluster-init cluster-reset disable-agent disable-apiserver disable-cloud-controller
    disable-controller-manager disable-etcd disable-helm-controller disable-kube-proxy
    disable-network-policy disable-scheduler embedded-registry etcd-disable-snapshots
    etcd-expose-metrics etcd-s3 etcd-s3-insecure etcd-s3-skip-ssl-verify etcd-snapshot-compress
    flannel-external-ip flannel-ipv6-masq kine-tls secrets-encryption supervisor-metrics
    tls-san-security`,
  text: `advertise-address agent-token agent-token-file apiserver-bind-address cluster-domain
    cluster-reset-restore-path datastore-cafile datastore-certfile datastore-endpoint
    datastore-keyfile default-local-storage-path egress-selector-mode etcd-s3-access-key
    etcd-s3-bucket etcd-s3-bucket-lookup-type etcd-s3-config-secret etcd-s3-endpoint
    etcd-s3-endpoint-ca etcd-s3-folder etcd-s3-proxy etcd-s3-region etcd-s3-secret-key
    etcd-s3-session-token etcd-snapshot-dir etcd-snapshot-name etcd-snapshot-schedule-cron
    flannel-backend helm-job-image secrets-encryption-provider service-node-port-range
    servicelb-namespace system-default-registry write-kubeconfig write-kubeconfig-group
    write-kubeconfig-mode write-kubeconfig-name`,
});

const agentOnly = table({
  switch: `disable-apiserver-lb`,
});

export interface Flags {
  server: Map<string, Kind>;
  agent: Map<string, Kind>;
  /** All servers must agree on these. */
  critical: string[];
}

/** The flags of k3s v1.33 to v1.37, from which RKE2 takes most of its own. */
export const k3sFlags: Flags = {
  server: new Map([...common, ...serverOnly]),
  agent: new Map([...common, ...agentOnly]),
  // k3s compares only servicelb of `disable`, but the servers share its add-ons.
  critical: words(`cluster-cidr cluster-dns cluster-domain disable disable-cloud-controller
    disable-helm-controller disable-network-policy egress-selector-mode embedded-registry flannel-backend
    flannel-external-ip flannel-ipv6-masq secrets-encryption secrets-encryption-provider service-cidr
    supervisor-metrics`),
};

export const kindOf = ({ server, agent }: Flags, flag: string): Kind | undefined =>
  server.get(flag) ?? agent.get(flag);

export const shortFlags = new Map(
  Object.entries({
    c: "config",
    d: "data-dir",
    i: "node-ip",
    o: "write-kubeconfig",
    s: "server",
    t: "token",
  }),
);

/** The flag that a key sets: `key+` appends to it. */
export const flagOf = (key: string): string => key.replace(/\+$/, "");
