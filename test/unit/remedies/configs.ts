// Refusals of a config, alone or for what a host reports. Each row has the code, the config that is refused, the words
// of the remedy, and the config that follows them. Both configs add to a stack of the server n1 and the agent n4.
//
// A row may end with options. `facts` gives what the survey adds under a config, on n1 or on `everyHost`. `built` says
// that the cluster was first built with the second config, and `adopted` that another stack built it so. A config that
// needs files is a function, which is given `file` and `folder` to write them with.
import { rootCertificates } from "node:tls";
import { backupConfig as backup } from "../simulation/backups";
import { emptyDisk } from "../support/facts";

const n1 = (keys) => ({ nodes: { n1: keys } });
const n4 = (keys) => ({ nodes: { n4: keys } });
const server = (serverConfig) => ({ serverConfig });
const network = (podCidr, serviceCidr) => ({ network: { podCidr, serviceCidr } });
const vip = (address) => ({ api: { vip: address } });
const disk = (dataDisk, rest) => n1({ dataDisk, ...rest });
const files = (...entries) => ({
  files: entries.map((entry) => ({ path: "/etc/motd", content: "a", ...entry })),
});
const pool = (...addresses) => ({ metallb: { addresses } });
const chart = (keys) => ({
  charts: { web: { chart: "web", repo: "https://charts.example", version: "1.2.3", ...keys } },
});
const values =
  (text) =>
  ({ file }) =>
    chart({ valuesFiles: [file("values.yaml", text)] });
const manifest =
  (...objects) =>
  ({ file }) => ({
    manifests: [
      file(
        "a.yaml",
        objects.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join("\n---\n"),
      ),
    ],
  });
const steps =
  (...names) =>
  ({ file }) => ({ steps: names.map((name) => file(name, "#!/bin/bash\ntrue\n")) });
const registry =
  (tls) =>
  ({ file }) => ({
    registries: { configs: { "mirror.example": { tls: { [tls]: file("a.pem", rootCertificates[0]) } } } },
  });

const reporting = (facts) => ({ facts: () => facts });
/** A fault that a host reports only under the configs for which `holds` is true. */
const reportingIf = (holds, facts) => ({ facts: (config) => (holds(config) ? facts : {}) });
const emptyExt4 = { ...emptyDisk, diskData: "none", rootData: "none" };
const ssd = { label: "ssd" };
const other = { label: "other" };
/** The disk labelled "other" is always sound. */
const diskWith = (facts) => ({
  facts: ({ nodes }) =>
    nodes.n1.dataDisk && { ...emptyExt4, ...(nodes.n1.dataDisk.label !== "other" && facts) },
});
const soundDisk = diskWith({});
const pinned = (...more) => ({
  built: true,
  ...reporting({
    diskPinned: true,
    diskPinAttached: true,
    diskPin: ["NAME=LABEL=ssd", "UUID=the-uuid", "SUBVOLUME=", "FOLDER=/var/lib/rancher/k3s", ...more],
  }),
});
const installed = (facts) => ({ adopted: true, ...reporting({ foreignVersion: "v1.34.3+k3s1", ...facts }) });

const k10 = `K10${"0".repeat(64)}::server:`;
const large = "a".repeat(101 * 1024);
const configMap = (data, metadata) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "a", ...metadata },
  data,
});
const service = (spec) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name: "a" },
  spec: { type: "LoadBalancer", ports: [{ port: 80 }], ...spec },
});
const widget = (metadata) => ({
  apiVersion: "a.example/v1",
  kind: "Widget",
  metadata: { name: "a", ...metadata },
});
const widgets = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "widgets.a.example" },
  spec: {
    group: "a.example",
    scope: "Cluster",
    names: { kind: "Widget", plural: "widgets" },
    versions: [{ name: "v1", served: true, storage: true }],
  },
};
const artifacts =
  (...names) =>
  ({ folder }) => ({ artifacts: folder(Object.fromEntries(names.map((name) => [name, ""]))) });

