// Bramble's readers beside the real kubectl, Kustomize, Helm and sops. None of this needs a cluster.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { parse, parseAllDocuments } from "yaml";
import { textOf } from "../../components/base/findings";
import { readText } from "../../components/config/text-file";
import { readManifests } from "../../components/workloads/manifests";
import { readValues } from "../../components/workloads/values";
import { useSops } from "../stories/support/sops";
import { useTool } from "../stories/support/tools";
import { useFolders } from "../unit/support/files";

const run = (program, ...args) =>
  execFileSync(program, args, {
    encoding: "utf8",
    stdio: "pipe",
    env: { ...process.env, KUBECONFIG: "/dev/null" },
  });

const object = (kind, name, rest) => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n${rest}\n`;
const secret = object("Secret", "login", "stringData:\n  password: hunter2\n  pin: '0644'");

function read(manifests, handOver = []) {
  const result = readManifests({ manifests, secrets: {}, handOver: { manifests: handOver, charts: [] } });
  const names = result.objects.map(({ metadata }) => metadata.name);
  return { ...result, names, faults: result.findings.map(textOf).join("\n") };
}

function withoutTools(action) {
  const usual = process.env.PATH;
  process.env.PATH = "/nonexistent";
  try {
    return action();
  } finally {
    process.env.PATH = usual;
  }
}

describe("beside the real tools", () => {
  const folderOf = useFolders();
  const saved = (text, name = "a.yaml") => path.join(folderOf({ [name]: text }), name);
  useTool("kubectl");
  useTool("helm");
  const encrypt = useSops();

  describe("a manifest is read as kubectl reads it", () => {
    const scalars =
      `yes No ON off y N ~ null Null 0644 -0644 089 0o17 0x1F 0b101 1_000 +1 1e3 1E3 12e4567 1.10 .5 1.
      1_0.5 12:30 2025-01-02 2025-01-02T03:04:05Z . = 0x 1.2.3 500m 0 -0.5 1e _1`.split(/\s+/);
    const specs = {
      "plain scalars": scalars.map((text, index) => `  key${index}: ${text}`).join("\n"),
      "a quote that closes in its key's column": `  lamp.json: '{\n    "room": "attic"\n  }'`,
      "a quote that goes on in the first column": `  text: "one\ntwo \\\n  three\n\nfour"`,
      "brackets that close further left": `  list: [\n  a, b,\n]\n  map: {\n  a: 1\n}`,
      "anchors and merges": `  a: &a { b: 1, c: [2] }\n  d: { <<: *a, b: 3 }\n  e: { <<: [*a], b: 4 }`,
      blocks: `  a: |+\n    one\n    ---\n\n  b: >-\n    one\n    two\n\n     three\n  c: |2\n      one\n    \ttwo`,
      "tags, and numbers as keys": `  a: !!str 1\n  b: !!int "2"\n  9000: a\n  c:\n  - a:\n  -`,
    };
    for (const [name, spec] of Object.entries(specs)) {
      it(name, () => {
        const file = saved(object("Thing", "a", `spec:\n${spec}`).replace("v1", "example.org/v1"));
        const theirs = run("kubectl", "label", "--local", "-f", file, "a=b", "--output=json");
        const { objects, faults } = read([file]);
        assert.equal(faults, "");
        assert.deepEqual(objects[0].spec, JSON.parse(theirs).spec);
      });
    }
  });

  describe("a kustomization", () => {
    const tree = (more) =>
      folderOf({
        "base/kustomization.yaml": "resources: [a.yaml]",
        "base/a.yaml": object("ConfigMap", "a", "data: { colour: red }"),
        "base/unlisted.yaml": object("ConfigMap", "unlisted", ""),
        "home/kustomization.yaml": `
          namePrefix: home-
          namespace: home
          resources: [../base]
          components: [../extra]
          patches: [{ path: patch.yaml }]
          configMapGenerator: [{ name: made, files: [notes.json] }]`,
        "home/patch.yaml": object("ConfigMap", "a", "data: { colour: blue }"),
        "home/notes.json": "{}",
        "extra/kustomization.yaml":
          "{ apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, commonAnnotations: { a: b } }",
        ...more,
      });

    it("is built once, however it is named, and its base and patches are not applied by themselves", () => {
      const folder = tree();
      const home = path.join(folder, "home");
      const theirs = parseAllDocuments(run("kubectl", "kustomize", home)).map((each) => each.toJS());
      assert.equal(theirs[0].data.colour, "blue");
      for (const entries of [[folder], [home], [path.join(home, "kustomization.yaml"), home]]) {
        const { objects, faults } = read(entries);
        assert.deepEqual([objects, faults], [theirs, ""]);
      }
    });

    it("has its objects checked, and is refused if it cannot be built", () => {
      const faults = (more) => read([tree(more)]).faults;
      assert.match(
        faults({ "home/patch.yaml": object("ConfigMap", "a", "data: { port: 80 }") }),
        /home\/kustomization.yaml, in ConfigMap home-a: data.port must be text/,
      );
      assert.match(
        faults({ "base/kustomization.yaml": "resources: [gone.yaml]" }),
        /kustomize` failed[^]*gone.yaml/,
      );
      assert.match(faults({ "base/kustomization.yaml": "resources: [../home]" }), /cycle/);
      assert.match(withoutTools(faults), /`kubectl` is not on your PATH/);
    });

    it("is not Flux's object of that name", () => {
      const flux = object("Kustomization", "apps", "").replace("v1", "kustomize.toolkit.fluxcd.io/v1");
      assert.deepEqual(read([folderOf({ "kustomization.yaml": flux })]).names, ["apps"]);
    });

    it("is handed over whole, under the names that it builds", () => {
      const home = path.join(tree(), "home");
      assert.match(read([home], [path.join(home, "../base")]).faults, /Name the whole of .*home instead/);
      const { objects, isHandedOver, faults, names } = read([home], [home]);
      assert.deepEqual([faults, names, objects.every(isHandedOver)], ["", read([home]).names, true]);
    });

    it("that another tool has added does not keep any file from being handed over", () => {
      const base = path.join(tree(), "base");
      assert.deepEqual(read([base], [base]).names, ["a", "unlisted"]);
    });
  });

  describe("a file that sops has encrypted", () => {
    const only = "^(data|stringData)$";
    const plain = { password: "hunter2", pin: "0644" };

    it("is decrypted, whether in part or whole, as YAML or JSON", () => {
      const files = [
        saved(encrypt(`${secret}---\n${object("ConfigMap", "b", "data: { a: 'yes' }")}`, { only })),
        saved(encrypt(secret)),
        saved(encrypt(JSON.stringify(parse(secret)), { ending: "json" }), "a.json"),
      ];
      for (const file of files) {
        const { objects, isDecrypted, faults } = read([file]);
        assert.deepEqual([faults, objects[0].stringData, objects.every(isDecrypted)], ["", plain, true]);
      }
    });

    it("is decrypted after Kustomize has renamed it, and refused in a generator", () => {
      const folder = folderOf({
        "kustomization.yaml": "{ namespace: home, resources: [a.yaml] }",
        "a.yaml": encrypt(secret, { only }),
        "a.env": encrypt("password=hunter2\n", { ending: "env" }),
      });
      const { objects, isDecrypted } = read([folder]);
      assert.deepEqual([objects[0].metadata.namespace, objects[0].stringData], ["home", plain]);
      assert.ok(isDecrypted(objects[0]));
      for (const generator of ["envs: [a.env]", "files: [a.env]", "files: [a.yaml]"]) {
        fs.writeFileSync(
          path.join(folder, "kustomization.yaml"),
          `secretGenerator: [{ name: a, ${generator} }]`,
        );
        assert.match(read([folder]).faults, /Kustomize does not decrypt/);
      }
    });

    it("is refused without sops, after an edit, and without its `sops:` section", () => {
      const text = encrypt(secret, { only });
      const refusal = (content) => {
        const { objects, faults } = read([saved(content)]);
        assert.deepEqual(objects, []);
        assert.doesNotMatch(faults, /hunter2/);
        return faults;
      };
      assert.match(
        withoutTools(() => refusal(text)),
        /encrypted with SOPS, and `sops` is not on your PATH/,
      );
      assert.match(refusal(text.replace("login", "other")), /MAC mismatch/);
      assert.match(refusal(text.replace(/^sops:[^]*/m, "")), /line 6: stringData.password is encrypted/);
      assert.match(
        refusal(encrypt(object("Secret", "a", "  annotations: { a: hunter2 }"))),
        /annotation a is encrypted/,
      );
    });

    it("is handed over without the key, and left as it is for the operator that decrypts it", () => {
      const file = saved(encrypt(secret, { only }));
      assert.deepEqual(withoutTools(() => read([], [file])).names, ["login"]);
      const own = secret.replace("v1", "isindir.github.com/v1alpha3").replace("Secret", "SopsSecret");
      const { objects, faults } = read([saved(encrypt(own, { only }))]);
      assert.deepEqual([faults, "mac" in objects[0].sops], ["", true]);
    });

    it("is refused wherever else a file is read", () => {
      const texts = { yaml: "a: b", json: '{"a":"b"}', env: "a=b", ini: "[a]\nb = c", txt: "a" };
      for (const [ending, text] of Object.entries(texts))
        assert.throws(() => readText(saved(encrypt(text, { ending }))), /encrypted with SOPS/, ending);
    });
  });

  describe("a chart's values", () => {
    const chartWith = (defaults) =>
      folderOf({
        "Chart.yaml": "{ apiVersion: v2, name: a, version: 1.0.0 }",
        "values.yaml": defaults,
        "templates/a.yaml": "values: {{ toJson .Values }}",
      });
    const helm = (chart, ...files) =>
      parse(run("helm", "template", chart, ...files.flatMap((file) => ["-f", file]))).values;
    const ours = (chart, valuesFiles) => readValues("charts.a", { chart, valuesFiles, values: {} });

    it("are decrypted and merged as Helm merges them", () => {
      const texts = ["a: { b: 1, c: [1, 2], d: { e: 1 } }\nf: on", "a: { c: [], d: text, g: false }"];
      const chart = chartWith("");
      const { merged, decrypted, findings } = ours(chart, [saved(texts[0]), saved(encrypt(texts[1]))]);
      assert.deepEqual(
        [merged, decrypted, findings],
        [helm(chart, ...texts.map((text) => saved(text))), true, []],
      );
    });

    it("in a second document do not count, as for Helm", () => {
      const [chart, file] = [chartWith(""), saved("a: 1\n---\nb: 2\n")];
      assert.deepEqual(ours(chart, [file]).merged, helm(chart, file));
    });

    it("are refused for a null just where Helm would take a default away", () => {
      const chart = chartWith("selector: { disk: ssd }\nunset:");
      const given = (values) => JSON.stringify(values, (_, value) => value ?? undefined);
      const outcomes = ["selector: { disk: null }", "selector:", "unset: ~", "other: null"].map((text) => {
        const file = saved(text);
        const refused = ours(chart, [file]).findings.length > 0;
        assert.equal(refused, given(helm(chart, file)) !== given(helm(chart)), text);
        return refused;
      });
      assert.deepEqual(outcomes, [true, true, false, false]);
    });
  });
});
