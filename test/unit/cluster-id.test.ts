import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { script } from "../../components/base/scripts";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";
import { entries, healthy, joinedHost, planOf, specOf } from "./support/world";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const [first, second, stranger] = ["first CA", "second CA", "another CA"];
const id = sha256(first);

describe("a k3s cluster's id", () => {
  const folderWith = useFolders();
  const server = (ca, files) =>
    folderWith({ "server/tls/server-ca.crt": ca, "server/db/state.db": "", ...files });
  const agent = (ca, files) =>
    folderWith({ "agent/server-ca.crt": ca, "agent/kubelet.kubeconfig": "", ...files });

  /** Runs the step, and gives the id that the node then reports. The file `stored` stands for the cluster's ConfigMap. */
  const confirm = (folder, settings = "") =>
    inLibrary(
      folder,
      `BRAMBLE_LIB=/dev/null EXPECTED_ID=$PWD/expected READY_SECONDS=0 ${settings}
      as_admin() {
        if [[ $* == *--data* ]]; then first_value id "\${*: -1}" >stored
        elif [[ -e stored ]]; then printf '{"items":[{"metadata":{"uid":"1"},"data":{"id":"%s"}}]}' "$(<stored)"
        else echo '{"items":[]}'; fi
      }
      (\n${script("family/steps/k3s-70-confirm-cluster.sh")}\n)
      cluster_id`,
    );

  it("begins as the hash of the authority, as in earlier releases, and is stored in the cluster", () => {
    const folder = server(first);
    assert.equal(inLibrary(folder, "cluster_id"), id);
    assert.equal(confirm(folder), id);
    assert.equal(fs.readFileSync(`${folder}/stored`, "utf8").trim(), id);
  });

  for (const [role, host, file] of [
    ["server", server, "server/tls/server-ca.crt"],
    ["agent", agent, "agent/server-ca.crt"],
  ]) {
    it(`stays on a node after the authority is replaced: ${role}`, () => {
      const folder = host(first, { expected: id });
      confirm(folder, `ROLE=${role}`);
      fs.writeFileSync(`${folder}/${file}`, second);
      assert.equal(inLibrary(folder, "ca_digest"), sha256(second));
      assert.equal(confirm(folder, `ROLE=${role}`), id);
    });
  }

  it("reaches a server that joins or is restored later from the cluster's copy", () =>
    assert.equal(confirm(server(second, { stored: id, expected: id })), id));

  it("reaches an agent that joins later from the plan's list of authorities", () =>
    assert.equal(confirm(agent(second, { expected: id }), `ROLE=agent CA_DIGESTS=${sha256(second)}`), id));

  it("is not given to a node of another cluster", () => {
    for (const [folder, settings] of [
      [server(stranger, { expected: id }), ""],
      [server(first, { expected: id, stored: sha256(stranger) }), ""],
      [agent(stranger, { expected: id }), `ROLE=agent CA_DIGESTS=${sha256(second)}`],
    ]) {
      assert.throws(() => confirm(folder, settings), /in another cluster than this stack's/);
      assert.equal(inLibrary(folder, "find . -name bramble-cluster-id"), "");
    }
  });

  it("is one for the plan, while a server has the new authority and has not yet recorded the id", () => {
    const spec = specOf({ nodes: entries("s1", "s2", "s3") });
    const caDigest = sha256(second);
    const plan = (s3) =>
      planOf(spec, { ...healthy(spec, { clusterId: id, caDigest }), s3: joinedHost(spec, "s3", s3) });
    const { refusals, clusterId } = plan({ clusterId: caDigest, caDigest });
    assert.deepEqual([refusals, clusterId], ["", id]);
    assert.notEqual(plan({ clusterId: sha256(stranger), caDigest: sha256(stranger) }).refusals, "");
  });
});
