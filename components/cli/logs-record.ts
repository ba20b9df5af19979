// Reads the records that a node keeps of its last runs. scripts/lib/record.sh writes them.

export interface RecordedStep {
  name: string;
  /** Its exit status. It is missing, with `seconds`, if the step has not ended. */
  status?: number;
  seconds?: number;
  /** What it told the user that it was doing. */
  did: string[];
  /** The end of what it printed. */
  output: string[];
}

export interface RecordedRun {
  /** staging, activation, roll-back, patch or boot. */
  kind: string;
  /** By the node's clock, in ISO 8601. It is missing if the record is damaged. */
  began?: string;
  outcome: "succeeded" | "failed" | "interrupted" | "running";
  /** Whether the node has booted since. */
  beforeBoot: boolean;
  steps: RecordedStep[];
}

/** Each line of a record follows the record's kind. */
export interface Records {
  savedRecords: string[];
  liveRecords: string[];
  /** The kinds whose runner is still at work. */
  running: string[];
}

function readLine(run: RecordedRun, word: string, text: string): void {
  const step = run.steps.at(-1);
  if (word === "began" && /^\d{1,11}$/.test(text)) {
    run.began = new Date(Number(text) * 1000).toISOString().replace(".000", "");
  } else if (word === "step") {
    run.steps.push({ name: text, did: [], output: [] });
  } else if (word === "doing") {
    step?.did.push(text);
  } else if (word === "printed") {
    step?.output.push(text);
  } else if (word === "exited" && step && /^\d+ \d+$/.test(text)) {
    [step.status, step.seconds] = text.split(" ").map(Number);
  } else if (word === "ended" && (text === "succeeded" || text === "failed" || text === "interrupted")) {
    run.outcome = text;
  }
}

/** A line that makes no sense is passed over: a worn card is just when the rest is wanted. */
function readRuns(lines: string[], running: string[], beforeBoot: boolean): RecordedRun[] {
  const runs = new Map<string, RecordedRun>();
  for (const line of lines) {
    const [, kind = "", word = "", text = ""] = /^(\S*) ?(\S*) ?(.*)$/s.exec(line) ?? [];
    const outcome = running.includes(kind) ? "running" : "interrupted";
    const run = runs.get(kind) ?? { kind, outcome, beforeBoot, steps: [] };
    runs.set(kind, run);
    readLine(run, word, text);
  }
  return [...runs.values()];
}

/** For runs that began in the same second. */
const usualOrder = ["staging", "activation", "roll-back", "patch"];

/** The boot's run is the first of its boot, whatever the clock said then: a Pi has no battery for it. */
const inOrder = (one: RecordedRun, other: RecordedRun): number =>
  Number(other.kind === "boot") - Number(one.kind === "boot") ||
  (one.began ?? "").localeCompare(other.began ?? "") ||
  usualOrder.indexOf(one.kind) - usualOrder.indexOf(other.kind);

/** The last run of each kind, oldest first. */
export function runsIn({ savedRecords, liveRecords, running }: Records): RecordedRun[] {
  const live = readRuns(liveRecords, running, false);
  const saved = readRuns(savedRecords, [], true).filter((run) => !live.some(({ kind }) => kind === run.kind));
  return [...saved.sort(inOrder), ...live.sort(inOrder)];
}
