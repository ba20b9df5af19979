// What has become of a VM. Nothing here starts or changes one.
import { isIPv4 } from "node:net";
import { Failure } from "../../base/findings";
import { script } from "../../base/scripts";
import type { Vm } from "../../config/keys/machines";
import type { Power, Sighting, VmMark } from "../../model/machines";
import { driverOf } from "./drivers";
import { canLogIn, keyComment } from "./keys";

const scriptSeconds = 60;

/** Runs scripts/machines/<name>.sh in a VM. The driver's way in needs no key of ours, and no address. */
export const runInVm = (
  vm: Vm,
  name: string,
  args: string[] = [],
  seconds = scriptSeconds,
): Promise<string> =>
  driverOf(vm).run(vm.name, ["bash", "-c", script(`machines/${name}.sh`), name, ...args], seconds);

function markIn(text = ""): VmMark | undefined {
  try {
    return JSON.parse(text) as VmMark;
  } catch {
    return undefined;
  }
}

async function lookInside(vm: Vm): Promise<Sighting> {
  const lines = (await runInVm(vm, "look")).split(/\r?\n/);
  const all = (key: string) =>
    lines.filter((line) => line.startsWith(`${key}=`)).map((line) => line.slice(key.length + 1).trim());
  const [[booted], [leased = ""], [hostKey]] = [all("booted"), all("leased"), all("hostKey")];
  if (all("end").length === 0) throw new Failure("Its answer was cut short.");
  // Only the first boot is waited for. A later one may last until etcd has a quorum, and so until other VMs run.
  const authorizedKeys = all("authorizedKey");
  const wasLetIn = authorizedKeys.some((key) => key.endsWith(` ${keyComment}`));
  if (booted !== "true" && !wasLetIn) return { state: "booting" };

  const mark = markIn(all("mark")[0]);
  if (mark?.owner !== vm.owner || mark.name !== vm.name) return { state: "foreign" };
  if (!isIPv4(leased) || !hostKey) throw new Failure("It has no IPv4 address, or no Ed25519 host key.");
  const inside = { mark, leased, hostKey, addresses: all("address"), authorizedKeys };
  return { state: "ours", inside, canLogIn: canLogIn(vm, inside) };
}

/** Only a list that the driver gave shows that a VM is absent, so this throws if there is none. */
export async function look(vm: Vm, listed?: Map<string, Power>): Promise<Sighting> {
  const power = (listed ?? (await driverOf(vm).list())).get(vm.name) ?? "absent";
  // A driver may start a VM in order to run a command in it.
  if (power !== "running") return { state: power };
  try {
    return await lookInside(vm);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { state: "silent", problem: error.problem };
  }
}
