// `patch`, a node's own `reboot`, and shutting the rack down: the plan, and the operator on simulated hosts.
import assert from "node:assert/strict";
import { parseSpec } from "../../components/plan/parse";
import { wordsOf } from "../../components/plan/preview";
import { builtStory, sharedProduct, threeServers } from "./simulation/built";
import { checkHealthy } from "./simulation/promises";
import { search } from "./simulation/search";
import { entries, healthy, planOf, silentHost, specOf } from "./support/world";

const done = ({ world }, ...kinds) =>
  world.deeds.filter(({ kind }) => kinds.includes(kind)).map(({ kind, name }) => `${kind} ${name}`);

async function succeed(story, options) {
  const run = await story.up(options);
  assert.ok(run.succeeded, run.output);
  return run;
}

const lineOf = (plan, node) => wordsOf(plan.hosts.find(({ name }) => name === node).actions);
const isCordoned = ({ world }, name) => world.etcds[0].nodes.get(name).unschedulable;
const withAgents = { n1: "server", n3: "agent", n5: "agent" };

describe("a patch", () => {
  it("drains and upgrades each node in turn, and reboots only those that need it", async () => {
    const story = await builtStory();
    story.config.patch = "january";
    const { plan } = await succeed(story);
    assert.equal(lineOf(plan, "n4"), "drained; its packages are upgraded; rebooted if that is needed");
    assert.deepEqual(done(story, "drain", "patch", "reboot", "restart"), [
      ...["drain n1", "patch n1", "reboot n1", "drain n2", "patch n2"],
      ...["drain n3", "patch n3", "reboot n3", "drain n4", "patch n4"],
    ]);
    await checkHealthy(story);
  });

  it("shares one drain and one reboot with an upgrade and with `reboot`", async () => {
    const story = await builtStory({ n1: "server", n4: "agent" });
    Object.assign(story.config, { patch: "1", reboot: "1", version: "v1.34.4+k3s1" });
    await succeed(story);
    const expected = ["drain n1", "patch n1", "reboot n1", "drain n4", "patch n4", "reboot n4"];
    assert.deepEqual(done(story, "drain", "patch", "reboot"), expected);
    await checkHealthy(story);
  });

  for (const request of ["patch", "reboot"]) {
    it(`visits only the node that has a ${request} of its own, which still follows the cluster's`, async () => {
      const story = await builtStory();
      story.config.nodes.n2[request] = "once";
      const { ran } = await succeed(story);
      assert.deepEqual(done(story, "patch", "reboot"), [`${request} n2`]);
      assert.deepEqual(
        ran.filter((command) => /n\d/.test(command)),
        ["stage n2", "activate n2"],
      );
      story.config[request] = "once";
      await succeed(story);
      assert.equal(done(story, request).length, 4);
    });

    it(`does nothing when a ${request} is taken out, or put back`, async () => {
      const story = await builtStory(withAgents);
      const ask = (value) => (story.config[request] = story.config.nodes.n3[request] = value);
      ask("once");
      await succeed(story);
      for (const value of [undefined, "once"]) {
        ask(value);
        await succeed(story);
        assert.deepEqual(story.world.deeds, []);
      }
    });
  }

  it("leaves out a node that is added or re-imaged later, and says so", async () => {
    const story = await builtStory(withAgents);
    story.config.patch = "january";
    await succeed(story);
    story.list("n4", "agent");
    story.befall("reimage", "n3");
    const { plan } = await succeed(story);
    assert.deepEqual(done(story, "drain", "patch", "reboot"), []);
    for (const name of ["n3", "n4"]) assert.match(lineOf(plan, name), /not patched until `patch` gets a new/);
  });

  it("catches up with a node that was off", async () => {
    const story = await builtStory(withAgents);
    story.config.patch = "january";
    story.befall("off", "n3");
    await succeed(story);
    story.befall("on", "n3");
    await succeed(story);
    assert.deepEqual(done(story, "patch"), ["patch n3"]);
  });

  it("drains nothing if the packages cannot be downloaded", async () => {
    const story = await builtStory(withAgents);
    story.config.patch = "january";
    story.world.host("n1").sourcesAreDown = true;
    assert.match((await story.up()).output, /Could not download/);
    assert.deepEqual(story.world.deeds, []);
  });

  it("stops at a node that does not come back, and no later run goes past it", async () => {
    const story = await builtStory(withAgents);
    story.config.patch = "january";
    story.world.host("n3").kernelIsBad = true;
    assert.match((await story.up()).output, /n3 .* is not healthy after its patch[^]*re-image it/);
    assert.deepEqual(done(story, "patch"), ["patch n1", "patch n3"]);
    assert.equal(isCordoned(story, "n3"), true);
    assert.deepEqual((await story.up()).refusals, ["patch-stopped"]);
    delete story.config.patch;
    await succeed(story);
    assert.equal(isCordoned(story, "n3"), true);
    story.config.patch = "january";
    assert.deepEqual((await story.up()).refusals, ["patch-stopped"]);

    story.befall("reimage", "n3");
    await succeed(story);
    assert.deepEqual(done(story, "patch"), ["patch n5"]);
    await checkHealthy(story);
  });

  it("stops there too if the node's owner had cordoned it", async () => {
    const story = await builtStory(withAgents);
    story.config.patch = "january";
    story.world.host("n3").kernelIsBad = true;
    story.world.etcds[0].nodes.get("n3").unschedulable = true;
    await story.up();
    assert.deepEqual((await story.up()).refusals, ["patch-stopped"]);
  });

  for (const moment of [{ before: "patch", skip: 1 }, { before: "after-reboot" }]) {
    it(`waits for a host whose connection ends during the visit ${moment.before}`, async () => {
      const story = await builtStory(withAgents);
      story.config.nodes.n3.patch = "now";
      const { world } = story;
      void world.pass(400).then(() => world.powerOn(world.host("n3")));
      const { output } = await succeed(story, { during: [{ ...moment, fault: ["crash"] }] });
      assert.match(output, /n3: the connection was lost during the patch/);
      assert.deepEqual(done(story, "reboot"), ["reboot n3"]);
      await checkHealthy(story);
    });
  }

  it("reboots no server once another has gone down during its upgrade", async () => {
    const story = await builtStory(threeServers);
    story.config.patch = "january";
    const { output } = await story.up({ during: [{ before: "patch", skip: 1, fault: ["off", "n3"] }] });
    assert.match(output, /would cost etcd its quorum/);
    assert.deepEqual(done(story, "reboot"), []);
    assert.equal(isCordoned(story, "n1"), false);
    assert.deepEqual((await story.up()).refusals, ["quorum-at-risk"]);
    story.befall("on", "n3");
    await succeed(story);
    assert.deepEqual(done(story, "reboot"), ["reboot n1", "reboot n3"]);
  });

  it("is finished by the next run, at whichever visit the run is killed", async () => {
    const built = await builtStory({ n1: "server", n3: "agent" });
    built.config.patch = "january";
    for (let skip = 0; skip < 200; skip++) {
      const story = built.fork();
      const { killed } = await story.up({ during: [{ before: "any", skip, fault: ["kill"] }] });
      if (!killed) return assert.ok(skip > 30);
      await succeed(story);
      for (const name of ["n1", "n3"]) {
        const { packagesOf, hasNewKernel } = story.world.host(name);
        assert.deepEqual([packagesOf, hasNewKernel], ["january ", false], `${name}, after visit ${skip}`);
      }
      await checkHealthy(story);
    }
    assert.fail("The run never ended.");
  }).timeout("2m");

  it("keeps the promises amid random faults", async () => {
    const kinds = "patch patchOne rebootOne unpatch server unlist off reimage shutdown kill crash".split(" ");
    const { story, error } = await search(sharedProduct(), { seed: 16, count: 100, focus: { kinds } });
    assert.equal(story, undefined, `${JSON.stringify(story)}\n${error?.stack}`);
  }).timeout("2m");
});

