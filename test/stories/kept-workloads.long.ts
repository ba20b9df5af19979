// Workloads as people keep them, on a cluster that the release 6b5034c has built. The real kubectl and helm apply the
// same files to the namespace `twin`, and the results are compared.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../lab/client";
import { useClone } from "./support/clone";
import { largeCrd } from "./support/crds";
import { on, useHosts } from "./support/hosts";
import { assertSecretsKept } from "./support/secrets";
import { useSops } from "./support/sops";
import { server, Stack } from "./support/stack";
import { useTool } from "./support/tools";

const custom = (kind) => `---\n{ apiVersion: example.org/v1, kind: ${kind}, metadata: { name: hall } }\n`;
const deletable = { annotations: { "bramble/deletable": "true" } };

const web = (strategy) => `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  ${strategy ? `strategy: { type: ${strategy} }` : ""}
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{ name: c, image: "busybox:1.37.0", command: [sleep, "99999"] }]
`;

const job = (name, file, more = "") => `
apiVersion: batch/v1
kind: Job
metadata: { name: ${name}, annotations: { pulumi.com/timeoutSeconds: "90" } }
spec:
  backoffLimit: 0
  ${more}
  template:
    spec:
      restartPolicy: Never
      containers: [{ name: c, image: "busybox:1.37.0", command: [ls, ${file}], volumeMounts: [{ name: f, mountPath: /flag }] }]
      volumes: [{ name: f, hostPath: { path: /srv/flag, type: DirectoryOrCreate } }]
`;

const chart = {
  "Chart.yaml": "{ apiVersion: v2, name: lamp, version: 0.1.0 }",
  "values.yaml": "{ list: [a], extra: { keep: 'yes' } }",
  "templates/a.yaml": `
apiVersion: v1
kind: ConfigMap
metadata: { name: {{ .Release.Name }} }
data: { values: {{ toJson .Values | quote }} }`,
};

