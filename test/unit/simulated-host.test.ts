import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { library, script } from "../../components/base/scripts";
import { formatSettings } from "../../components/model/settings";
import { readFacts } from "../../components/model/facts";
import { visits } from "../../components/remote/visits";
import { cases } from "./simulation/cases";
import { Clock } from "./simulation/clock";
import { ScriptFailed } from "./simulation/node";
import { scripts } from "./simulation/scripts";
import { asFacts } from "./simulation/ssh";
import { homeAddress, World } from "./simulation/world";
import { factsIn } from "./support/facts";
import { useFolders } from "./support/files";

const mockSystem = fs.readFileSync(path.join(__dirname, "simulation/mock-system.sh"), "utf8");

const membersOf = ({ others = [] }) =>
  [true, ...others].map((works, index) => ({
    name: `n${index + 1}`,
    address: homeAddress(`n${index + 1}`),
    works,
  }));

async function onSimulatedHost(given, name, settings) {
  const world = new World(new Clock());
  const [host] = world.hosts;
  const etcd = { members: membersOf(given), nodes: new Map() };
  for (const member of given.data === "etcd" ? etcd.members : [])
    Object.assign(world.host(member.name), { data: "etcd", etcd, member, running: member.works });
  const bundle = (all) => all && { digest: all.digest, settings: all, runtimeSettings: all, facts: {} };
  const [owner, markedAs] = given.mark ?? [];
  Object.assign(host, {
    mark: owner && { owner, name: markedAs },
    staged: bundle(given.staged),
    active: bundle(given.active),
    data: given.data ?? "none",
    running: given.running === true,
    decommissioned: given.decommissioned === true,
    pinnedAddress: host.address,
  });

  const outcome = {};
  try {
    outcome.facts = asFacts(name, await scripts[name]({ world, host }, settings));
  } catch (error) {
    if (!(error instanceof ScriptFailed)) throw error;
    outcome.failure = error.message;
  }
  const { running, decommissioned, data, mark } = host;
  return {
    ...outcome,
    after: { running, decommissioned, data, marked: Boolean(mark), members: etcd.members.length },
  };
}

const [state, dataFolder] = ["var/lib/bramble", "var/lib/rancher/k3s"];
const log = `${dataFolder}/server/db/etcd/member/wal/0.wal`;

function filesOf(given, root) {
  const [OWNER, NODE_NAME] = given.mark ?? [];
  const bundle = (folder, { digest, LAST_RESTORE, ...settings }) => ({
    [`${state}/${folder}/settings`]: formatSettings({
      ...settings,
      NODE_NAME,
      DATA_DIR: `${root}/${dataFolder}`,
    }),
    [`${state}/${folder}/owner`]: formatSettings({ OWNER }),
    [`${state}/${folder}/orders`]: formatSettings({ LAST_RESTORE }),
    [`${state}/${folder}/digest`]: digest,
    [`${state}/${folder}/files`]: "",
  });
  return {
    members: membersOf(given)
      .map(({ address, works }) => `${address} ${works}\n`)
      .join(""),
    [`${state}/address`]: `NODE_IP=${homeAddress("n1")}\n`,
    ...(OWNER && { [`${state}/mark`]: formatSettings({ OWNER, NODE_NAME }) }),
    ...(given.staged && bundle("staged", given.staged)),
    ...(given.active && bundle("active", given.active)),
    ...(given.data === "etcd" && { [log]: "" }),
    ...(given.data === "agent" && { [`${dataFolder}/agent/kubelet.kubeconfig`]: "" }),
    ...(given.running && { running: "" }),
    ...(given.decommissioned && { [`${state}/released`]: "" }),
  };
}

/** Runs the script with every system path moved into the folder `root`. */
function withRealScript(root, given, name, settings) {
  const at = (file) => path.join(root, file);
  for (const [file, text] of Object.entries(filesOf(given, root))) {
    fs.mkdirSync(path.dirname(at(file)), { recursive: true });
    fs.writeFileSync(at(file), text);
  }
  const program = [library(["k3s", "family"]), mockSystem, script(`remote/${name}.sh`), "serve"].join("\n");
  fs.writeFileSync(
    at("program"),
    program.replace(/(?<![\w}])\/(var|etc|run|opt|usr\/local)\//g, `${root}$&`),
  );
  // Only a survey is sent the node's settings. Every other script reads them from a bundle.
  const declared = {
    SSH_ADDRESS: "",
    ROLE: "server",
    DECLARED_HOST: homeAddress("n1"),
    DATA_DIR: at(dataFolder),
  };
  const input = `${formatSettings(settings)}\n${name.endsWith("survey") ? formatSettings(declared) : ""}`;
  const { status, stdout } = spawnSync("bash", ["program"], { cwd: root, input, encoding: "utf8" });

  const facts = factsIn(stdout);
  const has = (file) => fs.existsSync(at(file));
  const after = {
    running: has("running"),
    decommissioned: has(`${state}/released`),
    data: has(log) ? "etcd" : "none",
    marked: has(`${state}/mark`),
    members: fs.readFileSync(at("members"), "utf8").match(/\n/g).length,
  };
  return status === 0 ? { facts, after } : { failure: stdout, after };
}

function assertOutcome(visit, outcome, { fails, facts = {}, after = {} }) {
  if (fails) assert.match(outcome.failure ?? "It succeeded.", fails);
  else assert.equal(outcome.failure, undefined);
  // This throws if a fact is missing.
  if (!fails) readFacts(visits[visit].facts, outcome.facts);
  for (const name of Object.keys(facts))
    assert.deepEqual(outcome.facts[name], asFacts(visit, facts)[name], name);
  for (const name of Object.keys(after)) assert.equal(outcome.after[name], after[name], name);
}

describe("the simulated host and the real scripts", () => {
  const folderOf = useFolders();

  for (const [title, [given, [name, more], then]] of Object.entries(cases)) {
    it(`agree on ${title}`, async () => {
      const settings = { OWNER: "ours", NODE_NAME: "n1", ...more };
      assertOutcome(name, await onSimulatedHost(given, name, settings), then);
      assertOutcome(name, withRealScript(folderOf({}), given, name, settings), then);
    });
  }
});
