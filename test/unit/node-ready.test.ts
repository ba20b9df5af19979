// The real wait for a Node, against an API of the test's own.
import assert from "node:assert/strict";
import { useRunner } from "./support/runner";

describe("a node whose kubelet has restarted, and has renewed its lease", () => {
  const hostWith = useRunner();

  /** The Node has its status from before the restart, until `news` takes its place after two seconds. */
  const waitsWith = (news) =>
    hostWith({
      "steps/k3s-70-a.sh": `VERSION=v1; touch "$RUN/started"; now=0; read_uptime() { uptime=$now; }; sleep() { now=$((now + 1)); }
        as_node() {
          local status='"True","lastHeartbeatTime":"2001-01-01T00:00:00Z"'
          if ((now >= 2)); then ${news}; fi
          echo '{"renewTime":"2999-01-01T00:00:00Z","bootID":"'$(</proc/sys/kernel/random/boot_id)'","kubeletVersion":"v1",'
          echo '"conditions":[{"type":"Ready","status":'$status'}]}'
        }
        is_done() { node_has_reported "$RUN/started" && node_is Ready; }
        wait_for 30 is_done`,
    }).run();

  it("is Ready if the kubelet has nothing to add", () => assert.equal(waitsWith(":"), 0));

  it("is not Ready by its old status, if the kubelet then says otherwise", () =>
    assert.equal(waitsWith(`status='"False","lastHeartbeatTime":"2999-01-01T00:00:00Z"'`), 1));
});
