// What the driver and this machine say of a stack's VMs. This changes nothing.
import { networkInterfaces, totalmem } from "node:os";
import { isDeepStrictEqual } from "node:util";
import type { Finding } from "../base/findings";
import type { MachinesSpec } from "../config/keys/machines";
import type { Spec } from "../config/schema";
import { sizeOf } from "../plan/machines/config";
import { checkVms, type SeenVm } from "../plan/machines/vms";
import { driverOf } from "../remote/machines/drivers";
import { look } from "../remote/machines/look";
import { requireSameComputer } from "./vms";

export async function surveyVms(
  spec: Spec,
  machines: MachinesSpec,
  declared: SeenVm[],
): Promise<{ vms: SeenVm[]; findings: Finding[] }> {
  const driver = driverOf(machines);
  const listed = await driver.list();
  requireSameComputer(
    declared.map(({ node, vm }) => ({ name: node.name, vm })),
    listed,
    "up",
  );
  const vms = await Promise.all(
    declared.map(async ({ node, vm }): Promise<SeenVm> => {
      const seen = await look(vm, listed);
      const differs =
        seen.state === "ours" && !isDeepStrictEqual(seen.inside.mark.size, sizeOf(machines, node));
      return { node, vm, seen, size: differs ? await driver.sizeOf(vm.name) : undefined };
    }),
  );
  const laptop = {
    memory: totalmem() / 2 ** 20,
    addresses: Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address)),
    networks: machines.network && (await driver.networks()),
  };
  return { vms, findings: checkVms(spec, machines, vms, laptop, driver) };
}