describe("the plan for a patch", () => {
  const kubeadm = { distribution: "kubeadm", version: "v1.34.3", api: { vip: "192.0.2.100" } };
  const planFor = (names, hosts = {}) => {
    const spec = specOf({ ...kubeadm, nodes: entries(...names), patch: "january" });
    return planOf(spec, { ...healthy(spec, { patchDue: true }), ...hosts });
  };
  const all = ["e1", "e2", "e3", "l4", "l5", "s6", "s7"];

  it("drains no etcd host or load balancer, and foresees no outage while each has a twin", () => {
    const plan = planFor(all);
    for (const name of ["e1", "l4"]) assert.match(lineOf(plan, name), /^its packages are upgraded/);
    assert.doesNotMatch(plan.refusals + plan.warnings, /API is down|does not answer|afford/);
  });

  it("foretells the outage of a lone load balancer, server or etcd host", () => {
    const { warnings } = planFor(["e1", "l4", "s6"]);
    for (const outage of [/api.vip does not answer while l4/, /down while s6/, /down while e1/])
      assert.match(warnings, outage);
  });

  it("refuses while another etcd host or load balancer is silent", () => {
    assert.match(planFor(all, { e3: silentHost("e3") }).refusals, /cannot afford while e3 is down/);
    assert.match(planFor(all, { l5: silentHost("l5") }).refusals, /l5 .* a patch may be the cause/);
  });

  it("takes no value that reads like a switch, and none under netboot", () => {
    const version = "v1.34.3+k3s1";
    const nodes = { s1: { ...entries("s1").s1, reboot: "no" } };
    const keysOf = (config) => parseSpec({ version, ...config }).findings.map(({ key }) => key);
    assert.deepEqual(keysOf({ nodes, patch: false }).sort(), ["nodes.s1.reboot", "patch"]);
    assert.ok(keysOf({ netboot: { candidates: ["192.0.2.11"] }, patch: "now" }).includes("patch"));
  });
});

describe("a rack that is shut down", () => {
  it("is left alone by a run, and needs none once it is on again in any order", async () => {
    const story = await builtStory();
    story.befall("shutdown");
    const run = await story.up();
    assert.deepEqual([run.succeeded, run.ran], [false, []]);
    for (const name of ["n4", "n3", "n1", "n2"]) story.befall("on", name);
    await checkHealthy(story);
  });
});
