import { once } from "node:events";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { progress } from "../base/progress";
import { library, script } from "../base/scripts";
import type { Settings } from "../model/bundle";
import { addFact, type Facts } from "../model/facts";
import { formatSettings } from "../model/settings";
import { scriptFoldersOf } from "../software/script-folders";
import { close, connect, pipesRead } from "./connect";
import {
  diagnoseDenial,
  diagnoseDrop,
  diagnoseFailure,
  diagnoseHang,
  diagnoseShell,
  diagnoseSsh,
} from "./diagnose";
import type { Target } from "./target";
import { startWatchdog } from "./watchdog";

export interface ScriptOptions {
  /** What the script finds on its standard input. */
  input?: string | Readable;
  /** How long the host may make no progress. By default, a little longer than a step may take. */
  seconds?: number;
}

/** For a target that an earlier release saved. */
const usualStepSeconds = 1800;

/** The scripts have deadlines of their own, which say more, and so get this long to go off first. */
const graceSeconds = 30;

/**
 * Runs scripts/remote/<name>.sh as root on a host. The scripts, the sudo password and every value travel
 * on standard input, so that none is ever a process's argument or is read by the user's login shell.
 * What the script says with `doing`, `await` and `note` is shown at once, and all else only if it fails.
 */
export async function runScript(
  target: Target,
  name: string,
  settings: Settings,
  options: ScriptOptions = {},
): Promise<Facts> {
  const { stepSeconds = usualStepSeconds } = target;
  const { input = "", seconds = stepSeconds + graceSeconds } = options;
  const session = await connect(target, seconds);
  const { ssh, exited, said } = session;

  ssh.stdin.write(`${script("remote/become.sh")}${target.sudoPassword ?? ""}\n`);
  const program = `${library(scriptFoldersOf(target.distribution))}\n${script(`remote/${name}.sh`)}`;
  // bash reads its standard input a byte at a time, and a sourced file at once.
  ssh.stdin.write(`source <(command -p head -c ${Buffer.byteLength(program)}) && serve\n${program}`);
  const common = { OWNER: target.owner, NODE_NAME: target.name, STEP_SECONDS: stepSeconds };
  ssh.stdin.write(`${formatSettings({ ...common, ...settings })}\n`);

  const tell = (text: string) => progress(`${target.name}: ${text}`);
  let activity = `"${name}"`;
  /** The activity in words, if the host has put it in any. */
  let doing: string | undefined;
  const watchdog = startWatchdog(
    seconds,
    (minutes) => tell(`after ${minutes} min, still ${doing ?? `busy with ${activity}`}`),
    () => ssh.kill(),
  );
  const source = typeof input === "string" ? Readable.from([input]) : input;
  source.on("data", watchdog.feed).pipe(ssh.stdin);

  const facts: Facts = {};
  const lines: string[] = [];
  let begun = false;
  const output = createInterface(ssh.stdout).on("line", (line) => {
    if (!begun) {
      // Anything before this is the login shell's own chatter.
      begun = line === "::begin";
    } else if (line.startsWith("::fact ")) {
      addFact(facts, line.slice("::fact ".length));
    } else if (line.startsWith("::note ")) {
      tell(line.slice("::note ".length));
    } else if (line.startsWith("::doing ")) {
      doing = line.slice("::doing ".length);
      tell(doing);
    } else if (line.startsWith("::waiting ")) {
      // Another reason for the same wait is not progress.
      doing = line.slice("::waiting ".length);
      tell(doing);
      return;
    } else if (/^step \S+$/.test(line)) {
      activity = line;
      doing = undefined;
    } else {
      // A script that only repeats a complaint is not getting further.
      lines.push(line);
      return;
    }
    watchdog.feed();
  });
  const closed = ssh.stdout.readableEnded ? undefined : once(output, "close");

  const status = await exited;
  source.off("data", watchdog.feed);
  if (status !== 255 && !ssh.killed) await closed;
  await pipesRead();
  close(session);
  output.close();
  watchdog.stop();

  if (facts.denied?.[0]) throw diagnoseDenial(target, facts.denied[0]);
  if (ssh.killed) throw diagnoseHang(target, activity, seconds, options.seconds === undefined);
  if (status === 255)
    throw begun ? diagnoseDrop(target, activity, said.stderr) : diagnoseSsh(target, said.stderr);
  if (!begun) throw diagnoseShell(target, status, said.stdout + said.stderr);
  if (status !== 0) throw diagnoseFailure(target, status, lines);
  return facts;
}
