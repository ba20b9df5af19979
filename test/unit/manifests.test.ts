import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { textOf } from "../../components/base/findings";
import { readManifests } from "../../components/workloads/manifests";
import { useFolders } from "./support/files";

const header = (kind, name = "a", apiVersion = "v1") =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata:\n  name: ${name}\n`;
const configMap = (name) => header("ConfigMap", name);

describe("manifest files", () => {
  const folderOf = useFolders();
  function read(files, secrets = {}) {
    const folder = folderOf(typeof files === "string" ? { "a.yaml": files } : files);
    const result = readManifests({ manifests: [folder], secrets });
    return {
      objects: result.objects,
      faults: result.findings.map((finding) => textOf(finding).replaceAll(`${folder}/`, "")),
    };
  }

  it("reads a folder's tree, with its lists and JSON, but not hidden files or notes", () => {
    const item = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "c" } };
    const { objects, faults } = read({
      "a.YML": `---\n# nothing\n---\n${configMap("a")}---\n${configMap("b")}---\n`,
      "deep/c.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [item] }, null, "\t"),
      "off.yaml": "# kind: Pod",
      "._a.yaml": "\0",
      "a.yaml~": "{",
      "README.md": "{",
    });
    assert.deepEqual([objects.map(({ metadata }) => metadata.name), faults], [["a", "b", "c"], []]);
  });

  it("warns of a link that leads nowhere, which may have been a folder of objects", () => {
    const folder = folderOf({ "a.yaml": configMap("a") });
    fs.symlinkSync("gone", path.join(folder, "apps"));
    const { objects, findings } = readManifests({ manifests: [folder], secrets: {} });
    assert.deepEqual([objects.length, findings.map(({ severity }) => severity)], [1, ["warning"]]);
    assert.match(textOf(findings[0]), /apps is a link to nothing, so any object that it held is removed/);
  });

  it("reads a file from Windows as a clean one", () => {
    const text = `${configMap("a")}data:\n  script: |\n    one\n    two\n`;
    assert.equal(read(text).objects[0].data.script, "one\ntwo\n");
    assert.deepEqual(read(`\ufeff${text.replaceAll("\n", "\r\n")}`), read(text));
    assert.deepEqual(read(`\ufeff${configMap("b")}---\n\ufeff${text}`).objects[1], read(text).objects[0]);
    assert.deepEqual(read(`# note\n${text}`.replaceAll("\n", "\r")), read(text));
    assert.match(
      read({ "a.yaml": Buffer.from(`\ufeff${text}`, "utf16le") }).faults[0],
      /a.yaml.*Save it as UTF-8/,
    );
  });

  it("reads values as kubectl does", () => {
    const spec = `spec:\n  base: &b { mode: 0644, on: yes }\n  more: { <<: *b, at: 12:30, day: 2025-01-02, dir: ., text: "no" }\n`;
    assert.deepEqual(read(header("Thing", "a", "example.org/v1") + spec).objects[0].spec.more, {
      mode: 0o644,
      on: true,
      at: "12:30",
      day: "2025-01-02",
      dir: ".",
      text: "no",
    });
  });

  it("takes what `kubectl get` saved, without the server's fields", () => {
    const saved = `  uid: "1"\n  resourceVersion: "2"\n  annotations:\n    kubectl.kubernetes.io/last-applied-configuration: x\nstatus: {}\n`;
    assert.deepEqual(read(header("Secret") + saved).objects, [
      { apiVersion: "v1", kind: "Secret", metadata: { name: "a", annotations: {} } },
    ]);
  });

  const faulty = {
    "a removed Ingress": [
      `${configMap("a")}---\n${header("Ingress", "a", "extensions/v1beta1")}`,
      /^a.yaml, line 6: .*removed in Kubernetes 1.22. Use networking.k8s.io\/v1.*pathType/,
    ],
    "a removed API in a List": [
      "kind: List\nitems:\n  - kind: CronJob\n    apiVersion: batch/v1beta1\n    metadata: { name: a }\n",
      /line 4: .*Use batch\/v1\./,
    ],
    "a tab": [`${configMap("a")}data:\n\tkey: hunter2\n`, /line 6: .*Indent with spaces/],
    "a no-break space": [configMap("a").replace("kind: ", "kind:\u00a0"), /line 2: .*no-break space/],
    "a Markdown fence": ["```yaml\n" + configMap("a") + "```\n", /line 1: .*Markdown/],
    "a file that a failed export left empty": ["", /a.yaml is empty/],
    "a missing ---": [configMap("a") + configMap("b"), /line 5: .*put a line of ---/],
    "a colon in a value": [`${configMap("a")}data:\n  key: a: hunter2\n`, /line 6: .*quote a value/],
    "an open quote": [`${configMap("a")}data:\n  key: "hunter2\n  next: b\n`, /line 6: .*Close each quote/],
    "a value with a *": [`${configMap("a")}data:\n  key: *hunter2\n`, /line 6: .*Quote it/],
    "a value with a !": [`${configMap("a")}data:\n  key: !hunter2\n`, /line 6: .*starts with !/],
    "a Helm template": [configMap("{{ .Release.Name }}"), /line 4: .*Helm template/],
    "a number for text": [`${configMap("a")}data:\n  port: 80\n`, /line 6: data.port must be text/],
    "a variable that is no text": [
      `${header("Pod")}spec:\n  containers:\n    - env:\n        - name: A\n          value: yes\n`,
      /line 9: spec.containers.0.env.0.value must be text/,
    ],
    "plain text for base64": [`${header("Secret")}data:\n  key: hunter2\n`, /line 6: .*under stringData/],
    "no name": ["apiVersion: v1\nkind: Pod\nmetadata:\n  generateName: a-\n", /line 3: .*metadata.name/],
    "a kind in lower case": [header("pod"), /line 2: .*capitals/],
    "a values file": ["# values\nreplicas: 1\n", /line 2: this is no Kubernetes object/],
    "a kustomization": [
      "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
      /only a file named kustomization.yaml/,
    ],
    "aliases that would fill the memory": [
      [..."abcdefghij"]
        .map((name, at, all) => `${name}: &${name} [${Array(9).fill(at ? `*${all[at - 1]}` : 1)}]\n`)
        .join(""),
      /aliases cannot be expanded/,
    ],
    "an alias inside itself": [configMap("a") + "data: &a { key: *a }\n", /aliases cannot be expanded/],
    "a file from Ansible Vault": ["$ANSIBLE_VAULT;1.1;AES256\n6162\n", /encrypted with Ansible Vault/],
    "a secret that is not set": [
      header("Secret") + "stringData:\n  key: ${secrets.constructor}\n",
      /line 6: .*--secret --path bramble:secrets.constructor`/,
    ],
    "a mistyped placeholder": [
      header("Secret") + "stringData:\n  key: ${secret.one}\n",
      /line 6: .*mistyped/,
    ],
    "a Secret's misspelt key": [header("Secret") + "stringdata:\n  key: hunter2\n", /line 5: .*no such key/],
    "a Secret's indented key": [
      header("Secret") + "  stringData:\n    key: hunter2\n",
      /line 5: .*no such key/,
    ],
    "a list of annotations": [
      configMap("a") + "  annotations:\n    - a=b\n",
      /line 5: metadata.annotations must/,
    ],
    "a folder with no manifest": [{ "a.yaml.txt": configMap("a") }, /has no .yaml/],
    "a namespace on a kind that has none": [
      header("CustomResourceDefinition", "a", "apiextensions.k8s.io/v1") +
        "spec: { scope: Cluster, group: example.org, names: { kind: Thing } }\n---\n" +
        `${header("Thing", "a", "example.org/v1")}  namespace: b\n`,
      /line 7: a Thing is in no namespace/,
    ],
    "a secret outside a Secret": [
      configMap("a") + "data:\n  key: ${secrets.one}\n",
      /line 6: .*only in a Secret/,
    ],
  };
  for (const [name, [text, expected]] of Object.entries(faulty)) {
    it(`names the line and the remedy for ${name}`, () => {
      const { faults } = read(text, { one: "hunter2" });
      assert.equal(faults.length, 1, faults.join("\n"));
      assert.match(faults[0], expected);
      assert.doesNotMatch(faults[0], /hunter2/);
    });
  }

  it("gives a file's faults in the order of its lines", () => {
    const { faults } = read(
      `${header("Ingress", "a", "extensions/v1beta1")}${"\n".repeat(5)}---\na:\n\tb: c\n`,
    );
    assert.deepEqual(
      faults.map((text) => /line \d+/.exec(text)[0]),
      ["line 1", "line 12"],
    );
  });

  it("takes an object twice only if it is the same", () => {
    assert.equal(read({ "a.yaml": header("Namespace"), "b.yaml": header("Namespace") }).objects.length, 1);
    const { faults } = read({
      "a.yaml": configMap("a"),
      "b.yaml": `${configMap("a")}  namespace: default\n`,
    });
    assert.match(faults.join(), /^b.yaml, line 1: ConfigMap a is also in a.yaml, line 1/);
  });

  it("puts a secret in as the text that it is", () => {
    const one = `$& "it's": #\n\${secrets.one}`;
    const { objects } = read(header("Secret") + "stringData:\n  key: a=${secrets.one} ${HOME}\n", { one });
    assert.equal(objects[0].stringData.key, `a=${one} \${HOME}`);
  });

  it("reports every path that it cannot use, so that a mistyped one deletes nothing", () => {
    const manifests = [path.join(folderOf({}), "gone"), "https://example.org/a.yaml"];
    const texts = readManifests({ manifests, secrets: {} }).findings.map(textOf);
    assert.match(texts.join("\n"), /^manifests.0: .*does not exist[^]*manifests.1: .*is a URL/);
  });
});
