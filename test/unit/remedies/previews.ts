// Refusals of what the simulation cannot build: kubeadm, load balancers, netboot, cards, secrets and more than five hosts.
// Their remedies are followed as far as a preview that refuses nothing. Each row has the code, a function that gives
// the findings for a config, the config that is refused, the words of the remedy, and the config that follows them.
import { readInputs } from "../../../components/plan/inputs";
import { checkRollout } from "../../../components/plan/rollout";
import { renderBundle } from "../../../components/render/bundle";
import { renderCards } from "../../../components/render/cards/card";
import { checkFolder } from "../../../components/render/netboot/folder";
import { blankBootServer, bootPlanOf } from "../support/boot-server";
import { keyOf } from "../support/cards";
import { login, mac, shelfOf, wantedOf } from "../support/shelf";
import { addressOf, blankHost, entries, healthy, materials, planOf, specOf } from "../support/world";
import { machineCases } from "./machines";

const k3s = { version: "v1.34.3+k3s1", nodes: entries("s1", "a2") };
const rke2 = { distribution: "rke2", version: "v1.34.3+rke2r1", nodes: entries("s1") };
const kubeadm = { ...k3s, distribution: "kubeadm", version: "v1.34.3", api: { vip: "192.0.2.9" } };

/** A preview of `base` with the row's keys. `hostsFor` gives each node's survey, and by default the hosts are blank. */
const preview =
  (base, { hostsFor = blankHosts(), secretKeys = [], adopting } = {}) =>
  (config) => {
    const { spec, findings } = readInputs({ ...base, ...config }, secretKeys);
    if (spec.netboot || findings.some(({ severity }) => severity === "refusal")) return findings;
    return [...findings, ...planOf(spec, hostsFor(spec), "now", config.adopt && adopting).findings];
  };

/** A host is named after its address, so an entry that moves finds another host. */
const blankHosts =
  (factsOf = () => ({})) =>
  ({ nodes }) =>
    Object.fromEntries(
      nodes.map((node) => [node.name, blankHost(`h${node.host.split(".")[3] - 10}`, factsOf(node))]),
    );

/** The hosts of a cluster that was built from `base`, and blank ones at other addresses. */
function builtFrom(base, facts) {
  const hostsFor = (spec) => {
    const built = healthy(specOf(base), facts);
    const [blank, isBuilt] = [blankHosts()(spec), ({ name, host }) => base.nodes[name]?.host === host];
    return Object.fromEntries(
      spec.nodes.map((node) => [node.name, (isBuilt(node) ? built : blank)[node.name]]),
    );
  };
  return preview(base, { hostsFor });
}

function cards(config) {
  const spec = specOf({
    ...k3s,
    ssh: { user: "pi" },
    firstBoot: { authorizedKeys: [keyOf("laptop")] },
    ...config,
  });
  const bundleOf = (node) => renderBundle(spec, node, materials);
  return renderCards({ spec, owner: materials.owner, bundleOf }, () => "").findings;
}

const candidates = ["192.0.2.11", "192.0.2.12", "192.0.2.13"];
const onK3s = preview(k3s);
const onKubeadm = preview(kubeadm);
const onNetboot = preview({ version: k3s.version, netboot: { candidates } });
const mac = "dc:a6:32:01:02:03";
/** A netboot stack whose boot server is blank, but for what `factsOf` says under a config. */
const served =
  (factsOf = () => ({})) =>
  (keys) => {
    const config = { version: k3s.version, nodes: entries("b9"), netboot: { candidates }, ...keys };
    const { spec, findings } = readInputs(config);
    if (findings.some(({ severity }) => severity === "refusal")) return findings;
    return bootPlanOf(spec, blankBootServer(factsOf(spec.bootServer, spec.netboot))).findings;
  };
const seedFolder = ({ folder }) => checkFolder(folder, "bramble/test");

const nodes = (...names) => ({ nodes: entries(...names) });
const range = (letter, from, to) =>
  Array.from({ length: to - from + 1 }, (_, index) => `${letter}${from + index}`);
const withNode = (base, name, keys) => ({
  nodes: { ...base.nodes, [name]: { ...base.nodes[name], ...keys } },
});
const network = (podCidr, serviceCidr) => ({ network: { podCidr, serviceCidr } });
const netboot = (keys) => ({ netboot: { candidates, ...keys } });
const oneServer = (label) => netboot({ candidates: ["192.0.2.11"], candidateDisk: label && { label } });
const onShelf = (running) => (config) => checkRollout(shelfOf(running), wantedOf(config));
const fixed = (address, gateway = "192.0.2.1") => withNode(k3s, "s1", { firstBoot: { address, gateway } });
const named = (...addresses) => ({
  nodes: Object.fromEntries(
    addresses.map((address, index) => [
      `s${index}`,
      { host: `pi${index}.lan`, role: "server", firstBoot: { address } },
    ]),
  ),
});
const twoFiles = (mode) => ({ files: ["/etc/a", "/etc/b"].map((path) => ({ path, content: "a", mode })) });
const balanced = { ...kubeadm, ...nodes("s1", "l2") };
const external = { ...kubeadm, ...nodes("s1", "e2") };
const dataDir = { "data-dir": "/srv/k3s" };

