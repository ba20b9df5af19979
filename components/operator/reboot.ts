import { setTimeout } from "node:timers/promises";
import { Failure } from "../base/findings";
import { describe } from "../model/describe";
import { disconnect } from "../remote/connect";
import { Denied, Unreachable } from "../remote/diagnose";
import type { Target } from "../remote/target";
import { visit } from "../remote/visit";

const bootId = async (target: Target) => (await visit(target, "boot-id", {}, { seconds: 30 })).bootId;

/** A host that goes down or comes up drops connections and refuses logins, which is no fault yet. A denial by sudo is. */
function expected(error: unknown): Unreachable {
  if (error instanceof Unreachable && !(error instanceof Denied)) return error;
  throw error;
}

/** Asks until the host has another boot id than `before`, or the time is up. Resolves to the last answer. */
async function nextBootId(target: Target, seconds: number, before?: string): Promise<string | Unreachable> {
  for (const deadline = Date.now() + seconds * 1000; ; await setTimeout(1000)) {
    await disconnect(target);
    const last = await bootId(target).catch(expected);
    if ((typeof last === "string" && last !== before) || Date.now() >= deadline) return last;
  }
}

/** Resolves once a host whose connection was lost lets us in again. */
export async function awaitLogin(target: Target, seconds = 600): Promise<void> {
  const last = await nextBootId(target, seconds);
  if (last instanceof Unreachable) throw last;
}

/** Reboots a host of this stack, and resolves once it lets us in again. Quorum is the caller's concern. */
export async function reboot(target: Target, seconds = 600): Promise<void> {
  const before = await bootId(target);
  await visit(target, "reboot", {}).catch(expected);

  const last = await nextBootId(target, seconds, before);
  if (typeof last === "string" && last !== before) return;
  throw new Failure(
    last instanceof Unreachable
      ? `${describe(target)} did not come back within ${seconds} s of its reboot.\n${last.message}`
      : `${describe(target)} was told to reboot, and had not gone down after ${seconds} s.\n` +
          "See what holds it up with `systemctl list-jobs`, reboot it, and run `pulumi up` again.",
  );
}
