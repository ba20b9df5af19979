import { Failure } from "../base/findings";
import { describe } from "../model/describe";
import type { Target } from "../remote/target";
import { questionSeconds, visit } from "../remote/visit";
import { printJson, type Run, UsageError } from "./command";
import { runsIn } from "./logs-record";
import { logsText, type NodeLogs } from "./logs-text";
import { bootServerIn, rosterIn, targetNamed } from "./saved-nodes";
import { readState } from "./state";

const mostLines = 10_000;

function readCount(typed: string): number {
  if (/^\d+$/.test(typed) && Number(typed) <= mostLines) return Number(typed);
  throw new UsageError(`--lines takes a whole number up to ${mostLines}, not ${JSON.stringify(typed)}.`);
}

/** Each line follows the name of its service. */
function byService(lines: string[]): NodeLogs["services"] {
  const services: NodeLogs["services"] = {};
  for (const line of lines) {
    const space = line.indexOf(" ");
    (services[line.slice(0, space)] ??= []).push(line.slice(space + 1));
  }
  return services;
}

async function readLogs(target: Target, lines: number): Promise<NodeLogs> {
  const facts = await visit(target, "read-logs", { LOG_LINES: lines }, { seconds: questionSeconds });
  if (!facts.ours) {
    throw new Failure(
      `${describe(target)} has no logs of this stack: no run has reached it yet, or it was uninstalled or re-imaged.`,
      "Run `pulumi preview` to see what the host holds.",
    );
  }
  return { name: target.name, host: target.host, runs: runsIn(facts), services: byService(facts.journal) };
}

export const run: Run = async ([name = ""], stack, { json, lines = "20" }) => {
  const count = readCount(String(lines));
  const state = await readState(stack);
  const bootServer = bootServerIn(state)?.declared.find((target) => target.name === name);
  const logs = await readLogs(bootServer ?? targetNamed(rosterIn(state), name), count);
  if (json) printJson(logs);
  else console.log(logsText(logs));
};
