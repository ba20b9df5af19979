import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { Failure } from "../findings";
import { controlSocket, sshArguments, type Target } from "./target";

/** A jump host's client inherits no BatchMode. This makes its questions fail, where they would hang. */
const noPrompts = { SSH_ASKPASS_REQUIRE: "force", SSH_ASKPASS: "false" };

/** How long a shared connection gets to show that its host is still there. */
const sharedSeconds = 3;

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

function open(target: Target, seconds: number): { session: Session; answered: Promise<unknown> } {
  const ssh = spawn("ssh", [...sshArguments(target), "bash -s"], {
    timeout: seconds * 1000,
    env: { ...process.env, ...noPrompts },
  });
  // Not the child's "close": a jump host's client, or the shared connection, keeps the pipes open.
  const exited = once(ssh, "exit").then(
    ([status]) => status as number | null,
    (error: Error) => {
      throw new Failure(`Cannot run ssh: ${error.message}.\nInstall the OpenSSH client on this machine.`);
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
  return { session: { ssh, exited, said }, answered: Promise.race([greeted, exited]) };
}

export function close({ ssh }: Session): void {
  for (const stream of [ssh.stdin, ssh.stdout, ssh.stderr]) stream.destroy();
}

/**
 * Resolves once bash answers on the host, or the client has given up. A shared connection outlives a host
 * that lost its power, so a silent one is dropped, before anything has been asked of the host.
 */
export async function connect(target: Target, seconds: number): Promise<Session> {
  const shared = existsSync(controlSocket(target));
  const { session, answered } = open(target, seconds);
  if (!shared) return answered.then(() => session);

  const timer = setTimeout(() => session.ssh.kill(), sharedSeconds * 1000);
  const status = await answered.finally(() => clearTimeout(timer));
  if (!session.ssh.killed && status !== 255) return session;
  close(session);
  await disconnect(target);
  const fresh = open(target, seconds);
  return fresh.answered.then(() => fresh.session);
}
