import assert from "node:assert/strict";
import { textOf } from "../../components/base/findings";
import { bootsOf, checkRollout, hindrancesOf, rolloutText, wavesOf } from "../../components/plan/rollout";
import { sshArguments } from "../../components/remote/target";
import { renderSeed } from "../../components/render/netboot/seed";
import { shelfOf, wantedOf } from "./support/shelf";
import { materials } from "./support/world";

const boots = bootsOf(shelfOf());
const cordoned = { annotations: { "bramble/cordoned": "true" } };
const down = { ready: false, report: undefined, problem: "It does not answer." };
const back = (rest = {}) => ({
  bootId: "next",
  report: { ...shelfOf().nodes[0].report, seed: "new", ...rest },
});

/** The usual shelf, with those nodes changed, or gone if they are null. */
function shelfWith(changes, members = (each) => each) {
  const shelf = shelfOf();
  const nodes = shelf.nodes.filter(({ name }) => changes[name] !== null);
  return {
    ...shelf,
    nodes: nodes.map((node) => ({ ...node, ...changes[node.name] })),
    members: members(shelf.members),
  };
}

const order = (shelf, wanted = wantedOf()) =>
  wavesOf(shelf, boots, wanted)
    .map((wave) => wave.map(({ name }) => name).join("+"))
    .join(" ");

describe("a rollout's order", () => {
  it("has the servers first and singly, and then maxUnavailable agents at once", () => {
    assert.equal(order(shelfOf()), "s1 s2 s3 a1 a2 a3");
    assert.equal(order(shelfOf(), wantedOf({ maxUnavailable: 2 })), "s1 s2 s3 a1+a2 a3");
  });

  it("leaves out a node that has booted the new seed since, and an agent that is offline", () => {
    assert.equal(order(shelfWith({ s1: back(), a1: back(), a2: down })), "s2 s3 a3");
  });

  it("has a node that booted the new seed before, and one that has booted another since", () => {
    const changes = { s1: { report: back().report }, s2: back({ seed: "old" }), s3: back() };
    assert.equal(order(shelfWith(changes)), "s1 s2 a1 a2 a3");
  });

  it("goes by boots alone for a generation that the config does not describe", () => {
    const wanted = { ...wantedOf(), seeds: undefined };
    assert.equal(order(shelfWith({ s1: back({ seed: "old" }) }), wanted), "s2 s3 a1 a2 a3");
  });

  it("is what preview says", () => {
    const wanted = wantedOf({ version: "v1.35.0+k3s1" });
    const upgrade = "drain and reboot; upgrade v1.34.3+k3s1 -> v1.35.0+k3s1; loses its local volumes";
    const shelf = shelfWith({ s1: back(), s2: back(), a2: down, a3: null });
    assert.deepEqual(rolloutText(shelf, boots, wanted).split("\n  ").slice(1, -1), [
      `s3  server  ${upgrade}; joins etcd anew`,
      `a1  agent   ${upgrade}`,
      "a2  agent   offline; left as it is until it next boots",
      "Already rebooted: s1 and s2.",
    ]);
  });
});

describe("a rollout", () => {
  const firstMember = (change) => (members) => members.with(0, { ...members[0], ...change });
  for (const [what, shelf, reason] of [
    [
      "a server that the API still takes for Ready",
      shelfWith({ s1: { ...down, ready: true } }),
      /does not answer/,
    ],
    [
      "a server that has deleted its Node",
      shelfWith({ s1: null }, (all) => all.slice(1)),
      /2 of its 3 servers/,
    ],
    ["a server that is not Ready", shelfWith({ s1: { ...back(), ready: false } }), /s1 is not Ready/],
    ["a server's steps", shelfWith({ s1: back({ stepsDone: false }) }), /s1 has not finished/],
    ["a learner", shelfWith({ s1: back() }, firstMember({ voter: false })), /s1 is no working, voting/],
    ["a silent member", shelfWith({}, firstMember({ silent: true })), /s1 is no working, voting/],
    ["the list of members", shelfWith({}, () => undefined), /s1 is no working, voting/],
    ["a member that is no node", shelfWith({}, (all) => [...all, { name: "" }]), /that is no node/],
    ["an agent that it took down", shelfWith({ a1: { ...down, ...cordoned } }), /does not answer/],
    [
      "an agent that is not Ready yet",
      shelfWith({ a1: { ...back(), ...cordoned, ready: false } }),
      /a1 is not Ready/,
    ],
    ["a Ready agent that has no login", shelfWith({ a1: { ...down, ready: true } }), /does not answer/],
  ]) {
    it(`waits for ${what}`, () => assert.match(hindrancesOf(shelf, boots, wantedOf()).join(), reason));
  }

  it("does not wait for an offline agent, a broken one that is due, or a drain that was cut short", () => {
    const shelf = shelfWith({ a1: down, a2: { ready: false }, a3: cordoned, s1: cordoned });
    assert.deepEqual(hindrancesOf(shelf, boots, wantedOf()), []);
  });

  const generation = "g0123456789abcde";
  const one = (candidateDisk) => ({ netboot: { candidates: ["192.0.2.11"], candidateDisk } });
  for (const [running, next, message] of [
    [{}, { version: "v1.33.4+k3s1" }, /would be a downgrade/],
    [{}, { version: "v1.36.0+k3s1" }, /would skip a minor version/],
    [{}, { token: "AnotherTokenOfGoodLength" }, /^token: it is not the token that the cluster has/],
    [{}, { network: { podCidr: "10.50.0.0/16" } }, /cannot change it to 10.50.0.0\/16/],
    [{}, { netboot: { electionPort: 7000 } }, /^netboot.electionPort: the running servers have 6442/],
    [
      one({ label: "k3s" }),
      { netboot: { ...one({ label: "k3s" }).netboot, generation } },
      /cannot tell whether/,
    ],
    [one(), one({ label: "k3s" }), /has etcd's data in memory/],
    [one({ label: "old" }), one({ label: "k3s" }), /has etcd's data on LABEL=old/],
  ]) {
    it(`is refused with ${message}`, () => {
      assert.match(checkRollout(shelfOf(running), wantedOf(next)).map(textOf).join("\n"), message);
    });
  }

  it("lets one server keep its disk, and three move onto disks", () => {
    const disk = { label: "k3s" };
    assert.deepEqual(checkRollout(shelfOf(one(disk)), wantedOf(one(disk))), []);
    assert.deepEqual(checkRollout(shelfOf(), wantedOf({ netboot: { candidateDisk: disk } })), []);
  });

  it("makes no new seed", () => {
    const all = { ...materials, manifests: [], authorities: { "server-ca.crt": "" } };
    const [plain, rebooting] = [{}, { reboot: "now" }].map((config) =>
      renderSeed(wantedOf(config).spec, "agent", all, {}),
    );
    assert.deepEqual(rebooting, plain);
  });

  it("shares no connection between two files of host keys", () => {
    const socketOf = (knownHosts) =>
      sshArguments({ host: "192.0.2.11", knownHosts }).find((option) => option.startsWith("ControlPath"));
    assert.notEqual(socketOf("/tmp/1"), socketOf("/tmp/2"));
  });
});
