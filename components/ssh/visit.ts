import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { formatSettings, splitSetting } from "../bundle/settings";
import type { Settings } from "../bundle/types";
import { Failure } from "../findings";
import { library, script } from "../scripts";
import { diagnoseSsh, diagnoseSudo, Unreachable } from "./diagnose";
import { describe, sshArguments, type Target } from "./target";

/** What a script reported with `fact`: every value of each name. */
export type Facts = Record<string, string[] | undefined>;

export interface VisitOptions {
  settings?: Settings;
  /** What the script finds on its standard input. */
  input?: string | Readable;
  /** Takes the runner's progress. All else that a script prints is shown only if it fails. */
  onStep?: (line: string) => void;
  /** The scripts have deadlines of their own; this one is for a host that hangs. */
  seconds?: number;
}

/**
 * Runs scripts/remote/<name>.sh as root on a host. The scripts, the sudo password and every value travel
 * on standard input, so that none is ever a process's argument or is read by the user's login shell.
 */
export async function visit(target: Target, name: string, options: VisitOptions = {}): Promise<Facts> {
  const { settings, input = "", onStep, seconds = 3 * 3600 } = options;
  const ssh = spawn("ssh", [...sshArguments(target), "bash -s"], { timeout: seconds * 1000 });
  const exited = once(ssh, "exit");

  // A script that fails leaves its input unread; its status and output tell the story.
  ssh.stdin.on("error", () => {});
  ssh.stdin.write(`${script("remote/become.sh")}${target.sudoPassword ?? ""}\n`);
  ssh.stdin.write(`${library(target.distribution)}\n${script(`remote/${name}.sh`)}\nserve\n`);
  ssh.stdin.write(`${formatSettings({ OWNER: target.owner, NODE_NAME: target.name, ...settings })}\n`);
  (typeof input === "string" ? Readable.from([input]) : input).pipe(ssh.stdin);

  let stderr = "";
  ssh.stderr.setEncoding("utf8").on("data", (text: string) => (stderr += text));
  const facts: Facts = {};
  const lines: string[] = [];
  let begun = false;
  const output = createInterface(ssh.stdout).on("line", (line) => {
    if (!begun) {
      // Anything before this is the login shell's own chatter.
      begun = line === "::begin";
    } else if (line.startsWith("::fact ")) {
      const [key, value] = splitSetting(line.slice("::fact ".length));
      (facts[key] ??= []).push(value);
    } else if (/^step \S+$/.test(line)) {
      onStep?.(line);
    } else {
      lines.push(line);
    }
  });
  const closed = once(output, "close");

  // Not the child's "close": a jump host's client, or the shared connection, keeps the pipes open.
  const [status] = await exited;
  if (status !== 255 && !ssh.killed) await closed;
  await new Promise(setImmediate);
  ssh.stdout.destroy();
  ssh.stderr.destroy();

  if (facts.denied?.[0]) throw diagnoseSudo(target, facts.denied[0]);
  if (ssh.killed) {
    throw new Unreachable(
      target,
      `did not finish "${name}" in ${seconds} s.`,
      "Check the host, and try again.",
      true,
    );
  }
  if (status === 255) throw diagnoseSsh(target, stderr);
  if (!begun) {
    const cause = `could not run bash as root: ${stderr.trim() || "the login ended at once."}`;
    throw new Unreachable(target, cause, "Check that `ssh HOST sudo bash --version` works.", false);
  }
  if (status !== 0) {
    throw new Failure([`On ${describe(target)}:`, ...lines].join("\n"));
  }
  return facts;
}
