import assert from "node:assert/strict";
import { useHosts } from "../stories/support/hosts";
import { inFixture, putBundle } from "./support/fixture";

describe("a member of etcd with a new lease, on a fixture tree", function () {
  this.timeout("2m");
  const [host] = useHosts(1);
  before(() => putBundle(host));

  const run = (script) =>
    inFixture(
      host,
      `mock ip 'echo "2: eth0 inet 192.0.2.99/24 scope global eth0"'
       export DATA_DIR=/run/data ORDERED_ADDRESS=192.0.2.99 BRAMBLE_LIB=/run/lib.sh
       put $BRAMBLE_LIB "source $BUNDLE/lib.sh" 'wait_for() { "\${@:2}"; }'
       mkdir -p $DATA_DIR/server/db/etcd/member/wal
       put /var/lib/bramble/address NODE_IP=192.0.2.11
       ${script}
       head -n 1 /var/lib/bramble/address`,
    );

  it("keeps its pin at a boot, and fails", async () => {
    assert.match(await run("! RUN_MODE=all step 10"), /by which etcd knows[^]*NODE_IP=192.0.2.11$/);
  });

  it("keeps its pin at staging", async () => {
    assert.equal(await run("step 10"), "NODE_IP=192.0.2.11");
  });

  it("moves when an operator activates it there", async () => {
    assert.equal(await run("touch /run/k3s-bootstrap/attended; RUN_MODE=all step 10"), "NODE_IP=192.0.2.99");
  });
});
