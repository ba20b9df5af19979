import { spawn } from "node:child_process";
import { isIP } from "node:net";
import { noPrompts } from "./connect";
import { sshArguments, type Target } from "./target";
import { hasJumpHost } from "./tunnel/jump-host";

/** sshd greets at once, also on a host whose login takes long. But a name must be resolved, and a jump host let us in. */
function greetingSeconds(target: Target): number {
  if (hasJumpHost(target)) return 5;
  return isIP(target.host) ? 1.5 : 3;
}

/**
 * Whether an SSH server greets at the target's address. This is for a host that is expected to be off, and whose usual
 * deadline would slow every run. A "no" is too quick to prove anything.
 */
export function knock(target: Target): Promise<boolean> {
  const seconds = greetingSeconds(target);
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
