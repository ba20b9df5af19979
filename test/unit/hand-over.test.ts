import assert from "node:assert/strict";
import path from "node:path";
import { disowningPatch } from "../../components/workloads/hand-over";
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
