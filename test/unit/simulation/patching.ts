// A patch on a simulated host, and what must hold of it. The hosts with an odd number get a new kernel from each patch.
import * as node from "./node";

const patchIn = ({ PATCH, NODE_PATCH }) => `${PATCH} ${NODE_PATCH}`;

export async function patch(visit, { PHASE }) {
  const { world, host } = visit;
  const { settings } = host.active;
  if (host.sourcesAreDown) node.fail("Could not download the package upgrades.", node.again);
  if (PHASE === "install") {
    const registered = world.registryOf(host)?.nodes.get(host.mark.name);
    world.commit("patch", visit);
    world.deeds.at(-1).tookPods = registered !== undefined && !registered.unschedulable;
  }
  await node.waitFor(visit, 20, () => false);
  if (PHASE === "download") return {};
  if (host.packagesOf !== patchIn(settings)) host.hasNewKernel ||= host.name.slice(1) % 2 === 1;
  host.packagesOf = patchIn(settings);
  const isAsked = node.isDue("reboot", host, settings);
  return { reasonToReboot: host.hasNewKernel ? "its kernel has changed" : isAsked ? "it is asked for" : "" };
}

export async function afterPatch(visit, { REBOOTED }) {
  if (REBOOTED !== "true") await node.runSteps(visit);
  node.recordAnswer("patch", visit.host, visit.host.active.settings);
}

export function checkPatches({ world, config, run, struck }, must) {
  if (struck.length > 0) return;
  const patched = world.deeds.filter(({ kind }) => kind === "patch");
  for (const { name, tookPods } of patched) must("Patch", !tookPods, `${name} was patched without a drain`);
  if (!run.succeeded) return;
  for (const { name, host } of patched)
    must("Patch", host.on && !host.hasNewKernel, `${name} does not run its new kernel`);
  for (const [name, entry] of Object.entries(config.nodes)) {
    const host = world.hostAt(entry.host);
    const wanted = { PATCH: config.patch, NODE_PATCH: entry.patch, NODE_REBOOT: entry.reboot };
    const owes =
      host?.on &&
      host.ssh === "working" &&
      ["patch", "reboot"].find((each) => node.isDue(each, host, wanted));
    must("As declared", !owes, `the run succeeded, and ${name} still owes a ${owes}`);
  }
}
