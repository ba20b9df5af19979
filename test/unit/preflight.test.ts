import assert from "node:assert/strict";
import { judge } from "./support/config";
import { blankHost, entries, joinedHost, planOf, specOf } from "./support/world";

const spec = specOf({ nodes: entries("s1", "a2") });
const blank = (facts, of = spec) => planOf(of, { s1: blankHost("s1", facts), a2: blankHost("a2") });
const joined = (facts) => planOf(spec, { s1: joinedHost(spec, "s1", facts), a2: joinedHost(spec, "a2") });

function assertOnly(plan, kind, pattern) {
  assert.match(plan[kind], pattern);
  assert.equal(plan[kind === "refusals" ? "warnings" : "refusals"], "");
}
const assertQuiet = (plan) => assert.deepEqual(plan.findings, []);

describe("preflight", () => {
  it("knows the supported systems", () => {
    for (const system of ["debian", "raspbian", "ubuntu", "opensuse-leap"]) assertQuiet(blank({ system }));
    assertOnly(blank({ system: "arch" }), "warnings", /s1 .* runs arch, which is untested/);
  });

  it("warns of a clock that time sync can mend, and refuses any other", () => {
    assertQuiet(blank({ skew: -60, timeSync: "none" }));
    assertOnly(blank({ skew: -3e6, timeSync: "pending" }), "warnings", /35 days behind.*waited for/);
    assertOnly(blank({ skew: 61, timeSync: "none" }), "refusals", /61 seconds ahead[^]*set-ntp/);
    assertOnly(blank({ skew: 3600, timeSync: "synced" }), "refusals", /check this machine's clock/);
  });

  it("refuses ports that something else holds, by role and protocol", () => {
    const listeners = ["tcp 2379 etcd", "udp 8472 ", "udp 6443 other", "tcp 22 sshd"];
    assertOnly(blank({ listeners }), "refusals", /needs: 2379\/tcp \(etcd\), 8472\/udp \(the kernel\)\./);
    assertQuiet(planOf(spec, { s1: blankHost("s1"), a2: blankHost("a2", { listeners: "tcp 2379 etcd" }) }));
    assertQuiet(joined({ listeners }));
  });

  it("warns of a web server that the Ingress would shadow", () => {
    const facts = { listeners: "tcp 80 nginx" };
    assertOnly(blank(facts), "warnings", /Ingress will take: 80\/tcp \(nginx\)/);
    assertQuiet(blank(facts, specOf({ nodes: entries("s1", "a2"), serverConfig: { disable: "traefik" } })));
  });

  it("refuses folders whose files an uninstall would delete", () => {
    assertOnly(blank({ occupiedFolders: "/mnt/ssd/data" }), "refusals", /has files in \/mnt\/ssd\/data/);
    for (const key of ["data-dir", "default-local-storage-path", "etcd-snapshot-dir"]) {
      const refusals = (folder) =>
        judge({ serverConfig: { "kubelet-arg": "root-dir=/mnt/ssd/", [key]: folder } }).refusals.join();
      for (const folder of ["/mnt/ssd", "/mnt/ssd/k3s"])
        assert.match(refusals(folder), /lies in the kubelet's/);
      assert.equal(refusals("/mnt/ssd2"), "");
    }
  });

  it("refuses a LAN or a route inside a range, in either family", () => {
    const lan = (range) => ({ interfaces: ["eth0 192.0.2.11/24", `wlan0 ${range}`] });
    assertOnly(
      blank(lan("10.42.0.5/24")),
      "refusals",
      /10.42.0.0\/24 .* pod range 10.42.0.0\/16.\nSet network.podCidr/,
    );
    assert.match(blank(lan("10.43.0.5/8")).refusals, /10.0.0.0\/8 .* service range/);
    assertOnly(blank({ routes: "10.42.9.9 dev wg0" }), "refusals", /10.42.9.9 through wg0/);
    const network = { podCidr: "10.42.0.0/16,fd00:42::/56", serviceCidr: "10.43.0.0/16,fd00:43::/112" };
    assert.match(
      blank(lan("fd00:42::5/64"), specOf({ nodes: entries("s1", "a2"), network })).refusals,
      /pod range fd00:42::\/56/,
    );
  });

  it("only warns of a wider route, or of one that an earlier cluster may have left", () => {
    assertOnly(blank({ routes: "10.0.0.0/8 dev tun0" }), "warnings", /10.0.0.0\/8 through tun0/);
    assertOnly(blank({ routes: "10.42.3.0/24 via 192.0.2.77 dev eth0" }), "warnings", /through 192.0.2.77/);
  });

  it("does not count default routes, or the cluster's own", () => {
    const routes = ["default via 192.0.2.1 dev eth0", "0.0.0.0/1 dev tun0", "blackhole 10.42.0.0/26"];
    assertQuiet(
      blank({ routes: [...routes, "10.42.0.0/24 dev cni0", "10.42.1.0/24 via 192.0.2.12 dev eth0"] }),
    );
    assertQuiet(
      joined({ interfaces: ["eth0 192.0.2.11/24", "any0 10.42.0.1/24"], routes: "10.42.1.0/24 dev any0" }),
    );
  });

  it("says before a reboot that it will come, and refuses where it would not help or is not safe", () => {
    const off = { memoryCgroupOff: true, cmdlineFile: "/boot/cmdline.txt" };
    assertOnly(blank(off), "warnings", /rebooted once/);
    assertOnly(blank({ ...off, rebootedInVain: true }), "refusals", /although it was rebooted/);
    assertOnly(joined(off), "refusals", /not rebooted unasked/);
  });
});
