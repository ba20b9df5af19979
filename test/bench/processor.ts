// The processor time that Bramble takes on a server and on an agent, beside what its first release took.
import fs from "node:fs";
import * as lab from "../lab/client";
import { cloneAt } from "../stories/support/clone";
import { hostNames } from "../stories/support/hosts";
import { agent, server } from "../stories/support/stack";
import { alternate, hangUp, measure, onBlankHosts, say, withStack } from "./tools";

export const firstRelease = "1be6bc9";
const hosts = hostNames(2);

const read = (file) => fs.readFileSync(file, "utf8");

/** What a cgroup and those beneath it have used, in seconds. */
function usedBy(group) {
  if (fs.existsSync(`${group}/cpuacct.usage`)) return read(`${group}/cpuacct.usage`) / 1e9;
  if (fs.existsSync(`${group}/cpu.stat`))
    return read(`${group}/cpu.stat`).match(/^usage_usec (\d+)/m)[1] / 1e6;
  // Under cgroup v1, a container's systemd keeps no account of a service. So this adds up its processes' ticks.
  const pids = read(`${group}/cgroup.procs`).match(/\d+/g) ?? [];
  const ticks = pids.flatMap((pid) => read(`/proc/${pid}/stat`).split(") ")[1].split(" ").slice(11, 15));
  return ticks.reduce((sum, count) => sum + count / 100, 0);
}

/** The topmost cgroups of that name. */
const groupsNamed = (pattern, group) =>
  fs
    .readdirSync(group, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .flatMap(({ name }) =>
      pattern.test(name) ? [`${group}/${name}`] : groupsNamed(pattern, `${group}/${name}`),
    );

/** All that the hosts have used but for k3s and its pods, in seconds a host. */
function usedBesideCluster() {
  const each = hosts.map((host) => {
    const groups = lab.cgroupsOf(host);
    const [times, services] = ["/cpuacct/", "/systemd/"].map(
      (tree) => groups.find((path) => path.includes(tree)) ?? groups[0],
    );
    const cluster = [...groupsNamed(/^kubepods/, times), ...groupsNamed(/^k3s(-agent)?\.service$/, services)];
    return cluster.reduce((rest, group) => rest - usedBy(group), usedBy(times));
  });
  return each.reduce((sum, seconds) => sum + seconds) / hosts.length;
}

async function usedDuring(stack, args) {
  await hangUp(hosts);
  const before = usedBesideCluster();
  await measure(stack, args);
  return usedBesideCluster() - before;
}

const measureVersion = (project, key, record) => () =>
  onBlankHosts(hosts, () => {
    const nodes = { one: server(hosts[0]), two: agent(hosts[1]) };
    const config = { nodes, bootstrapHttp: false, serverConfig: { disable: ["traefik", "coredns"] } };
    return withStack(config, { project }, async (stack) => {
      say(`Processor time of ${key === "now" ? "this version" : firstRelease}`);
      record({ [`${key}BuildCpu`]: await usedDuring(stack, ["up", "--yes"]) });
      record({ [`${key}SurveyCpu`]: await usedDuring(stack, ["preview", "--expect-no-changes"]) });
      record({ [`${key}NoOpCpu`]: await usedDuring(stack, ["up", "--yes", "--expect-no-changes"]) });
    });
  });

export async function processorRounds(rounds, record) {
  const clone = cloneAt(firstRelease);
  try {
    const versions = [
      measureVersion(clone.folder, "first", record),
      measureVersion(lab.checkout, "now", record),
    ];
    for (let round = 0; round < rounds; round++) await alternate(round, ...versions);
  } finally {
    clone.remove();
  }
}
