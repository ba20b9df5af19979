// What preview says of new addresses, where the simulation, which runs k3s, cannot show it.
import assert from "node:assert/strict";
import { wordsOf } from "../../components/plan/preview";
import { addressOf, entries, healthy, joinedHost, planOf, specOf, view } from "./support/world";

const kubeadmSpec = (nodes, vip = "192.0.2.100") =>
  specOf({ distribution: "kubeadm", version: "v1.34.3", nodes, api: { vip } });

const at = (address) => ({ address, sshAddress: address, interfaces: `eth0 ${address}/24` });
const down = { serving: false, nodes: "", members: "" };
const lineOf = (plan, name) => wordsOf(plan.hosts.find((host) => host.name === name).actions);

describe("the plan for new addresses", () => {
  const names = ["e1", "e2", "e3", "l4", "s5", "a6"];
  const built = kubeadmSpec(entries(...names));

  describe("of a whole kubeadm rack", () => {
    const newAddress = (name) => addressOf(name).replace("192.0.2.", "198.51.100.");
    const nodes = Object.fromEntries(
      names.map((name) => [name, { ...entries(name)[name], host: newAddress(name) }]),
    );
    const hosts = Object.fromEntries(
      names.map((name) => [name, joinedHost(built, name, { ...down, ...at(newAddress(name)) })]),
    );

    it("resets etcd, and lets the floating address follow", () => {
      const plan = planOf(kubeadmSpec(nodes, "198.51.100.100"), hosts);
      assert.equal(plan.refusals, "");
      assert.match(plan.warnings, /e1, e2 and e3 have new addresses.* reset to the one with the newest data/);
      assert.match(lineOf(plan, "e2"), /^stopped; etcd is reset to its data if that is the newest; if not,/);
      assert.match(lineOf(plan, "a6"), /floating address 192.0.2.100 -> 198.51.100.100.*restarts/);
      assert.match(plan.runtimeSettings.e2, /^LAST_MOVE=now$/m);
    });

    it("refuses a floating address that was left on the old network", () => {
      assert.match(planOf(kubeadmSpec(nodes), hosts).refusals, /192.0.2.100 is not a host's address on/);
    });
  });

  it("keeps kubeadm's floating address fixed while the hosts stay on its network", () => {
    const plan = planOf(kubeadmSpec(entries(...names), "192.0.2.101"), healthy(built));
    assert.match(plan.refusals, /has 192.0.2.100, and cannot change it to 192.0.2.101/);
  });

  const servers = specOf({ nodes: entries("s1", "s2", "s3") });

  it("knows a re-imaged host's earlier address from etcd", () => {
    const hosts = healthy(servers, view(servers, { down: ["s3"] }));
    hosts.s3 = joinedHost(servers, "s3", { ...down, ...at("192.0.2.205"), joinedAddress: "" });
    assert.match(lineOf(planOf(servers, hosts), "s3"), /^leaves etcd/);
  });

  it("leaves a member alone that works at another address than its node's", () => {
    const hosts = healthy(servers);
    hosts.s3 = joinedHost(servers, "s3", { ...at("192.0.2.205"), joinedAddress: "192.0.2.205" });
    assert.doesNotMatch(lineOf(planOf(servers, hosts), "s3"), /etcd/);
  });

  it("warns of a release that may not start at a new address", () => {
    const warningsAt = (version) => {
      const spec = specOf({ version, nodes: entries("s1", "a2") });
      return planOf(spec, { ...healthy(spec), a2: joinedHost(spec, "a2", at("192.0.2.205")) }).warnings;
    };
    assert.match(warningsAt("v1.33.4+k3s1"), /can exit at every start.* as a2 has[^]*v1.33.5\+k3s1/);
    assert.doesNotMatch(warningsAt("v1.33.5+k3s1"), /can exit/);
  });

  it("has a moved server join again before the others restart", () => {
    const hosts = healthy(servers, view(servers, { down: ["s3"] }));
    hosts.s3 = joinedHost(servers, "s3", { ...down, ...at("192.0.2.205") });
    const changed = specOf({ nodes: entries("s1", "s2", "s3"), serverConfig: { disable: ["traefik"] } });
    const plan = planOf(changed, hosts);
    assert.deepEqual(plan.order, ["s3", "s1", "s2"]);
    assert.doesNotMatch(plan.refusals + plan.warnings, /API is down|cannot afford/);
  });
});
