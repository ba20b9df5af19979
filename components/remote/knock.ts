import { spawn } from "node:child_process";
import { noPrompts } from "./connect";
import { sshArguments, type Target } from "./target";
import { hasJumpHost } from "./tunnel/jump-host";

/** sshd greets at once, also on a host whose login takes long. A jump host must first let us in. */
const greetingSeconds = { direct: 1.5, jumping: 5 };

/**
 * Whether an SSH server greets at the target's address. This is for a host that is expected to be off, and whose usual
 * deadline would slow every run. A "no" is too quick to prove anything.
 */
export function knock(target: Target): Promise<boolean> {
  const seconds = hasJumpHost(target) ? greetingSeconds.jumping : greetingSeconds.direct;
  // Of two values for one option, the client takes the first.
  const options = ["-o", "LogLevel=DEBUG1", "-o", "ControlPath=none", "-o", "PreferredAuthentications=none"];
  const ssh = spawn("ssh", [...options, ...sshArguments(target), "true"], {
    env: { ...process.env, ...noPrompts },
    stdio: ["ignore", "ignore", "pipe"],
  });
  return new Promise((resolve) => {
    let said = "";
    const timer = setTimeout(() => setImmediate(end), seconds * 1000);
    const hasGreeted = () => said.includes("Remote protocol version");
    function end(): void {
      clearTimeout(timer);
      ssh.kill();
      ssh.stderr.destroy();
      resolve(hasGreeted());
    }
    ssh.on("error", end).on("close", end);
    ssh.stderr.setEncoding("utf8").on("data", (text: string) => {
      said += text;
      if (hasGreeted()) end();
    });
  });
}