describe("workloads as people keep them", function () {
  const [host] = useHosts(1);
  const clone = useClone("6b5034c");
  const encrypt = useSops();
  useTool("helm");
  const passwords = ["PasswordInAConfigMap", "PasswordInASecret", "PasswordInTheValues"];
  let stack;
  const at = (name) => path.join(stack.folder, name);
  const uids = async (...names) => (await stack.get(...names)).items.map(({ metadata }) => metadata.uid);
  const lasting = () =>
    uids("crd/lamps.example.org", "crd/fans.example.org", "lamp/hall", "fan/hall", "deployment/web");

  async function helm(...args) {
    const { status, stderr } = await lab.run(["helm", "--kubeconfig", stack.kubeconfig, ...args]);
    assert.equal(status, 0, stderr);
  }

  before(async () => {
    const config = {
      nodes: { one: server(host) },
      serverConfig: { disable: ["traefik"] },
      bootstrapHttp: false,
    };
    stack = await Stack.create(config, { project: clone.folder });
    for (const [name, text] of Object.entries(chart)) stack.write(`chart/${name}`, text);
    stack.write("manifests/lamps.yaml", largeCrd("Lamp", 3) + custom("Lamp"));
    stack.write("manifests/fans.yaml", largeCrd("Fan", 3, deletable) + custom("Fan"));
    stack.write("manifests/web.yaml", web());
    Object.assign(stack.config, { manifests: [at("manifests")], charts: { lamp: { chart: at("chart") } } });
    await stack.up();
    await stack.connect();
    await stack.kubectl("create", "namespace", "twin");
    await stack.kubectl("apply", "-n", "twin", "-f", at("manifests/web.yaml"));
    clone.pull();
  });
  after(() => stack.discard());

  it("large CRDs leave the release's state, and nothing is deleted, not even one that was deletable", async () => {
    const before = await lasting();
    stack.write("manifests/fans.yaml", largeCrd("Fan", 3) + custom("Fan"));
    assert.doesNotMatch((await stack.preview()) + (await stack.up()), /\d+ (to )?(delete|replace)/);
    await stack.up("--expect-no-changes");
    assert.deepEqual(await lasting(), before);
    const { stdout } = await stack.run(["pulumi", "stack", "export", "--stack", stack.name]);
    assert.match(stdout, /crd\/lamps.example.org/);
    assert.doesNotMatch(stdout, /openAPIV3Schema/);
  });

  it("preview has the API judge a large CRD", async () => {
    const file = stack.write(
      "manifests/bad.yaml",
      largeCrd("Bad", 3, { fields: { lit: { type: "truth" } } }),
    );
    const output = await stack.refused().finally(() => fs.rmSync(file));
    assert.match(output, /The API refuses the CRD bads.example.org: .*truth/);
  });

  it("preview says what changes, and a Job that fails fails the run", async () => {
    stack.write(
      "manifests/lamps.yaml",
      largeCrd("Lamp", 3, { fields: { lit: { type: "boolean" } } }) + custom("Lamp"),
    );
    stack.write("manifests/doors.yaml", largeCrd("Door", 3, { scope: "Cluster" }) + custom("Door"));
    stack.write("manifests/web.yaml", web("Recreate"));
    stack.write(
      "manifests/jobs.yaml",
      `${job("migrate", "/flag/ok")}---${job("once", "/", "ttlSecondsAfterFinished: 5")}`,
    );
    stack.write("manifests/app/kustomization.yaml", "{ namePrefix: app-, resources: [a.yaml] }");
    stack.write(
      "manifests/app/a.yaml",
      `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: room }\ndata:\n  a.json: '{\n    "room": "attic"\n  }'\n`,
    );
    const hidden = [
      `{ apiVersion: v1, kind: ConfigMap, metadata: { name: login }, data: { password: ${passwords[0]} } }`,
      `{ apiVersion: v1, kind: Secret, metadata: { name: login }, stringData: { password: ${passwords[1]} } }`,
    ];
    stack.write("manifests/login.yaml", encrypt(hidden.join("\n---\n")));
    stack.write("plain.yaml", `{ list: [], extra: { password: ${passwords[2]} } }`);
    stack.config.charts.lamp.valuesFiles = [
      stack.write("values.yaml", encrypt(fs.readFileSync(at("plain.yaml")))),
    ];

    const preview = await stack.preview("--diff");
    assert.match(
      preview,
      /CRD lamps.example.org will change:\s+\+ spec.versions.0.\S+.lit: \{"type":"boolean"\}/,
    );
    assert.match(preview, /CRDs will be created:\s+doors.example.org/);
    assert.match(preview, /strategy of the Deployment web changes to Recreate/);
    await assert.rejects(stack.get("crd", "doors.example.org"), /NotFound/);
    assert.match(await stack.upFails(), /migrate/);
  });

  it("the Job runs again, and what was deleted by hand comes back", async () => {
    await on(host, "touch /srv/flag/ok");
    const gone = ["crd/fans.example.org", "configmap/app-room", "configmap/lamp", "configmap/login"];
    await stack.kubectl("delete", ...gone, "--ignore-not-found");
    const kept = await uids("lamp/hall", "crd/lamps.example.org");
    const preview = await stack.preview("--diff");
    assert.match(preview, /Job migrate has failed/);
    assert.match(preview, /chart lamp has lost ConfigMap lamp/);
    await stack.up("--diff");
    assert.equal((await stack.get("job", "migrate")).status.succeeded, 1);
    assert.equal((await uids(...gone, "fan/hall", "door/hall")).length, 6);
    assert.deepEqual(await uids("lamp/hall", "crd/lamps.example.org"), kept);
  });

  it("the results are those of kubectl apply and helm upgrade", async () => {
    await stack.kubectl("apply", "-n", "twin", "-f", at("manifests/web.yaml"));
    await stack.kubectl("apply", "-n", "twin", "-k", at("manifests/app"));
    await helm("upgrade", "--install", "-n", "twin", "lamp", at("chart"), "-f", at("plain.yaml"));
    const contents = async (namespace) => {
      const { items } = await stack.get(
        "-n",
        namespace,
        "deployment/web",
        "configmap/app-room",
        "configmap/lamp",
      );
      return items.map(({ spec, data }) => spec ?? data);
    };
    assert.deepEqual(await contents("default"), await contents("twin"));
    assert.equal((await stack.get("configmap", "login")).data.password, passwords[0]);
    assert.equal(atob((await stack.get("secret", "login")).data.password), passwords[1]);
  });

  it("then nothing differs, though a Job has expired, and what was encrypted is secret", async () => {
    await stack.kubectl("wait", "--for=delete", "job/once", "--timeout=30s");
    await stack.assertNoDiff();
    await assertSecretsKept(stack, [host], [], passwords);
  });

  it("a schema that was edited by hand is put back, a CRD is handed over, and removal prunes", async () => {
    const field = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/lit";
    const patch = JSON.stringify([{ op: "remove", path: field }]);
    await stack.kubectl("patch", "crd", "lamps.example.org", "--type=json", `--patch=${patch}`);
    await helm("uninstall", "lamp");
    stack.config.handOver = { manifests: [at("manifests/doors.yaml")] };
    for (const name of ["fans.yaml", "app", "jobs.yaml"])
      fs.rmSync(at(`manifests/${name}`), { recursive: true });
    stack.write("manifests/web.yaml", web());
    assert.match(await stack.up(), /chart lamp is not installed any more/);

    assert.match(await stack.kubectl("get", "crd", "lamps.example.org", "--output=yaml"), /lit:/);
    assert.equal((await stack.get("deployment", "web")).spec.strategy.type, "RollingUpdate");
    assert.deepEqual(await uids("fans,jobs"), []);
    await assert.rejects(stack.get("configmap", "app-room"), /NotFound/);
    const doors = largeCrd("Door", 2, { scope: "Cluster" });
    await stack.kubectl(
      "apply",
      "--server-side",
      "--field-manager=flux",
      "-f",
      stack.write("flux.yaml", doors),
    );
  });

  it("a chart that was uninstalled by hand comes back as the warning says", async () => {
    await stack.up("--refresh");
    assert.equal((await uids("configmap/lamp", "door/hall")).length, 2);
  });
});
