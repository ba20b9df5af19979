// Runs one of the user's own programs on this machine.
import { spawnSync } from "node:child_process";

const deadlineSeconds = 300;

/** Takes the user, password or token out of each URL in the text. */
export const withoutLogins = (text: string): string => text.replace(/(?<=:\/\/)[^\s/]*@/g, "");

/** Returns what it prints. `ifMissing` says why it is needed. Throws an error whose message can follow a file's name. */
export function runTool(program: string, args: string[], ifMissing: string): string {
  const { error, status, stdout, stderr } = spawnSync(program, args, {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
    maxBuffer: Infinity,
    timeout: deadlineSeconds * 1000,
  });
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (code === "ENOENT") throw new Error(`${ifMissing}, and \`${program}\` is not on your PATH. Install it`);
  if (code === "ETIMEDOUT") throw new Error(`\`${program}\` did not end within ${deadlineSeconds} s`);
  if (error) throw new Error(`\`${program}\` did not start (${code})`);
  if (status === 0) return stdout;
  // Kustomize starts its warnings with #.
  const said = withoutLogins(stderr)
    .split("\n")
    .filter((line) => line.trim() && !line.startsWith("#"));
  throw new Error([`\`${program} ${args[0]}\` failed:`, ...said].join("\n").replace(/\.$/, ""));
}
