import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { Failure } from "../base/findings";
import { findAgain } from "./machines/find-again";
import { controlSocket, type Dialling, sshArguments, type Target } from "./target";

/** A jump host's client inherits no BatchMode. This makes its questions fail, where they would hang. */
export const noPrompts = { SSH_ASKPASS_REQUIRE: "force", SSH_ASKPASS: "false" };

/** How long a shared connection gets to show that its host is still there. */
const sharedSeconds = 3;

/** How long a host gets for its second try, when it took the connection and was too slow to log us in. */
const slowLoginSeconds = 30;

/** What the client says when sshd is there, but is starved or too busy. */
const slowLogin = /during banner exchange|kex_exchange_identification|^Connection to \S+ port \d+ timed out/m;

export interface Session {
  ssh: ChildProcessWithoutNullStreams;
  /** Resolves to the client's exit status. */
  exited: Promise<number | null>;
  /** What the client and the login shell have printed, apart from the script's output. */
  said: { stdout: string; stderr: string };
}

/** Later visits log in afresh. Those under way keep their connection. */
export async function disconnect(target: Target): Promise<void> {
  await once(spawn("ssh", ["-O", "stop", ...sshArguments(target)], { stdio: "ignore" }), "exit");
}

/** Node can hear of an exit before it polls that client's pipes. A poll lies between these two turns. */
export async function pipesRead(): Promise<void> {
  await new Promise(setImmediate);
  await new Promise(setImmediate);
}

/** Resolves once bash answers, the client has given up, or the client was killed after `seconds`. */
async function open(target: Target, seconds: number, dialling?: Dialling): Promise<Session> {
  const ssh = spawn("ssh", [...sshArguments(target, dialling), "bash -s"], {
    env: { ...process.env, ...noPrompts },
  });
  // Not the child's "close": a jump host's client, or the shared connection, keeps the pipes open.
  const exited = once(ssh, "exit").then(
    ([status]) => status as number | null,
    (error: Error) => {
      throw new Failure(`Cannot run ssh: ${error.message}.`, "Install the OpenSSH client on this machine.");
    },
  );
  const said = { stdout: "", stderr: "" };
  ssh.stderr.setEncoding("utf8").on("data", (text: string) => (said.stderr += text));
  // A script that fails leaves its input unread; its status and output tell the story.
  ssh.stdin.on("error", () => {});
  ssh.stdin.write("echo ::hello\n");

  const greeted = new Promise<void>((resolve) => {
    ssh.stdout.setEncoding("utf8").on("data", function listen(text: string) {
      said.stdout += text;
      if (!said.stdout.includes("::hello\n")) return;
      said.stdout = "";
      ssh.stdout.off("data", listen);
      resolve();
    });
  });
  const timer = setTimeout(() => ssh.kill(), seconds * 1000);
  await Promise.race([greeted, exited.then(pipesRead)]).finally(() => clearTimeout(timer));
  return { ssh, exited, said };
}

export function close({ ssh }: Session): void {
  for (const stream of [ssh.stdin, ssh.stdout, ssh.stderr]) stream.destroy();
}

/**
 * Resolves once bash answers on the host, or the client has given up, which takes at most `seconds` for each try.
 * A shared connection outlives a host that lost its power, so a silent one is dropped, before anything has been
 * asked of the host.
 */
async function logIn(target: Target, seconds: number): Promise<Session> {
  if (existsSync(controlSocket(target))) {
    const shared = await open(target, sharedSeconds, { shared: true });
    if (!shared.ssh.killed && shared.ssh.exitCode !== 255) return shared;
    close(shared);
    await disconnect(target);
  }
  const first = await open(target, seconds);
  if (first.ssh.exitCode !== 255 || !slowLogin.test(first.said.stderr)) return first;
  close(first);
  return open(target, seconds, { connectSeconds: slowLoginSeconds });
}

/** The same, but a VM that has another address by now is found there. */
export async function connect(target: Target, seconds: number): Promise<Session> {
  const session = await logIn(target, seconds);
  if (!target.vm || session.ssh.exitCode !== 255) return session;
  const host = await findAgain(target, target.vm).catch((error: unknown) => {
    close(session);
    throw error;
  });
  if (host === target.host) return session;
  close(session);
  return logIn({ ...target, host }, seconds);
}
