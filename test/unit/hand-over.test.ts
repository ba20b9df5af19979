import assert from "node:assert/strict";
import path from "node:path";
import { disowningPatch } from "../../components/workloads/hand-over";
import { builtStory } from "./simulation/built";
import { converge } from "./simulation/remedies";
import { useFolders } from "./support/files";
import { previewCluster } from "./support/mocks";
import { entries } from "./support/world";

const configMap = (name) =>
  `{ apiVersion: v1, kind: ConfigMap, metadata: { name: ${name} }, data: { a: b } }`;
const user = `
apiVersion: apps/v1
kind: Deployment
metadata: { name: user }
spec: { template: { spec: { volumes: [{ name: a, configMap: { name: leaves } }] } } }`;

describe("handing over", () => {
  const folderOf = useFolders();

  it("applies neither a folder inside `manifests` nor a chart, and changes nothing that stays", async () => {
    const folder = folderOf({
      "app/a.yaml": configMap("leaves"),
      "b.yaml": configMap("stays"),
      "c.yaml": user,
    });
    const chart = { chart: "web", repo: "https://charts.example", version: "1.0.0", namespace: "web" };
    const config = { nodes: entries("s1"), manifests: [folder], charts: { web: chart, db: chart } };
    const { resources: before } = await previewCluster(config);
    const handOver = { manifests: [path.join(folder, "app")], charts: ["web"] };
    const { resources: after } = await previewCluster({ ...config, handOver });

    const gone = Object.keys(before).filter((key) => !(key in after));
    assert.deepEqual(gone.sort(), ["ConfigMap c:leaves", "Release c:web"]);
    assert.ok(after["Deployment c:user"].spec.template.metadata.annotations["bramble/revision"]);
    assert.deepEqual(after["Deployment c:user"], before["Deployment c:user"]);
  });

  for (const fault of ["kill", "crash"]) {
    it(`ends no run without reading each object, and is finished by the next, wherever a ${fault} strikes`, async () => {
      // The cluster does not serve the version that the file names.
      const folder = folderOf({
        "a.yaml": "{ apiVersion: example.org/v1, kind: Lamp, metadata: { name: hall } }",
      });
      const built = await builtStory();
      const outcomes = new Set();
      for (let skip = 0, struck = true; struck; skip++) {
        const story = built.fork();
        const own = {
          manager: "bramble",
          operation: "Apply",
          apiVersion: "example.org/v2",
          fieldsV1: { "f:spec": {} },
        };
        const annotations = { "pulumi.com/patchFieldManager": "bramble" };
        story.world.lamps = {
          hall: { name: "hall", namespace: "default", annotations, managedFields: [own] },
        };
        story.config.handOver = { manifests: [folder] };
        const run = await story.up({ during: [{ before: "any", skip, fault: [fault] }] });
        // After a run that succeeds, Pulumi deletes what it has not read.
        if (run.succeeded) assert.deepEqual(run.reads, { "cluster:hall": "default/hall" });
        outcomes.add(run.succeeded);
        struck = story.struck.length > 0;
        story.befall("mend");
        await converge(story);
        assert.deepEqual(Object.keys(story.world.lamps.hall.managedFields[0].fieldsV1), ["f:metadata"]);
      }
      assert.ok(outcomes.has(true) && (fault === "crash" || outcomes.has(false)));
    });
  }

  describe("an object's fields", () => {
    const owner = (manager, operation = "Apply") => ({ manager, operation, fieldsV1: { "f:data": {} } });
    const metadata = (...managedFields) => ({
      resourceVersion: "7",
      annotations: { "pulumi.com/patchFieldManager": "bramble" },
      managedFields,
    });

    it("are taken from Bramble alone, and only once", () => {
      const others = [owner("flux"), owner("bramble", "Update")];
      const patch = disowningPatch(metadata(owner("bramble"), ...others));
      const [own, ...rest] = patch.metadata.managedFields;
      assert.deepEqual([Object.keys(own.fieldsV1), rest], [["f:metadata"], others]);
      assert.equal(patch.metadata.resourceVersion, "7");
      assert.equal(disowningPatch(metadata(own, ...rest)), undefined);
    });

    it("are left alone if Bramble never applied it", () =>
      assert.equal(disowningPatch({ managedFields: [owner("flux")] }), undefined));
  });
});
