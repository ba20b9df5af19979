// What a stack has stored that a later release must leave as it is.
import * as pulumi from "@pulumi/pulumi";
import { createHash } from "node:crypto";
import path from "node:path";
import { previewCluster, reveal } from "./mocks";
import { entries } from "./world";

const api = { vip: "192.0.2.100", names: ["k8s.lab.example"] };
const proxy = { url: "http://192.0.2.2:3128" };

export const samples = {
  k3s: {
    nodes: { ...entries("s1", "s2", "s3"), a4: { host: "192.0.2.14", dataDisk: { label: "data" } } },
    api,
    proxy,
    serverConfig: { disable: ["metrics-server"] },
    snapshots: { retention: 9 },
    registries: { mirrors: { "mirror.lab.example": { endpoint: ["http://192.0.2.2:5000"] } } },
    bootstrapHttp: { serveToken: true },
  },
  kubeadm: {
    distribution: "kubeadm",
    version: "v1.34.3",
    nodes: entries("e1", "l2", "s3", "a4"),
    api,
    proxy,
    cni: "none",
  },
  workloads: {
    distribution: "kubeadm",
    version: "v1.34.3",
    nodes: entries("s1"),
    api,
    metallb: { addresses: ["192.0.2.200-192.0.2.220"] },
    manifests: [path.join(__dirname, "../released/manifest.yaml")],
    secrets: { password: pulumi.secret("sample") },
    charts: { db: { chart: "db", repo: "https://charts.example", version: "1.2.3", namespace: "data" } },
  },
};

const short = (text) => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** The files whose change restarts the node, whose stack it is, and the values that it would refuse to change. */
function ofNode({ environment, stdin }) {
  const { secretFiles } = JSON.parse(reveal(stdin));
  const textOf = (file) => environment[`bundle/root${file}`] ?? secretFiles[`root${file}`];
  const restarting = environment["bundle/files"].match(/(?<= restart ).*/g) ?? [];
  return {
    restartsFor: Object.fromEntries(restarting.map((file) => [file, short(textOf(file))])),
    owner: secretFiles.owner,
    fixed: JSON.parse(/^FIXED=(.*)$/m.exec(environment["bundle/settings"])[1]),
  };
}

/** A command's other inputs only make it run again, which changes nothing on a node that has what it should. */
function ofResource(name, inputs) {
  if (!name.startsWith("Command")) return inputs;
  const { interpreter, create, triggers } = inputs;
  return {
    interpreter,
    create,
    delete: inputs.delete,
    triggers,
    ...(create?.startsWith("stage") && ofNode(inputs)),
  };
}

export async function lastingInputs(sample) {
  const { resources, options } = await previewCluster(sample);
  const lasting = Object.keys(resources)
    .sort()
    .map((name) => [name, { ...ofResource(name, resources[name]), options: options[name] }]);
  return JSON.parse(JSON.stringify(Object.fromEntries(lasting), (_, value) => reveal(value)));
}
