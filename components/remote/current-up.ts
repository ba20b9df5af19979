import { execFile } from "node:child_process";

/** Pulumi starts its language host, and that starts the program. */
const describeGrandparent = 'ps -ww -o pid= -o lstart= -o args= -p $(ps -o ppid= -p "$0")';

/** A text that only the two runs of the program within one `pulumi up` share. Undefined under any other command. */
export const currentUp = (): Promise<string | undefined> =>
  new Promise((resolve) => {
    execFile("sh", ["-c", describeGrandparent, `${process.ppid}`], { timeout: 5000 }, (error, line) =>
      resolve(!error && /[ /]pulumi( .*)? (up|update)\s/.test(line) ? line : undefined),
    );
  });
