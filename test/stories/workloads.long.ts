import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { offerChart } from "./support/chart";
import { lampCrd } from "./support/crds";
import { starts, useHosts } from "./support/hosts";
import { assertSecretsKept } from "./support/secrets";
import { server, Stack } from "./support/stack";

const custom = `
{ apiVersion: example.org/v1, kind: Lamp, metadata: { name: hall }, spec: { lit: true } }
---
${lampCrd("Cluster")}`;

// Some of its values are ones that the API server drops, or spells another way.
const sleeper = (image, seconds) => `
apiVersion: apps/v1
kind: Deployment
metadata: { name: sleeper, labels: {}, annotations: { pulumi.com/timeoutSeconds: "${seconds}" } }
spec:
  strategy: { type: Recreate }
  selector: { matchLabels: { app: sleeper } }
  template:
    metadata: { creationTimestamp: null, labels: { app: sleeper } }
    spec:
      terminationGracePeriodSeconds: 1
      hostNetwork: false
      containers:
        - name: sleep
          image: ${image}
          command: [sleep, "3600"]
          args: []
          env: [{ name: EMPTY, value: "" }]
          resources: { limits: { cpu: 0.5, memory: 1024Mi }, requests: { cpu: 0.01, memory: 1Mi } }
`;

const scaler = (version) => `
apiVersion: autoscaling/${version}
kind: HorizontalPodAutoscaler
metadata: { name: sleeper }
spec: { maxReplicas: 1, scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: sleeper } }
`;

const claim = (name, annotations = "{}") => `
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: ${name}, namespace: apps, annotations: ${annotations} }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Mi } } }
`;

describe("manifests and charts, from day to day", function () {
  this.bail(true);
  const [host] = useHosts(1);
  const password = "PasswordOfTheChart";
  let stack;
  const names = async (...args) => (await stack.get(...args)).items.map(({ metadata }) => metadata.name);

  before(async () => {
    stack = await Stack.create({ nodes: { one: server(host) }, serverConfig: { disable: ["traefik"] } });
    const { folder, repo } = offerChart(stack);
    // Nothing here provides its claim with a volume, which Helm would wait for.
    const common = { namespace: "apps", wait: false };
    const valuesFiles = [stack.write("values.yaml", "{ greeting: hi, colour: green }")];
    stack.config.charts = {
      near: {
        ...common,
        chart: folder,
        valuesFiles,
        values: { colour: "blue", password: await stack.secret(password) },
      },
      far: { ...common, chart: "sample", repo, version: "1.0.0" },
    };
    stack.config.manifests = [path.dirname(stack.write("manifests/custom.yaml", custom))];
    stack.write(
      "manifests/empty.yaml",
      "{ apiVersion: v1, kind: Secret, metadata: { name: empty }, data: {} }",
    );
    stack.write("manifests/sleeper.yaml", `${sleeper("busybox:1.37.0", 200)}---${scaler("v1")}`);
    stack.write(
      "manifests/claims.yaml",
      `${claim("dear")}---${claim("scratch", '{ bramble/deletable: "true" }')}`,
    );
  });
  after(() => stack.discard());

  it("a removed API and broken YAML are refused together", async () => {
    const old = stack.write(
      "manifests/old.yaml",
      "kind: Ingress\napiVersion: extensions/v1beta1\nmetadata: { name: a }\n---\na:\n\tb: c\n",
    );
    assert.match(
      await stack.refused(),
      /2 problems[^]*old.yaml, line 2: .*networking.k8s.io\/v1[^]*old.yaml, line 6: /,
    );
    fs.rmSync(old);
  });

  it("are previewed before there is a cluster", async () => {
    const output = await stack.preview("--diff");
    for (const text of ["example.org/v1:Lamp", "busybox:1.37.0", "helm.sh/v3:Release"])
      assert.ok(output.includes(text), output);
  });

  it("go in, with a chart's values and hooks, and an object along with its CRD", async () => {
    await stack.up("--diff");
    await stack.connect();
    assert.deepEqual((await stack.get("configmap", "near", "-n", "apps")).data, {
      greeting: "hi",
      colour: "blue",
      password,
    });
    await stack.get("configmap", "far-hook", "-n", "apps");
    assert.deepEqual(await names("lamps"), ["hall"]);
  });

  it("have no diff, and keep a secret value secret", async () => {
    await stack.assertNoDiff();
    await assertSecretsKept(stack, [host], [], [password]);
  });

  it("an object outlives a move to another file and API version", async () => {
    const uid = async () => (await stack.get("hpa", "sleeper")).metadata.uid;
    const before = await uid();
    stack.write("manifests/sleeper.yaml", sleeper("busybox:1.37.0", 200));
    stack.write("manifests/more/scaler.yaml", scaler("v2"));
    assert.doesNotMatch(await stack.up(), /delet|replac/);
    assert.equal(await uid(), before);
  });

  it("a pod that does not come up fails the run", async () => {
    stack.write("manifests/sleeper.yaml", sleeper("busybox:0.0.0", 10));
    assert.match(await stack.upFails(), /sleeper[^]*(timed out|failed to fully initialize)/);
  });

  it("taking them all out deletes all but what holds data, and restarts nothing", async () => {
    const before = await starts(host);
    delete stack.config.manifests;
    delete stack.config.charts;
    await stack.up();
    assert.deepEqual(await names("deployments,hpa,lamps"), []);
    assert.ok(!(await names("configmaps", "-n", "apps")).includes("near"));
    assert.deepEqual(await names("pvc", "-n", "apps"), ["dear", "far", "near"]);
    assert.equal((await stack.get("namespace", "apps")).status.phase, "Active");
    assert.deepEqual(await starts(host), before);
  });
});
