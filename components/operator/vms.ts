// The operations on a VM. Each may be killed at any point, and run again.
import { hostname } from "node:os";
import { Failure } from "../base/findings";
import { progress } from "../base/progress";
import type { Vm } from "../config/keys/machines";
import { hostOf, isReady, type Power, type Sighting } from "../model/machines";
import { lastResorts, obstacle } from "../plan/machines/vms";
import { driverOf } from "../remote/machines/drivers";
import { forgetKeys, keepKeys } from "../remote/machines/keys";
import { look, runInVm } from "../remote/machines/look";
import type { Target } from "../remote/target";
import { isGivenUp, refuseUnlessGivenUp } from "./give-up";
import type { Jobs } from "./jobs";

/** Only a VM that runs can say whose it is. One that turns out to be somebody else's is stopped again. */
async function wake(vm: Vm, before: Sighting, seconds: number): Promise<Sighting> {
  const driver = driverOf(vm);
  let seen = before;
  if (before.state === "stopped") {
    progress(`starting ${vm.name}`);
    await driver.start(vm.name, seconds).catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      throw new Failure(error.message, lastResorts(vm.name, driver.commands));
    });
    seen = await look(vm);
  }
  if (seen.state === "booting") {
    progress(`waiting for cloud-init on ${vm.name}`);
    await runInVm(vm, "await-boot", [`${seconds}`], seconds + 60);
    seen = await look(vm);
  }
  if (seen.state === "foreign" && before.state === "stopped") await driver.stop(vm.name);
  return seen;
}

function notUsable(vm: Vm, seen: Sighting): Failure {
  const driver = driverOf(vm);
  const fault =
    seen.state === "ours"
      ? `did not take its key, or its address ${hostOf(seen.inside)}`
      : "did not finish its boot";
  const { cause, remedy } = obstacle(vm, seen, driver) ?? {
    cause: `The VM ${vm.name} ${fault}.`,
    remedy:
      "Run the command again. If it says the same, see /var/log/cloud-init-output.log in the VM,\n" +
      `or give up the VM and all that is on it: \`${driver.commands.purge(vm.name)}\`.`,
  };
  return new Failure(cause, remedy);
}

/** Leaves the VM running and ready for a login, whatever state it was in. */
export async function startVm({ vm, launch, mayPurge, seconds }: Jobs["start-vm"]): Promise<void> {
  const driver = driverOf(vm);
  let seen = await look(vm);
  if (seen.state === "deleted") {
    if (!mayPurge)
      throw new Failure(`The VM ${vm.name} was deleted during this run.`, "Run `pulumi up` again.");
    progress(`purging ${vm.name}, which was deleted`);
    await driver.purge(vm.name);
  }
  if (seen.state === "deleted" || seen.state === "absent") {
    progress(`launching ${vm.name}`);
    await driver.launch(launch, seconds);
    seen = await look(vm);
  }
  seen = await wake(vm, seen, seconds);
  if (seen.state !== "ours") throw notUsable(vm, seen);

  const { hostKey, mark } = seen.inside;
  await runInVm(vm, "let-in", [keepKeys(vm, hostKey), ...(mark.fixed ? [mark.fixed.address] : [])]);
  const after = await look(vm);
  if (!isReady(after)) throw notUsable(vm, after);
}

/**
 * Before a node is retired. Its VM will have to run in order to be purged, and the node would then come back into the
 * cluster unless it has been uninstalled.
 */
export async function startToRetire(target: Target): Promise<void> {
  const { vm, stepSeconds = 1800 } = target;
  if (!vm || isGivenUp(target)) return;
  const seen = await look(vm);
  if (seen.state === "stopped") await wake(vm, seen, stepSeconds);
}

/** A VM that is started only to be purged has no image to fetch and no first boot. */
const wakeToPurgeSeconds = 300;

/** Runs from what an earlier run saved, when the VM's entry has been deleted, or at a destroy. */
export async function destroyVm({ node, vm, seconds }: Jobs["vm-destroy"]): Promise<void> {
  if (isGivenUp({ name: node })) return progress(`warning: the VM ${vm.name} is left as it is.`);
  const driver = driverOf(vm);
  try {
    const seen = await wake(vm, await look(vm), Math.min(seconds, wakeToPurgeSeconds));
    if (seen.state === "foreign") {
      progress(`warning: the VM ${vm.name} is left as it is, because this stack did not launch it.`);
    } else if (seen.state === "ours" || seen.state === "deleted") {
      progress(`purging ${vm.name}, with all that is on it`);
      await driver.purge(vm.name);
    } else if (seen.state !== "absent") {
      throw notUsable(vm, seen);
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(
      `The VM of ${node} was not purged. ${error.message}`,
      `To leave ${vm.name} as it is, run the command again with BRAMBLE_GIVE_UP=${node} before it.`,
    );
  }
  forgetKeys(vm);
}

/** Several computers may share a stack's state. On one that has none of its VMs, they are out of sight and not gone. */
export function requireSameComputer(
  nodes: { name: string; vm: Vm }[],
  listed: Map<string, Power>,
  command: "up" | "destroy",
): void {
  const computer = nodes[0]?.vm.computer ?? hostname();
  if (computer === hostname() || nodes.some(({ vm }) => listed.has(vm.name))) return;
  refuseUnlessGivenUp(
    nodes.map((target) => ({ target })),
    `This stack's VMs were launched on ${computer}, and ${hostname()} has none of them. Run the command there.`,
    command,
  );
}

/** Before a destroy. Only the driver that has a VM can purge it, so that driver must answer. */
export async function checkDriver(declared: Target[]): Promise<void> {
  const nodes = declared.flatMap(({ name, vm }) => (vm && !isGivenUp({ name }) ? { name, vm } : []));
  if (!nodes[0]) return;
  const listed = await driverOf(nodes[0].vm)
    .list()
    .catch((error: unknown) => {
      if (!(error instanceof Failure)) throw error;
      const doubts = nodes.map((target, index) => ({
        target,
        problem: index === 0 ? error.problem : undefined,
      }));
      refuseUnlessGivenUp(
        doubts,
        "Nothing was destroyed, because the stack's VMs cannot be purged.",
        "destroy",
      );
    });
  if (listed) requireSameComputer(nodes, listed, "destroy");
}
