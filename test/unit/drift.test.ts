import * as pulumi from "@pulumi/pulumi";
import assert from "node:assert/strict";
import { mock } from "node:test";
import { gzipSync } from "node:zlib";
import { parse } from "yaml";
import { lookUp } from "../../components/operator/look-up";
import { crdsPath } from "../../components/operator/objects";
import { askCluster, withRenewal } from "../../components/pulumi/drift";
import { deployLargeCrds } from "../../components/pulumi/large-crds";
import { changesOf, isCurrent, isInState, isLargeCrd, marked } from "../../components/workloads/large-crds";
import { largeCrd } from "../stories/support/crds";
import { useFolders } from "./support/files";
import { previewCluster } from "./support/mocks";
import { entries } from "./support/world";

const object = (kind, apiVersion = "v1", metadata = {}, spec) => ({
  apiVersion,
  kind,
  metadata: { name: "a", ...metadata },
  spec,
});
const lampCrd = parse(largeCrd("Lamp", 2));
const list = (...items) => ({ items: items.map((metadata) => ({ metadata })) });

/** `served` has a body or a status for each path, or a function that gives one. `elsewhere` is what a search of every version finds. */
async function look(objects, served, { releases = [], elsewhere } = {}) {
  let visits = 0;
  const all = { "/apis": { groups: [] }, [crdsPath]: list(), ...served };
  const answerTo = (body = 404) =>
    typeof body === "number" ? { status: `${body}` } : { status: "200", body };
  const seen = await lookUp({}, objects, releases, {
    async ask(_, whole, lists) {
      visits++;
      return new Map([...whole, ...lists].map((path) => [path, answerTo(all[path]?.call?.() ?? all[path])]));
    },
    async findObjects(_, sought) {
      visits += sought.length;
      return sought.map(() => elsewhere && { metadata: elsewhere });
    },
  });
  const verdicts = objects
    .map(seen.of)
    .map((live) => (typeof live === "object" ? "there" : (live ?? "unknown")));
  return { ...seen, visits, verdicts };
}

describe("looking objects up", () => {
  const lamp = object("Lamp", "example.org/v2");
  const group = {
    "/apis": { groups: [{ name: "example.org", versions: [{ groupVersion: "example.org/v2" }] }] },
  };
  const otherVersion = {
    "/apis": { groups: [{ name: "example.org", versions: [{ groupVersion: "example.org/v1" }] }] },
  };

  it("takes one visit, and tells namespaces apart", async () => {
    const objects = [
      object("ConfigMap"),
      object("ConfigMap", "v1", { namespace: "b" }),
      object("NetworkPolicy", "networking.k8s.io/v1"),
      object("IngressClass", "networking.k8s.io/v1"),
      object("Gateway", "example.org/v1", { namespace: "stray" }),
    ];
    const { verdicts, visits } = await look(objects, {
      "/api/v1/configmaps": list({ name: "a", namespace: "default" }),
      "/apis/networking.k8s.io/v1/networkpolicies": { items: null },
      "/apis/networking.k8s.io/v1/ingressclasses": list({ name: "a" }),
      "/apis/example.org/v1/gateways": list({ name: "a" }),
    });
    assert.deepEqual([verdicts, visits], [["there", "absent", "absent", "there", "there"], 1]);
  });

  const hidden = { [crdsPath]: list({ name: "lamps.example.org" }) };
  for (const [when, served, elsewhere, verdict] of [
    ["its group is unknown, as when an APIService is missing", {}, undefined, "unknown"],
    ["its version is unknown, as when one APIService of two is missing", otherVersion, undefined, "unknown"],
    ["its CRD is gone, and another of its group is not", group, undefined, "absent"],
    ["only another version is served", { ...group, ...hidden }, { name: "a" }, "there"],
    ["its CRD serves no version", hidden, undefined, "unknown"],
    [
      "its CRD serves no version, and another of its group does",
      { ...group, ...hidden },
      undefined,
      "unknown",
    ],
    ["its API is down", { "/apis/example.org/v2/lamps": 503 }, undefined, "unknown"],
    ["the groups are not listed", { "/apis": 500 }, undefined, "unknown"],
    ["the CRDs are not listed", { [crdsPath]: 429 }, undefined, "unknown"],
  ]) {
    it(`takes a custom object for ${verdict} if ${when}`, async () =>
      assert.deepEqual((await look([lamp], served, { elsewhere })).verdicts, [verdict]));
  }

  it("takes a custom object for absent if the stack's own CRD for it is gone", async () => {
    assert.deepEqual((await look([lamp, lampCrd], {})).verdicts, ["absent", "absent"]);
    assert.equal((await look([lamp, lampCrd], hidden)).verdicts[0], "unknown");
  });

  it("asks again for a list that is refused, and names it if it stays so", async () => {
    const answers = [429, list({ name: "lamps.example.org" })];
    const passing = await look([lampCrd], { [crdsPath]: () => answers.shift() });
    assert.deepEqual([passing.verdicts, passing.unanswered], [["there"], []]);
    const lasting = await look([lampCrd], { [crdsPath]: 500 });
    assert.deepEqual([lasting.verdicts, lasting.unanswered], [["unknown"], [`${crdsPath} with 500`]]);
  });

  it("finds what a chart has lost, but not a Job that has ended", async () => {
    const objects = [object("ConfigMap"), object("Service"), object("Secret"), object("Job", "batch/v1")];
    const manifest = objects.map((each) => `---\n${JSON.stringify(each)}\n`).join("");
    const release = btoa(gzipSync(JSON.stringify({ manifest })).toString("base64"));
    const [web, other] = ["web", "other"].map((name) => ({ name, namespace: "b" }));
    const served = {
      "/api/v1/namespaces/b/secrets?labelSelector=owner%3Dhelm,name%3Dweb,status%3Ddeployed": {
        items: [{ data: { release } }],
      },
      "/api/v1/configmaps": list({ name: "a", namespace: "b" }),
      "/api/v1/services": list({ name: "a", namespace: "default" }),
      "/api/v1/secrets": 500,
    };
    const { lostBy, visits } = await look([], served, { releases: [web, other] });
    assert.deepEqual(
      [lostBy(web).map(({ kind }) => kind), lostBy(other), visits],
      [["Service"], undefined, 3],
    );
  });
});

