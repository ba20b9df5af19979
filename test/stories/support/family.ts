// k3s and RKE2 go through the same stories. BRAMBLE_LAB_DISTRIBUTION=rke2 has them build RKE2 clusters.
import assert from "node:assert/strict";

export const k3s = {
  name: "k3s",
  version: "v1.34.3+k3s1",
  olderVersion: "v1.33.4+k3s1",
  data: "/var/lib/rancher/k3s",
  etc: "/etc/rancher/k3s",
  units: { server: "k3s", agent: "k3s-agent" },
  joinPort: 6443,
  diskSize: "2G",
  /** The files of a release, first the one that has the program. */
  files: ["k3s", "sha256sum-amd64.txt", "k3s-airgap-images-amd64.tar.zst"],
  /** Runs on a server, as root. */
  kubectl: "k3s kubectl",
  /** Parts of a `serverConfig`. */
  withoutIngress: { disable: ["traefik"] },
  withEncryption: { "secrets-encryption": true },
  withServiceLb: {},
};

export const rke2 = {
  name: "rke2",
  version: "v1.34.3+rke2r1",
  olderVersion: "v1.33.4+rke2r1",
  data: "/var/lib/rancher/rke2",
  etc: "/etc/rancher/rke2",
  units: { server: "rke2-server", agent: "rke2-agent" },
  joinPort: 9345,
  diskSize: "10G",
  files: [
    "rke2.linux-amd64.tar.gz",
    "sha256sum-amd64.txt",
    "rke2-images-core.linux-amd64.tar.zst",
    "rke2-images-canal.linux-amd64.tar.zst",
  ],
  kubectl: "kubectl --kubeconfig /etc/rancher/rke2/rke2.yaml",
  withoutIngress: { "ingress-controller": "none" },
  withEncryption: {},
  withServiceLb: { "enable-servicelb": true },
};

/** The one that this run is about. */
export const member = { k3s, rke2 }[process.env.BRAMBLE_LAB_DISTRIBUTION ?? "k3s"];
assert.ok(member, "BRAMBLE_LAB_DISTRIBUTION must be k3s or rke2.");

export const allUnits = [k3s, rke2].flatMap(({ units }) => Object.values(units)).join(" ");
