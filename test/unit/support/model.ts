// A shelf of hosts and their etcd, as far as the plan can tell, and a `pulumi up` that carries the plan
// out with none of the nodes' own guards. What goes wrong here is the plan's fault.
import assert from "node:assert/strict";
import { checkStillThere, decideFounding } from "../../../components/plan/founding";
import { addressOf, blankHost, joinedHost, planOf, silentHost, specOf, view } from "./world";

export const names = ["n1", "n2", "n3", "n4", "n5"];

export class Model {
  /** By name: whether it is on, whether k3s runs, and the spec that it was last activated with. */
  hosts = Object.fromEntries(names.map((name) => [name, { on: true, running: false, spec: undefined }]));
  roles = { n1: "server", n2: "server", n3: "server" };
  maxPods = 110;
  members = new Set();
  registered = new Set();
  foundings = 0;
  /** Whether the stack has recorded its founding. */
  founded = false;
  restarts = 0;

  roleOn = (name) => this.hosts[name].spec?.nodes.find((node) => node.name === name).role;
  holdsData = (name) => this.roleOn(name) === "server";
  works = (name) => this.hosts[name].on && this.hosts[name].running && this.holdsData(name);
  hasQuorum = (but) =>
    [...this.members].filter((name) => name !== but && this.works(name)).length > this.members.size / 2;

  sighting(name) {
    const { on, running, spec } = this.hosts[name];
    if (!on) return silentHost(name);
    if (!spec) return blankHost(name);
    const serving = this.works(name) && this.members.has(name) && this.hasQuorum();
    const nodes = [...this.registered].map((each) => ({
      name: each,
      role: this.members.has(each) ? "server" : "agent",
    }));
    const down = names.filter((each) => !this.hosts[each].on || !this.hosts[each].running);
    return joinedHost(spec, name, {
      running,
      serving,
      ...(serving ? view({ nodes }, { down }) : { nodes: "", members: "" }),
    });
  }

  /** Runs at most `steps` of its actions, as an interrupted run does. */
  up(steps) {
    if (!Object.values(this.roles).includes("server")) return;
    const nodes = Object.entries(this.roles).map(([name, role]) => [name, { host: addressOf(name), role }]);
    const spec = specOf({
      nodes: Object.fromEntries(nodes),
      serverConfig: { "kubelet-arg": [`max-pods=${this.maxPods}`] },
    });
    const plan = planOf(spec, Object.fromEntries(names.map((name) => [name, this.sighting(name)])));
    if (plan.refusals || (this.founded && checkStillThere(spec, plan.authority, "the-authority").length > 0))
      return;

    const actions = [
      () => this.found(spec, plan),
      () => (this.founded = true),
      () => this.recover(),
      ...[plan.firstAgents, ...plan.waves].map(
        (wave) => () =>
          this.activate(
            wave.filter(({ name }) => plan.orders[name]),
            spec,
          ),
      ),
      ...names.filter((name) => !this.roles[name]).map((name) => () => this.retire(name)),
    ];
    actions.slice(0, steps).every((action) => action() !== false);
  }

  found(spec, plan) {
    if (this.founded) return;
    const servers = spec.nodes.filter(({ role }) => role === "server");
    const candidates = servers.map(({ name }) => ({ name, report: this.sighting(name).report }));
    const { name, permit } = decideFounding(candidates, plan.leader.name);
    if (!permit) return;
    // An earlier founder may have left the list, or lost its disk, before the stack had recorded it.
    assert.ok(
      !names.some((each) => this.roles[each] && this.holdsData(each)),
      "founded beside a declared cluster",
    );
    this.foundings++;
    Object.assign(this.hosts[name], { spec, running: true });
    this.members = new Set([name]);
    this.registered = new Set([name]);
  }

  /** False if there is no quorum to go on with. */
  recover() {
    const members = Object.keys(this.roles).filter((name) => this.hosts[name].on && this.holdsData(name));
    if (!members.some((name) => this.sighting(name).report.serving)) {
      for (const name of members) this.hosts[name].running = true;
    }
    if (!this.hasQuorum()) return false;
    for (const name of names) {
      const dead = this.roles[name] ? this.hosts[name].on && !this.holdsData(name) : !this.works(name);
      if (dead) this.members.delete(name);
    }
  }

  activate(wave, spec) {
    const touchesEtcd = ({ name, role }) => role === "server" || this.members.has(name);
    assert.ok(wave.filter(touchesEtcd).length <= 1, "two servers at once");
    for (const { name, role } of wave) {
      const host = this.hosts[name];
      const changed = JSON.stringify(host.spec?.serverConfig) !== JSON.stringify(spec.serverConfig);
      if (role === "server" && changed && this.works(name) && this.members.has(name)) {
        this.restarts++;
        assert.ok(this.members.size < 3 || this.hasQuorum(name), `restarting ${name} lost the quorum`);
      }
      Object.assign(host, { spec, running: true });
      this.registered.add(name);
      if (role === "server") this.members.add(name);
      else this.members.delete(name);
      assert.ok(this.hasQuorum(), `activating ${name} lost the quorum`);
    }
  }

  retire(name) {
    this.members.delete(name);
    this.registered.delete(name);
    if (this.hosts[name].on) Object.assign(this.hosts[name], { spec: undefined, running: false });
    assert.ok(this.hasQuorum(), `retiring ${name} lost the quorum`);
  }
}
