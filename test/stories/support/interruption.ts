import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import * as lab from "../../lab/client";
import { useHosts } from "./hosts";
import { agent, server, Stack, version } from "./stack";
import { whileWriting } from "./writer";

const draw = (seed, purpose, count) =>
  createHash("sha256").update(`${seed} ${purpose}`).digest().readUInt32BE() % count;

/** Lines that mark progress: a resource begins or ends, or a node says what it is doing. */
const milestone = /command:local:Command .*(\(0s\) $|created|updated|[);] [abc]: )/;

const startUp = (stack) =>
  spawn(lab.cli, ["run", ...stack.command("up", "--yes", "--skip-preview")], {
    cwd: lab.checkout,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });

/** Runs `pulumi up`, and kills it once it prints a line that fits. */
export async function killAt(stack, pattern) {
  const pulumi = startUp(stack);
  const ended = once(pulumi, "exit");
  const lines = [];
  for await (const line of createInterface(pulumi.stdout)) {
    lines.push(line);
    if (pattern.test(line)) break;
  }
  assert.match(lines.at(-1), pattern, lines.join("\n"));
  killTree(pulumi.pid);
  await ended;
  await lab.run(["pulumi", "cancel", "--yes", "--stack", stack.name]);
}

/** Runs `pulumi up`, and at a point that the seed picks, kills it or cuts a host's power. Returns what it did. */
async function interrupt(stack, hosts, seed, milestones) {
  const victim = [...hosts, ...hosts.map(() => "pulumi")][draw(seed, "victim", hosts.length * 2)];
  let left = draw(seed, "point", milestones);
  const pulumi = startUp(stack);
  const ended = once(pulumi, "exit");
  let point;
  for await (const line of createInterface(pulumi.stdout)) {
    if (milestone.test(line) && left-- === 0) {
      point = line.replace(/.*cluster-/, "");
      break;
    }
  }
  assert.ok(point, `the run ended ${left + 1} milestones before its interruption`);
  pulumi.stdout.resume();

  if (victim === "pulumi") {
    killTree(pulumi.pid);
    await ended;
    await lab.run(["pulumi", "cancel", "--yes", "--stack", stack.name]);
  } else {
    await lab.off(victim);
    await lab.on(victim);
    await ended;
  }
  return `${victim === "pulumi" ? "killed pulumi" : `cut host ${hosts.indexOf(victim) + 1}`} at ${point}`;
}

/** Pulumi gives its plugins process groups of their own. */
function killTree(pid) {
  process.kill(pid, "SIGSTOP");
  const children = spawnSync("pgrep", ["--parent", `${pid}`], { encoding: "utf8" }).stdout.split("\n");
  for (const child of children.filter(Boolean)) {
    try {
      killTree(Number(child));
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
  process.kill(pid, "SIGKILL");
}

/** Two servers and an agent: the build is interrupted by `seed`, and then the upgrade by the next seed. */
export function describeInterruptions(seed) {
  describe(`interruptions ${seed} and ${seed + 1}`, function () {
    this.bail(true);
    const hosts = useHosts(3);
    const [a, b, c] = hosts;
    let stack;

    async function assertConverged(wanted) {
      await stack.connect();
      assert.deepEqual(await stack.nodesThatAre("Ready"), ["a", "b", "c"]);
      assert.deepEqual(await stack.nodesThatAre("EtcdIsVoter"), ["a", "b"]);
      for (const { spec, status } of (await stack.get("nodes")).items) {
        assert.deepEqual([status.nodeInfo.kubeletVersion, spec.unschedulable], [wanted, undefined]);
      }
    }

    before(async () => {
      const nodes = { a: server(a), b: server(b), c: agent(c) };
      stack = await Stack.create({ version: "v1.33.4+k3s1", nodes, bootstrapHttp: false });
    });
    after(() => stack.discard());

    it("a build converges", async function () {
      this.test.title += `: ${await interrupt(stack, hosts, seed, 30)}`;
      await stack.up();
      await assertConverged(stack.config.version);
    });

    it("an upgrade converges", async function () {
      await whileWriting(stack, [a, b].map(lab.address), async () => {
        stack.config.version = version;
        this.test.title += `: ${await interrupt(stack, hosts, seed + 1, 18)}`;
        await stack.up();
      });
      await assertConverged(version);
    });
  });
}
