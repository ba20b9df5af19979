// Questions for the user. They go to standard error, so that standard output can be piped.
import { createInterface } from "node:readline";
import { Failure } from "../base/findings";

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Reads one line as it is typed, spaces included, and shows none of it. */
export function askSecret(question: string): Promise<string> {
  // With no output, readline echoes nothing. It turns the terminal's own echo off before the question shows.
  const reader = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write(question);
  return new Promise((resolve, reject) => {
    reader.once("line", (line) => {
      resolve(line);
      reader.close();
    });
    // Ctrl-C and Ctrl-D close the reader too.
    reader.once("close", () => {
      process.stderr.write("\n");
      reject(new Failure("Stopped, because the question was not answered."));
    });
  });
}

/** Only "y" and "yes" agree. Ctrl-C and Ctrl-D do not. */
export function confirm(question: string): Promise<boolean> {
  const reader = createInterface({ input: process.stdin, output: process.stderr });
  return new Promise((resolve) => {
    reader.once("close", () => resolve(false));
    reader.question(question, (answer) => {
      resolve(/^y(es)?$/i.test(answer.trim()));
      reader.close();
    });
  });
}