// prettier-ignore
const ofTheConfig = [
  ["unknown-key", { serverconfig: { debug: true } }, /Did you mean serverConfig/, server({ debug: true })],
  ["invalid-value", n1({ role: "master" }), /must be server or agent/, n1({ role: "server" })],
  ["no-server", n1({ role: "agent" }), /Give one node, or three, `role: server`/, n1({ role: "server" })],
  ["shared-host", n4({ host: "192.0.2.11" }), /a host of its own/, n4({ host: "192.0.2.14" })],
  ["shared-address", n4({ address: "192.0.2.11" }), /an address of its own/, n4({ address: "192.0.2.14" })],
  ["vip-is-a-node", vip("192.0.2.14"), /an address that no machine has/, vip("192.0.2.9")],
  ["duplicate-taint", n4({ taints: ["a=b:NoSchedule", "a=c:NoSchedule"] }), /Keep one/, n4({ taints: ["a=b:NoSchedule"] })],
  ["key-not-supported", { kubeadm: { etcdVersion: "3.6.16" } }, /Take it out/, {}],
  ["role-not-supported", n4({ role: "etcd" }), /Take it out/, n4({ role: undefined })],
  ["unfit-version", { version: "v1.34" }, /in full, like v1.34.3\+k3s1/, { version: "v1.34.3+k3s1" }],
  ["unfit-token", { token: "1.2e+21" }, /Set it with `pulumi config set --secret`/, { token: "1200000000000000000000" }],
  ["unfit-token", { token: " Secret " }, /Take them off/, { token: "Secret" }],
  ["unfit-token", { token: "abcdef.0123456789abcdef" }, /one of another shape/, { token: "Secret" }],
  ["same-tokens", { token: "Secret", agentToken: "Secret" }, /^- agentToken[^]*Take it out/m, { token: "Secret" }],
  ["token-names-cluster", { token: `${k10}Secret` }, /Use its password alone/, { token: "Secret" }],
  ["unknown-flag", server({ "tls-sans": "a" }), /Did you mean tls-san\?/, server({ "tls-san": "a" })],
  ["owned-flag", server({ "cluster-init": true }), /take this key out/, {}],
  ["server-flag", { agentConfig: { disable: "traefik" } }, /Move it to serverConfig/, server({ disable: "traefik" })],
  ["agent-flag", server({ "disable-apiserver-lb": true }), /Move it to agentConfig/, { agentConfig: { "disable-apiserver-lb": true } }],
  ["one-nodes-flag", { ...n4({ role: "server" }), ...server({ "advertise-address": "192.0.2.14" }) }, /Move it to that node's `config`/,
    n4({ role: "server", config: { "advertise-address": "192.0.2.14" } })],
  ["cannot-rotate", { token: "Mine", rotate: { token: 1 } }, /Or take `token` out, for a generated one/, { rotate: { token: 1 } }],
  ["cannot-rotate", { rotate: { secretsKey: 1 } }, /Set serverConfig.secrets-encryption to true as well/, { rotate: { secretsKey: 1 }, ...server({ "secrets-encryption": true }) }],
  ["critical-flag", n1({ config: { "secrets-encryption": true } }), /Move it to serverConfig/, server({ "secrets-encryption": true })],
  ["folder-in-kubelet-root", server({ "data-dir": "/var/lib/kubelet/k3s" }), /a folder of its own/, server({ "data-dir": "/srv/k3s" })],
  ["network-keys-differ", { ...network("10.50.0.0/16"), ...server({ "cluster-cidr": "10.51.0.0/16" }) }, /Take one of them out/, network("10.50.0.0/16")],
  ["dns-outside-range", server({ "cluster-dns": "10.9.0.10" }), /Take the key out/, {}],
  ["range-families", network("10.50.0.0/16,10.51.0.0/16"), /must be one range/, network("10.50.0.0/16")],
  ["range-holds-node", network("192.0.0.0/16"), /a range that your network does not use/, network("10.50.0.0/16")],
  ["range-size", network("10.50.0.0/24"), /Use a \/16/, network("10.50.0.0/16")],
  ["range-families-differ", network("10.50.0.0/16,fd00:50::/56"), /Give both the same families/,
    network("10.50.0.0/16,fd00:50::/56", "10.43.0.0/16,fd00:43::/112"), { everyHost: true, ...reporting({ secondAddress: "fd00:1::1" }) }],
  ["ranges-overlap", network("10.43.0.0/16"), /Move one of them/, network("10.50.0.0/16")],
  ["node-port-outside-range", { bootstrapHttp: { nodePort: 8080 } }, /30000-32767[^]*one of them/, { bootstrapHttp: { nodePort: 30080 } }],
  ["snapshot-key-twice", { snapshots: { retention: 3 }, ...server({ "etcd-snapshot-retention": 4 }) }, /Take one of them out/, { snapshots: { retention: 3 } }],
  ["unfit-s3-endpoint", { snapshots: { s3: { bucket: "a", endpoint: "https://s3.example" } } }, /with no https:/, { snapshots: { s3: { bucket: "a", endpoint: "s3.example" } } }],
  ["incomplete-client-certificate", registry("cert_file"), /use ca_file/, registry("ca_file")],
  ["proxy-user-missing", { proxy: { url: "http://proxy.example", password: "a" } }, /Set proxy.username/, { proxy: { url: "http://proxy.example", password: "a", username: "b" } }],
  ["mdns-name-lost", n4({ host: "raspberrypi.local", hostname: true }), /Give its address as host/, n4({ host: "192.0.2.14", hostname: true })],
  ["shared-hostname", { nodes: { n1: { hostname: "pi" }, n4: { hostname: "pi" } } }, /Give each its own/, { nodes: { n1: { hostname: "pi" }, n4: { hostname: "pi4" } } }],
  ["unfit-file-path", files({ path: "/proc/a" }), /Choose another path/, files({ path: "/etc/a" })],
  ["file-changes-config", files({ path: "/etc/rancher/k3s/config.yaml.d/a.yaml", content: "debug: true" }), /Put its keys in serverConfig/, server({ debug: true })],
  ["unfit-file-content", files({ content: large }), /in a step of your own/, steps("k3s-40-fetch.sh")],
  ["duplicate-file", files({}, {}), /Keep one/, files({})],
  ["file-is-brambles", files({ path: "/etc/rancher/k3s/config.yaml", content: "debug: true" }), /the setting that it comes from/, server({ debug: true })],
  ["bundle-too-large", files(...Array.from({ length: 9 }, (_, index) => ({ path: `/etc/a${index}`, content: large.slice(2048) }))), /Have a step download/, steps("k3s-40-fetch.sh")],
  ["duplicate-step", steps("k3s-40-a.sh", "k3s-40-a.sh"), /Rename one/, steps("k3s-40-a.sh", "k3s-40-b.sh")],
  ["unusable-file", steps("mine.sh"), /name it like k3s-40-mine.sh/, steps("k3s-40-mine.sh")],
  ["disk-not-named", disk({ ...ssd, path: "/dev/sda" }), /exactly one of uuid, label and path/, disk(ssd), soundDisk],
  ["format-needs-path", disk({ ...ssd, format: true }), /Name it by path/, disk({ path: "/dev/sda", format: true }), soundDisk],
  ["subvolume-needs-btrfs", disk({ ...ssd, options: "subvol=@k3s" }), /filesystem: btrfs/, disk({ ...ssd, options: "subvol=@k3s", filesystem: "btrfs" }),
    diskWith({ diskType: "btrfs", diskPrograms: "btrfs" })],
  ["subvolume-not-named", disk({ ...ssd, options: "subvol=..", filesystem: "btrfs" }), /such as subvol=@k3s/, disk({ ...ssd, options: "subvol=@k3s", filesystem: "btrfs" }),
    diskWith({ diskType: "btrfs", diskPrograms: "btrfs" })],
  ["unfit-mount-option", disk({ ...ssd, options: "noatime,noexec" }), /noexec[^]*Take it out/, disk({ ...ssd, options: "noatime" }), soundDisk],
  ["kubelet-on-disk-already", disk({ ...ssd, kubelet: true }, { config: { "kubelet-arg": ["root-dir=/var/lib/rancher/k3s/k"] } }), /Take `kubelet` out/,
    disk(ssd, { config: { "kubelet-arg": ["root-dir=/var/lib/rancher/k3s/k"] } }), soundDisk],
];