// prettier-ignore
export const previewCases = [
  ...machineCases,
  ["too-many-servers", onK3s, nodes(...range("s", 1, 16)), /Keep three or five, and make the others agents/, nodes(...range("s", 1, 5), ...range("a", 6, 16))],
  ["file-mode-needed", preview(k3s, { secretKeys: ["files"] }), twoFiles(), /Set mode: "0644"/, twoFiles("0644")],
  ["adopt-by-hand", preview(rke2, { hostsFor: blankHosts(() => ({ inUse: true, data: "etcd", clusterId: "theirs" })), adopting: "theirs" }), { ...nodes("s1"), adopt: true }, /also set nodes.s1.wipe: true/, { nodes: withNode(rke2, "s1", { wipe: true }).nodes }],
  ["taint-bars-pod-network", preview(rke2), withNode(rke2, "s1", { taints: ["cp=yes:NoSchedule"] }), /Use CriticalAddonsOnly=true:NoExecute/, withNode(rke2, "s1", { taints: ["CriticalAddonsOnly=true:NoExecute"] })],
  ["ingress-not-named", preview(rke2), { version: "v1.36.1+rke2r1" }, /Set it to traefik for a new cluster/, { version: "v1.36.1+rke2r1", serverConfig: { "ingress-controller": "traefik" } }],
  ["cni-not-offered", onKubeadm, { cni: "cilium" }, /Set `cni: none`/, { cni: "none" }],
  ["kubeadm-needs-vip", onKubeadm, { api: {} }, /a free address on the servers' network/, { api: { vip: "192.0.2.9" } }],
  ["unfit-version", onKubeadm, { version: "v1.34" }, /like v1.34.3\./, { version: "v1.34.3" }],
  ["ipv6-range", onKubeadm, network("fd00:50::/56", "fd00:43::/112"), /one IPv4 range each/, network("10.50.0.0/16", "10.43.0.0/16")],
  ["old-etcd", onKubeadm, { kubeadm: { etcdVersion: "3.5.0" } }, /Use v3.5.26 or later/, { kubeadm: { etcdVersion: "v3.5.26" } }],
  ["unfit-schedule", onKubeadm, { snapshots: { schedule: "0 3 1 * 1" } }, /but not both/, { snapshots: { schedule: "0 3 * * 1" } }],
  ["owned-key", onKubeadm, { kubeadm: { kubeProxyConfiguration: { clusterCIDR: "10.50.0.0/16" } } }, /take this key out. Set network.podCidr/, network("10.50.0.0/16")],
  ["pod-range-too-small", onKubeadm, network("10.50.0.0/27"), /Use a larger range/, network("10.50.0.0/16")],
  ["too-many-etcd-hosts", onKubeadm, nodes("s1", ...range("e", 2, 17)), /Keep three or five/, nodes("s1", ...range("e", 2, 4))],
  ["key-unused-by-role", onKubeadm, withNode(external, "e2", { labels: { a: "b" } }), /Take it out/, external],
  ["balancers-need-vip", onK3s, nodes("s1", "l2"), /Set it to a free address/, { ...nodes("s1", "l2"), api: { vip: "192.0.2.9" } }],
  ["ipv6-address", preview(kubeadm, { hostsFor: blankHosts(({ name, address }) => (name === "a2" ? { address: address ?? "fd00::2" } : {})) }),
    {}, /Set nodes.a2.address to an IPv4 address/, withNode(kubeadm, "a2", { address: addressOf("a2") })],
  ["old-containerd", preview(kubeadm, { hostsFor: (spec) => blankHosts(() => ({ containerd: spec.version === "v1.38.0" ? "1.7.24" : "" }))(spec) }),
    { version: "v1.38.0" }, /stay on Kubernetes 1.37/, { version: "v1.37.0" }],
  ["unfit-etcd-upgrade", builtFrom(kubeadm), { kubeadm: { etcdVersion: "3.8.0" } }, /of the same minor version or the next/, { kubeadm: { etcdVersion: "3.7.0" } }],
  ["role-changed", builtFrom(balanced), withNode(balanced, "l2", { role: "agent" }), /Put loadbalancer back/, balanced],
  ["balancer-moved", builtFrom(balanced, { runtimeSettings: [`BALANCERS=l2=${addressOf("l2")}`] }),
    withNode(balanced, "l2", { host: addressOf("l3") }), /add that under another name, and delete the old entry/, nodes("s1", "l3")],
  ["version-without-server", builtFrom(external), { ...nodes("s3", "e2"), version: "v1.35.0" }, /Bring a server up at v1.34.3/, nodes("s3", "e2")],
  ["not-with-netboot", onNetboot, { adopt: true }, /Take it out/, {}],
  ["bootserver-needs-netboot", onK3s, nodes("s1", "b2"), /Take the entry out/, nodes("s1")],
  ["candidate-needs-address", served(), netboot({ candidates: ["pi-1"] }), /Reserve an address for each candidate/, {}],
  ["bootserver-is-candidate", served(), netboot({ candidates: [addressOf("b9")] }), /Take it off the list/, {}],
  ["duplicate-machine", served(), netboot({ machines: [mac, mac.toUpperCase()] }), /List each machine once/, netboot({ machines: [mac] })],
  ["bootserver-other-network", served(({ address = "198.51.100.2" }) => ({ address, interfaces: ["wlan0 198.51.100.2/24", "eth0 192.0.2.19/24"] })),
    {}, /set nodes.b9.address to its address there/, { nodes: { b9: { ...entries("b9").b9, address: "192.0.2.19" } } }],
  ["boot-port-in-use", served((_, { httpPort }) => ({ bootPortsTaken: httpPort === 80 ? ["80/tcp nginx"] : [] })),
    netboot({ httpPort: 80 }), /Set netboot.httpPort to a free port/, netboot({ httpPort: 8000 })],
  ["unknown-generation", served(() => ({ generations: ["g0123456789abcde"] })), netboot({ generation: "g000000000000000" }),
    /name one that it has: g0123456789abcde/, netboot({ generation: "g0123456789abcde" })],
  ["unfit-candidate", onNetboot, netboot({ candidates: ["a", "a"] }), /List each host once/, netboot({ candidates: ["a"] })],
  ["netboot-needs-ipv4", onNetboot, network("fd00:50::/56,10.50.0.0/16", "fd00:43::/112,10.43.0.0/16"), /Put the IPv4 ranges first/,
    network("10.50.0.0/16,fd00:50::/56", "10.43.0.0/16,fd00:43::/112")],
  ["reboot-needs-login", onNetboot, { reboot: 1 }, /Take `reboot` out, and set firstBoot.authorizedKeys and ssh.user/, login],
  ["reboot-loses-cluster", onNetboot, { ...login, ...oneServer(), reboot: 1 }, /Take `reboot` out/, { ...login, ...oneServer() }],
  ["election-changed", onShelf({}), netboot({ candidates: ["a", "b", "c"] }), /Put the earlier value back/, {}],
  ["reboot-unlisted", onShelf({}), { ...nodes("b9"), ...netboot({ machines: [mac.replace("3", "4")] }) }, /Add its MAC address/, { ...nodes("b9"), ...netboot({ machines: [mac] }) }],
  ["reboot-leaves-data", onShelf(oneServer("old")), { ...oneServer("new"), reboot: 1 }, /Put the earlier netboot.candidateDisk back/, { ...oneServer("old"), reboot: 1 }],
  ["too-few-candidates", onNetboot, netboot({ servers: 5 }), /Lower it/, netboot({ servers: 3 })],
  ["even-servers", onNetboot, netboot({ servers: 2 }), /Use an odd number/, netboot({ servers: 3 })],
  ["folders-differ", onNetboot, { serverConfig: dataDir }, /Give both the same/, { serverConfig: dataDir, agentConfig: dataDir }],
  ["label-needs-operator", onNetboot, { agentConfig: { "node-label": "node-role.kubernetes.io/a=b" } }, /Take it out/, {}],
  ["unusable-folder", seedFolder, { folder: "~/seeds" }, /Write the path in full/, ({ folder }) => ({ folder: folder({}) })],
  ["foreign-seed", seedFolder, ({ folder }) => ({ folder: folder({ "agent/user-data": "" }) }), /name another folder/, ({ folder }) => ({ folder: folder({}) })],
  ["static-address-differs", cards, fixed("192.0.2.99/24"), /Make them agree/, fixed("192.0.2.11/24")],
  ["gateway-outside", cards, fixed("192.0.2.11/28", "192.0.2.254"), /Correct it, or the prefix length/, fixed("192.0.2.11/24", "192.0.2.254")],
  ["shared-static-address", cards, named("192.0.2.11/24", "192.0.2.11/24"), /Give each node its own/, named("192.0.2.11/24", "192.0.2.12/24")],
  ["unfit-first-boot", cards, { firstBoot: { authorizedKeys: ["ssh-ed25519 AAAA"] } }, /A key is one line/, { firstBoot: { authorizedKeys: [keyOf("laptop")] } }],
];
