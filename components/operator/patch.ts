// Upgrading a node's system packages. Its drain and the quorum are the caller's concern.
import { Failure } from "../base/findings";
import { progress } from "../base/progress";
import { runsPods } from "../config/roles";
import { describe } from "../model/describe";
import { patchingPatch } from "../model/labels";
import { Dropped, Unreachable } from "../remote/diagnose";
import type { Target } from "../remote/target";
import { type FactsOf, type SettingsOf, visit } from "../remote/visit";
import { LeftDrained } from "./drain";
import { tryAgainOnFailure } from "./patience";
import { awaitLogin, reboot } from "./reboot";
import { patchNode, workingServer } from "./servers";

const mostVisits = 10;

/**
 * An upgrade may restart sshd or the network, and a new kernel or bootloader may boot the host twice. The host goes on by
 * itself, and the next visit waits for it.
 */
async function despiteDrops<T>(target: Target, repeatable: () => Promise<T>): Promise<T> {
  for (let count = 1; ; count++) {
    try {
      return await repeatable();
    } catch (error) {
      if (!(error instanceof Dropped) || count === mostVisits) throw error;
      progress(`${target.name}: the connection was lost during the patch. Waiting for the host`);
      await awaitLogin(target);
    }
  }
}

const runPhase = (target: Target, settings: SettingsOf<"patch">): Promise<FactsOf<"patch">> =>
  despiteDrops(target, () => visit(target, "patch", settings));

/** This is the slow part that needs no drain, and the one that a broken package source stops. */
export async function downloadPatch(target: Target): Promise<void> {
  await runPhase(target, { PHASE: "download" });
}

function stopRoll(target: Target, error: unknown): never {
  if (!(error instanceof Failure)) throw error;
  throw new LeftDrained(
    [
      `${describe(target)} is not healthy after its patch. It takes no pods, and the nodes after it were not patched.`,
      error.message,
    ].join("\n"),
    [
      error instanceof Unreachable
        ? "If the host stays silent, its screen or serial console shows how far it boots."
        : `\`bramble logs ${target.name}\` says more.`,
      "Its package manager's history, such as /var/log/apt/history.log, lists what was upgraded.",
      "Mend the host or re-image it, or delete its entry. Then run `pulumi up` again, which goes on from there.",
    ].join("\n"),
  );
}

async function setPatching(target: Target, servers: Target[], patching: boolean): Promise<void> {
  if (!runsPods(target)) return;
  const { server } = await workingServer(servers);
  await tryAgainOnFailure(() => patchNode(server, target.name, patchingPatch(patching)));
}

/** Resolves once the node is healthy again. `beforeReboot` fails if the cluster cannot spare the node just then. */
export async function installPatch(
  target: Target,
  servers: Target[],
  beforeReboot: () => Promise<void>,
): Promise<void> {
  await setPatching(target, servers, true);
  const { reasonToReboot } = await runPhase(target, { PHASE: "install" }).catch((error: unknown) => {
    if (error instanceof Unreachable) stopRoll(target, error);
    throw error;
  });
  if (reasonToReboot) await beforeReboot();
  try {
    if (reasonToReboot) {
      progress(`${target.name}: rebooting, because ${reasonToReboot}`);
      await reboot(target);
      await despiteDrops(target, () => visit(target, "after-reboot", {}));
    }
    await despiteDrops(target, () => visit(target, "after-patch", { REBOOTED: reasonToReboot !== "" }));
  } catch (error) {
    stopRoll(target, error);
  }
  await setPatching(target, servers, false);
}
