// The row `objects`: 200 objects, 40 of them CRDs of 300 KB, applied to a new cluster of one server.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { stringify } from "yaml";
import { largeCrd } from "../stories/support/crds";
import { hostNames } from "../stories/support/hosts";
import { alternate, measure, measureCommand, nodesOf, onBlankHosts, say, withStack } from "./tools";

const hosts = hostNames(1);
const up = ["up", "--yes"];

/** What an operator's install file has beside its CRDs. No pod starts, since only Bramble would wait for it. */
function program(name) {
  const metadata = { name, labels: { app: name } };
  const rbac = "rbac.authorization.k8s.io";
  const rules = [{ apiGroups: ["example.org"], resources: ["*"], verbs: ["get", "list", "watch"] }];
  const binding = (kind) => ({
    roleRef: { apiGroup: rbac, kind, name },
    subjects: [{ kind: "ServiceAccount", name, namespace: "default" }],
  });
  const containers = [{ name: "main", image: "busybox:1.37.0", envFrom: [{ configMapRef: { name } }] }];
  const template = { metadata: { labels: metadata.labels }, spec: { serviceAccountName: name, containers } };
  return [
    ["v1", "ServiceAccount", {}],
    ["v1", "ConfigMap", { data: { LEVEL: "info" } }],
    ["v1", "Service", { spec: { selector: metadata.labels, ports: [{ port: 8080 }] } }],
    [`${rbac}/v1`, "Role", { rules }],
    [`${rbac}/v1`, "RoleBinding", binding("Role")],
    [`${rbac}/v1`, "ClusterRole", { rules }],
    [`${rbac}/v1`, "ClusterRoleBinding", binding("ClusterRole")],
    [
      "apps/v1",
      "Deployment",
      { spec: { replicas: 0, selector: { matchLabels: metadata.labels }, template } },
    ],
  ]
    .map(([apiVersion, kind, rest]) =>
      stringify({ apiVersion, kind, metadata, ...rest }, { aliasDuplicateObjects: false }),
    )
    .join("---\n");
}

/** Returns the folder. */
function writeObjects(stack) {
  const crd = largeCrd("Widget", 28);
  for (let index = 0; index < 40; index++) {
    const file = stack.write(`objects/crd-${index}.yaml`, crd.replace(/(?<=[wW]idget)/g, index));
    assert.ok(fs.statSync(file).size >= 300_000);
  }
  for (let index = 0; index < 20; index++)
    stack.write(`objects/program-${index}.yaml`, program(`program-${index}`));
  return path.join(stack.folder, "objects");
}

const onNewCluster = (action) =>
  onBlankHosts(hosts, () =>
    withStack({ nodes: nodesOf(hosts) }, {}, async (stack) => {
      await stack.up();
      await stack.connect();
      await action(stack, writeObjects(stack));
      const kinds = "crd,sa,cm,svc,role,rolebinding,clusterrole,clusterrolebinding,deploy";
      const names = await stack.kubectl("get", kinds, "--no-headers");
      assert.equal(names.match(/^\S+\/(program-\d+|widget\d+s\.example\.org) /gm).length, 200);
    }),
  );

const kubectl = (record) => async (stack, folder) => {
  say("kubectl: 200 objects");
  const command = ["kubectl", "--kubeconfig", stack.kubeconfig, "apply", "--server-side", "-f", folder];
  record({ objectsKubectl: (await measureCommand(stack, command)).seconds });
};

const bramble = (record) => async (stack, folder) => {
  say("Bramble: 200 objects, with a no-op before and after");
  const noOp = async () => (await measure(stack, [...up, "--expect-no-changes"])).seconds;
  record({ noOpWithoutObjects: await noOp() });
  stack.config.manifests = [folder];
  const { seconds, lines } = await measure(stack, up);
  const began = (pattern) => lines.find(({ text }) => pattern.test(text))?.at;
  record({
    objects: seconds,
    objectsPreviewEnds: began(/^Updating/),
    objectsCrdsBegin: began(/-crds created/),
    objectsCrdsEnd: began(/:program-\d+ creating/),
  });
  record({ noOpWithObjects: await noOp() });
};

export const objectsRound = (round, record) =>
  alternate(
    round,
    () => onNewCluster(bramble(record)),
    () => onNewCluster(kubectl(record)),
  );
