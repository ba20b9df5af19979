// When a VM does not let us in at its recorded address, its driver can tell why.
import { Failure } from "../../base/findings";
import type { Vm } from "../../config/keys/machines";
import { hostOf } from "../../model/machines";
import { Off, Unreachable } from "../diagnose";
import type { Target } from "../target";
import { look } from "./look";

/** The VM's present address, or the recorded one if that cannot be told. Throws if no address would help. */
export async function findAgain(target: Target, vm: Vm): Promise<string> {
  const seen = await look(vm).catch((error: unknown) => {
    if (!(error instanceof Failure)) throw error;
    const { cause, remedy = "" } = error.problem;
    throw new Unreachable(
      target,
      `does not answer over SSH, and its VM could not be looked up. ${cause}`,
      remedy,
      true,
    );
  });
  switch (seen.state) {
    case "stopped":
      throw new Off(target, `is the VM ${vm.name}, which does not run.`, "`pulumi up` starts it.", true);
    case "absent":
    case "deleted":
    case "foreign":
      throw new Off(
        target,
        `was the VM ${vm.name}, which has been deleted.`,
        "`pulumi up` launches a new one.",
        true,
      );
    case "ours":
      if (seen.canLogIn) return hostOf(seen.inside);
      throw new Unreachable(
        target,
        `is the VM ${vm.name}, whose keys this machine lacks.`,
        "`pulumi up` renews them.",
        false,
      );
    default:
      return target.host;
  }
}