// prettier-ignore
const ofWorkloads = [
  ["cni-is-built-in", { cni: "calico" }, /Take `cni` out/, {}],
  ["pool-in-use", pool("192.0.2.10-192.0.2.20"), /addresses that nothing has/, pool("192.0.2.100-192.0.2.110")],
  ["pool-overlaps", pool("192.0.2.100-192.0.2.110", "192.0.2.105-192.0.2.115"), /each address once/, pool("192.0.2.100-192.0.2.115")],
  ["add-on-twice", { ...pool("192.0.2.100-192.0.2.110"), ...chart({ chart: "metallb" }) }, /Take this entry out/, pool("192.0.2.100-192.0.2.110")],
  ["chart-name-with-repo", chart({ chart: "stable/web" }), /only the part after the last \//, chart({ chart: "web" })],
  ["chart-version-needed", chart({ version: "^1.2" }), /one exact version, such as 1.2.3/, chart({ version: "1.2.3" })],
  ["chart-not-found", chart({ repo: undefined }), /set `repo` to its URL/, chart({})],
  ["hand-over-files-missing", ({ file }) => ({ handOver: { manifests: [file("a.yaml", "")] } }), /Keep the files in place/, (write) => ({ handOver: manifest(configMap({ a: "b" }))(write) })],
  ["hand-over-unknown-chart", { handOver: { charts: ["web"] } }, /Keep the chart's entry/, { ...chart({}), handOver: { charts: ["web"] } }],
  ["values-not-a-map", values("- a"), /must hold `key: value` lines/, values("a: b")],
  ["invalid-yaml", values("a: b\n\tc: d"), /line 2/, values("a: b\nc: d")],
  ["null-value", values("a: null"), /give it a value such as ""/, values('a: ""')],
  ["encrypted-value", values("a: ENC[AES256_GCM,data:AAAA,type:str]"), /write the value as plain text/, values("a: b")],
  ["invalid-object", manifest(configMap({ a: 1 })), /quote/i, manifest(configMap({ a: "1" }))],
  ["duplicate-object", manifest(configMap({ a: "b" }), configMap({ a: "c" })), /Keep one/, manifest(configMap({ a: "b" }))],
  ["manifest-is-url", { manifests: ["https://a.example/a.yaml"] }, /Download it, and list the file/, manifest(configMap({ a: "b" }))],
  ["stray-namespace", manifest(widgets, widget({ namespace: "a" })), /Take metadata.namespace out/, manifest(widgets, widget())],
  ["service-port-taken", manifest(service()), /Give it another port/, manifest(service({ ports: [{ port: 8080 }] }))],
  ["service-port-taken", manifest(service()), /add traefik to serverConfig.disable/, (write) => ({ ...manifest(service())(write), ...server({ disable: "traefik" }) })],
];

const hasVip =
  (address) =>
  ({ api }) =>
    api?.vip === address;

// prettier-ignore
const ofHosts = [
  ["address-not-held", n1({ address: "192.0.2.99" }), /It has: eth0 192.0.2.11[^]*Set nodes.n1.address/, n1({ address: "192.0.2.11" }),
    reportingIf(({ nodes }) => nodes.n1.address === "192.0.2.99", { address: "" })],
  ["wrong-address-family", network("fd00:50::/56", "fd00:43::/112"), /put IPv4 ranges first/, network("10.50.0.0/16,fd00:50::/56", "10.43.0.0/16,fd00:43::/112"),
    { everyHost: true, ...reporting({ secondAddress: "fd00:1::1" }) }],
  ["no-second-address", network("10.50.0.0/16,fd00:50::/56", "10.43.0.0/16,fd00:43::/112"), /take the IPv6 ranges out/, network("10.50.0.0/16", "10.43.0.0/16")],
  ["range-in-use", {}, /Set network.podCidr to a range/, network("10.50.0.0/16"), reporting({ routes: "10.42.1.0/24 dev eth1" })],
  ["artifact-missing", artifacts("notes.txt"), /lacks k3s-arm64[^]*Add the files/, artifacts("notes.txt", "k3s-arm64")],
  ["vip-off-network", vip("198.51.100.9"), /on the servers' network/, vip("192.0.2.9")],
  ["vip-held", vip("192.0.2.8"), /choose another address/, vip("192.0.2.9"), reportingIf(hasVip("192.0.2.8"), { vipHeld: true })],
  ["vip-answered", vip("192.0.2.8"), /Choose a free address/, vip("192.0.2.9"), reportingIf(hasVip("192.0.2.8"), { vipAnsweredBy: "02:00:00:00:00:01" })],
  ["host-is-vip", vip("192.0.2.8"), /choose another api.vip/, vip("192.0.2.9"), reporting({ sshAddress: "192.0.2.8" })],
  ["firewall-closed", { firewall: "refuse" }, /Set `firewall: open`/, { firewall: "open" }, reporting({ firewall: "ufw", firewallWants: "allow 6443/tcp" })],
  ["cgroup-v1", { version: "v1.35.0+k3s1" }, /stay on Kubernetes 1.34/, { version: "v1.34.3+k3s1" }, reporting({ cgroupV1: true })],
  ["folder-occupied", server({ "data-dir": "/srv/media" }), /folders of their own/, server({ "data-dir": "/srv/k3s" }),
    reportingIf(({ serverConfig }) => serverConfig["data-dir"] === "/srv/media", { occupiedFolders: "/srv/media/data" })],
  ["no-package-manager", { packages: ["tree"] }, /under the other nodes alone/, n4({ packages: ["tree"] }), reporting({ noPackageManager: true })],
  ["unknown-timezone", { timezone: "Europe/Oslo" }, /add tzdata to packages/, { timezone: "Europe/Oslo", packages: ["tzdata"] }, reporting({ unknownTimezone: true })],
  ["unfit-filesystem", {}, /nodes.n1.config.snapshotter: native/, n1({ config: { snapshotter: "native" } }), reporting({ imageFilesystem: "nfs4" })],
  ["unfit-filesystem", {}, /set\s+nodes.n1.dataDisk/, disk(ssd), reporting({ ...emptyExt4, imageFilesystem: "nfs4" })],
  ["disk-not-found", disk(ssd), /LABEL=other[^]*correct the name/, disk(other), diskWith({ diskDevices: [], diskAlternatives: "LABEL=other" })],
  ["disk-blank", disk({ path: "/dev/sda" }), /set dataDisk.format: true/, disk({ path: "/dev/sda", format: true }), diskWith({ diskBlank: true, diskType: "", diskPrograms: "mkfs.ext4" })],
  ["disk-programs-missing", disk({ path: "/dev/sda", format: true }), /Add e2fsprogs to `packages`/, { ...disk({ path: "/dev/sda", format: true }), packages: ["e2fsprogs"] },
    diskWith({ diskBlank: true, diskType: "" })],
  ["disk-unfit", disk({ path: "/dev/sda" }), /Name a partition/, disk(other), diskWith({ diskType: "", diskSignatures: "gpt" })],
  ["disk-other-filesystem", disk({ ...ssd, filesystem: "xfs" }), /Set dataDisk.filesystem to ext4/, disk({ ...ssd, filesystem: "ext4" }), soundDisk],
  ["disk-is-system", disk(ssd), /Name another disk/, disk(other), diskWith({ diskHoldsRoot: true })],
  ["disk-occupied", disk(ssd), /Use another disk/, disk(other), diskWith({ diskClashes: "data" })],
  ["disk-full", disk(ssd), /Use another disk/, disk(other), diskWith({ diskNeededMiB: 30_000 })],
  ["disk-second-copy", disk(ssd), /Use another disk/, disk(other), diskWith({ diskData: "etcd", rootData: "etcd", diskIsOurs: true })],
  ["disk-newer", disk(ssd), /With `version` at v1.34.4\+k3s1/, { ...disk(ssd), version: "v1.34.4+k3s1" }, diskWith({ diskData: "etcd", diskIsOurs: true, diskVersion: "v1.34.4+k3s1" })],
  ["foreign-disk", disk(ssd), /To keep it, name another disk/, disk(other), diskWith({ diskData: "etcd", rootData: "etcd" })],
  ["foreign-disk", disk(ssd), /set nodes.n1.wipe: true/, disk(ssd, { wipe: true }), diskWith({ diskData: "etcd", rootData: "etcd" })],
  ["disk-folder-is-link", disk(ssd), /take dataDisk out/, {}, diskWith({ diskFolders: "/var/lib/rancher/k3s\t/srv/k3s\t" })],
  ["disk-folder-mounted", disk(ssd), /take dataDisk out/, {}, diskWith({ diskFolders: "/var/lib/rancher/k3s\t/var/lib/rancher/k3s\t/dev/sdb" })],
  ["disk-mount-inside", disk(ssd), /take dataDisk out/, {}, diskWith({ diskMountsInside: "/var/lib/rancher/k3s/storage" })],
  ["disk-removed", {}, /Put it back/, disk(ssd), pinned()],
  ["disk-changed", disk(other), /Put it back/, disk(ssd), pinned()],
  ["disk-folder-changed", disk(ssd), /Put dataDisk.kubelet and that folder back/, disk({ ...ssd, kubelet: true }), pinned("KUBELET=/var/lib/kubelet")],
];

const adopt = (config) => ({ adopt: true, ...config });

// prettier-ignore
const ofAdoption = [
  ["foreign-host", {}, /list its servers in `nodes` and set adopt: true/, adopt(), { adopted: true }],
  ["adopt-wrong-token", adopt({ token: "Another" }), /Take them out/, adopt(), { adopted: true }],
  ["adopt-changes-files", adopt(server({ debug: true })), /Make other changes in a later run/, adopt(), { adopted: true }],
  ["adopt-version", adopt({ version: "v1.34.4+k3s1" }), /runs v1.34.3\+k3s1[^]*Set `version` to that/, adopt({ version: "v1.34.3+k3s1" }), installed()],
  ["adopt-name", adopt({ nodes: { n1: null, n9: { host: "192.0.2.11", role: "server" } } }), /is node n1 in its cluster[^]*Give its entry that name/, adopt(), installed({ installedName: "n1" })],
  ["adopt-role", adopt({ nodes: { n1: { role: "agent" }, n4: { role: "server" } } }), /Give it `role: server`/, adopt(n4({ role: "server" })), installed()],
  ["adopt-address", adopt(n1({ address: "198.51.100.11" })), /in etcd as 192.0.2.11[^]*Set its `address` to that/, adopt(n1({ address: "192.0.2.11" })),
    { adopted: true, facts: ({ nodes }) => ({ foreignVersion: "v1.34.3+k3s1", address: nodes.n1.address }) }],
  ["adopt-missing-settings", adopt(), /Add them to serverConfig[^]*debug: /, adopt(server({ debug: true })), installed({ installedCommand: "server --debug" })],
  ["adopt-fixed-value", adopt(network("10.50.0.0/16")), /^- network.podCidr[^]*Take it out/m, adopt(), installed()],
];

const inFolder = (repository) => ({ backup: { repository, password: "p" } });
const fromBackup = { restore: { backup: "latest" } };

// prettier-ignore
const ofBackups = [
  ["backup-login", inFolder(backup.repository), /Set its accessKey and secretKey/, { backup }],
  ["backup-login", { backup: { ...backup, repository: "/mnt/nas" } }, /backup.s3[^]*Take it out/, inFolder("/mnt/nas")],
  ["backup-in-own-folder", inFolder("/var/lib/rancher/k3s/storage/b"), /Name a folder on a share/, inFolder("/mnt/nas")],
  ["backup-missing", { backup, ...fromBackup }, /To start a new cluster instead, take restore.backup out/, { backup }],
  ["restore-with-adopt", adopt({ backup, ...fromBackup }), /Take one of them out/, adopt({ backup }), { adopted: true }],
];

export const configCases = [...ofBackups, ...ofTheConfig, ...ofWorkloads, ...ofHosts, ...ofAdoption];
