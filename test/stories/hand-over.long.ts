import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../lab/client";
import { lampCrd } from "./support/crds";
import { hostNames, useHosts } from "./support/hosts";
import { kubeadmStack, vipFor } from "./support/kubeadm";
import { server, Stack } from "./support/stack";
import { installed } from "./support/tools";
import { whileWriting } from "./support/writer";

const deployment = (name, image, { minReadySeconds = 0, settings = name } = {}) => `
apiVersion: apps/v1
kind: Deployment
metadata: { name: ${name} }
spec:
  minReadySeconds: ${minReadySeconds}
  selector: { matchLabels: { app: ${name} } }
  template:
    metadata: { labels: { app: ${name} } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - { name: c, image: "${image}", command: [busybox, sleep, "3600"], envFrom: [{ configMapRef: { name: ${settings} } }] }
`;

const configMap = (name, data) =>
  `{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name} }, data: ${data} }\n`;

const others = `
{ apiVersion: v1, kind: Secret, metadata: { name: app }, stringData: { password: "\${secrets.app}" } }
---
{ apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: { name: "app:read" } }
---
{ apiVersion: example.org/v1, kind: Lamp, metadata: { name: hall }, spec: { lit: true } }
---
${lampCrd("Namespaced")}`;

const distributions = {
  k3s: {
    image: "busybox:1.37.0",
    create: (nodes) => Stack.create({ nodes, serverConfig: { disable: ["traefik"] }, bootstrapHttp: false }),
  },
  kubeadm: {
    image: "10.77.0.1/k8s/busybox:1.37.0",
    create: (nodes) => kubeadmStack({ nodes, api: { vip: vipFor(hostNames(1)) } }),
  },
};

for (const [distribution, { image, create }] of Object.entries(distributions)) {
  describe(`handing workloads over, under ${distribution}`, function () {
    this.bail(true);
    const [host] = useHosts(1);
    const passwords = ["PasswordOfTheApp", "PasswordOfTheChart"];
    let stack, folder, chart, original;

    const asFlux = (text) =>
      stack.kubectl("apply", "--server-side", "--field-manager=flux", "-f", stack.write("flux.yaml", text));
    const settings = async (name) => (await stack.get("configmap", name)).data;

    /** Changes if an object is made anew or a container restarts. */
    async function identities() {
      const { items } = await stack.get("pods,deployments,lamps,secret");
      const named = await stack.get("configmap/app", "configmap/web", "clusterrole/app:read");
      return [...items, ...named.items]
        .filter(({ type }) => type !== "helm.sh/release.v1")
        .map(({ metadata, status }) => [
          metadata.name,
          metadata.uid,
          status?.containerStatuses?.[0].containerID,
        ]);
    }

    before(async () => {
      stack = await create({ one: server(host) });
      folder = path.dirname(
        stack.write(
          "manifests/app/app.yaml",
          [deployment("app", image), configMap("app", "{ a: one, b: two }"), others].join("---\n"),
        ),
      );
      stack.write("manifests/stays.yaml", deployment("stays", image, { settings: "app" }));
      chart = path.dirname(stack.write("web/Chart.yaml", "{ apiVersion: v2, name: web, version: 1.0.0 }"));
      stack.write(
        "web/templates/pods.yaml",
        deployment("web", image, { minReadySeconds: "{{ .Values.wait }}" }),
      );
      stack.write("web/templates/settings.yaml", configMap("web", '{ password: "{{ .Values.password }}" }'));
      Object.assign(stack.config, {
        manifests: [path.dirname(folder)],
        secrets: { app: await stack.secret(passwords[0]) },
        charts: { web: { chart, values: { wait: 0, password: await stack.secret(passwords[1]) } } },
      });
      await stack.up();
      await stack.connect();
      original = await identities();
    });
    after(() => stack.discard());

    it("until then, another field manager conflicts with Bramble", () =>
      assert.rejects(asFlux(configMap("app", "{ a: changed }")), /conflict with "bramble"/));

    it("one run lets go of a folder and a chart, as its preview says", () =>
      whileWriting(stack, [lab.address(host)], async () => {
        stack.config.handOver = { manifests: [folder], charts: ["web"] };
        stack.write("manifests/app/new.yaml", configMap("never-applied", "{ a: one }"));
        stack.write("manifests/app/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1beta1");
        const preview = await stack.preview();
        assert.match(preview, /Bramble lets go of 6 objects and the chart web/);
        assert.match(preview, /does not have ConfigMap never-applied/);
        assert.doesNotMatch(preview + (await stack.up()), /\d+ (to )?(delete|replace|update)/);
        assert.deepEqual(await identities(), original);
        await assert.rejects(settings("never-applied"), /NotFound/);
        await stack.up("--expect-no-changes");
      }));

    it("the state holds none of their secrets in plain text", async () => {
      const { stdout } = await stack.run(["pulumi", "stack", "export", "--stack", stack.name]);
      assert.match(stdout, /"external": true/);
      for (const text of passwords.flatMap((each) => [each, btoa(each).slice(0, -4)]))
        assert.ok(!(stdout + stack.transcript).includes(text), text);
    });

    it("another field manager, and Helm, then change them with no force and no restart", async () => {
      await asFlux(configMap("app", "{ a: changed, b: two }"));
      await asFlux(configMap("app", "{ a: changed }"));
      await asFlux(deployment("app", image, { minReadySeconds: 1 }));
      const upgrade = await lab.run([
        ...[await installed("helm"), "--kubeconfig", stack.kubeconfig],
        ...["upgrade", "web", chart, "--reuse-values", "--set=wait=2"],
      ]);
      assert.equal(upgrade.status, 0, upgrade.stderr);
      await stack.up("--refresh");
      assert.deepEqual(await settings("app"), { a: "changed" });
      const { items } = await stack.get("deployments", "app", "web");
      assert.deepEqual(
        items.map(({ spec }) => spec.minReadySeconds),
        [1, 2],
      );
      assert.deepEqual(await identities(), original);
    });

    it("taking them out of the config deletes nothing", async () => {
      const { handOver, charts } = stack.config;
      stack.config.manifests = [stack.write("other.yaml", configMap("other", "{ a: one }"))];
      stack.config.handOver = { ...handOver, manifests: [path.dirname(folder)] };
      await stack.up();
      delete stack.config.handOver;
      delete stack.config.charts;
      assert.doesNotMatch(await stack.up(), /kubernetes:\S+ \S+ delet/);
      assert.deepEqual(await identities(), original);
      Object.assign(stack.config, { charts, handOver, manifests: [path.dirname(folder)] });
    });

    it("without `handOver`, Bramble takes them back", async () => {
      for (const name of ["new.yaml", "kustomization.yaml"]) fs.rmSync(path.join(folder, name));
      await stack.up();
      delete stack.config.handOver;
      await stack.kubectl("delete", "secret", "--selector=owner=helm,name=web");
      await stack.up();
      assert.deepEqual(await settings("app"), { a: "one", b: "two" });
      assert.ok(!(await stack.get("deployment", "web")).spec.minReadySeconds);
      assert.deepEqual(await identities(), original);
      await stack.up("--expect-no-changes");
    });
  });
}