describe("a preview with no server to ask", () => {
  for (const [run, plan, kind, warns] of [
    ["mends a server", { clusterId: "x" }, "repair", true],
    ["restores the cluster", {}, "restore", true],
    ["founds a cluster", {}, "found", false],
    ["founds a cluster in place of another", { clusterId: "x" }, "found", false],
    ["has no survey", {}, "unknown", false],
  ]) {
    it(`${warns ? "warns" : "does not warn"} if the run ${run}`, async () => {
      const warn = mock.method(pulumi.log, "warn", async () => {});
      const context = { spec: { nodes: [] }, plan: { ...plan, hosts: [{ actions: [{ kind }] }] } };
      try {
        await askCluster(context, { objects: [object("Job", "batch/v1")], releases: [] });
        assert.equal(/run failed or missing Jobs/.test(warn.mock.calls[0]?.arguments[0] ?? ""), warns);
      } finally {
        warn.mock.restore();
      }
    });
  }
});

describe("an object's renewal", () => {
  const job = (spec) => object("Job", "batch/v1", {}, spec);
  const ended = (type) => ({ metadata: {}, status: { conditions: [{ type, status: "True" }] } });
  for (const [what, declared, live, changes, replaces] of [
    ["a Job that has failed", job(), ended("Failed"), true, true],
    ["a Job that is complete", job(), ended("Complete"), false, false],
    ["a Job that still runs", job(), { metadata: {} }, false, false],
    ["a Job that was deleted", job(), "absent", true, true],
    ["a Job that has expired", job({ ttlSecondsAfterFinished: 0 }), "absent", false, true],
    ["another kind that has failed", object("Job", "example.org/v1"), ended("Failed"), false, false],
    ["an object of which nothing is known", object("Secret"), undefined, false, false],
  ]) {
    it(`${changes ? "changes" : "keeps"} the inputs of ${what}`, () => {
      const [sent, options] = withRenewal(declared, {}, { of: () => live });
      assert.deepEqual([sent !== declared, options.deleteBeforeReplace === true], [changes, replaces]);
    });
  }
});

describe("a large CRD", () => {
  const folderOf = useFolders();
  const crd = (options) => parse(largeCrd("Lamp", 2, options));
  const deletable = { annotations: { "bramble/deletable": "true" } };

  it("is only a digest among the resources, unless it may be deleted", async () => {
    const files = {
      "a.yaml": largeCrd("Lamp", 2),
      "b.yaml": largeCrd("Fan", 2, deletable),
      "c.yaml": largeCrd("Door", 0),
    };
    const { resources } = await previewCluster({ nodes: entries("s1"), manifests: [folderOf(files)] });
    assert.deepEqual(Object.keys(resources["Command c-crds"].environment).sort(), [
      "applied",
      "crd/lamps.example.org",
    ]);
    const asResources = Object.keys(resources).filter((key) => key.startsWith("CustomResourceDefinition"));
    assert.deepEqual(asResources.map((key) => key.split(":")[1]).sort(), [
      "doors.example.org",
      "fans.example.org",
    ]);
    assert.ok(isLargeCrd(crd()));
  });

  it("stops an update that cannot tell whether Pulumi would delete it", async () => {
    const dryRun = pulumi.runtime.isDryRun();
    pulumi.runtime._setIsDryRun(false);
    try {
      for (const seen of [{ of: () => undefined }, undefined]) {
        const deploying = deployLargeCrds({ name: "c" }, [crd()], seen, { dependsOn: [] });
        await assert.rejects(deploying, /Could not tell whether the cluster has the CRD lamps.example.org/);
      }
    } finally {
      pulumi.runtime._setIsDryRun(dryRun);
    }
  });

  it("is applied again after a change to its file or its schema, and given up only if the provider had it", () => {
    const owning = (spec) => [{ manager: "bramble", operation: "Apply", fieldsV1: { "f:spec": spec } }];
    const live = (spec) => ({ metadata: { ...marked(crd()).metadata, managedFields: owning(spec) } });
    const whole = live({ "f:versions": {} });
    assert.deepEqual(
      [isCurrent(crd(), whole), isCurrent(crd({ scope: "Cluster" }), whole), isCurrent(crd(), live({}))],
      [true, false, false],
    );
    const released = { annotations: { "pulumi.com/patchFieldManager": "bramble" } };
    assert.deepEqual([released, whole.metadata, {}].map(isInState), [true, false, false]);
  });

  it("has its changed fields listed, but not the server's defaults", () => {
    const live = crd({ fields: { old: { type: "string" }, lit: { type: "string" } } });
    live.spec.conversion = { strategy: "None" };
    const lines = changesOf(crd({ fields: { lit: { type: "boolean" } } }), live);
    assert.deepEqual(
      lines.map((line) => line.replace(/spec\S*properties\./, "")),
      ["- old", '~ lit.type: "string" => "boolean"'],
    );
  });
});
