// What `bramble logs` prints for a person.
import { describe } from "../model/describe";
import type { RecordedRun, RecordedStep } from "./logs-record";

export interface NodeLogs {
  name: string;
  host: string;
  runs: RecordedRun[];
  /** The end of each service's log, by the service's name. One that has logged nothing is left out. */
  services: Record<string, string[]>;
}

const titles: Record<string, string> = {
  staging: "Staging, which prepares the host",
  activation: "Activation, which applies the config",
  "roll-back": "Roll-back to the earlier version and config",
  patch: "Patch, which upgrades the system's packages",
  boot: "Start-up after the last boot",
};

const outcomes: Record<RecordedRun["outcome"], string> = {
  succeeded: "succeeded",
  failed: "FAILED",
  interrupted: "INTERRUPTED",
  running: "still running",
};

/** A step that said nothing is still shown if it took this long. */
const notableSeconds = 5;

const isNotable = ({ status, seconds = 0, did, output }: RecordedStep): boolean =>
  status !== 0 || seconds >= notableSeconds || did.length + output.length > 0;

function stepLines({ name, status, seconds, did, output }: RecordedStep, run: RecordedRun): string[] {
  const unfinished = run.outcome === "running" ? "running" : "did not finish";
  const ended = status === 0 ? `${seconds} s` : `failed with status ${status} after ${seconds} s`;
  return [
    `  ${name} (${status === undefined ? unfinished : ended})`,
    ...did.map((text) => `    ${text}`),
    ...output.map((line) => `    | ${line}`),
  ];
}

function runLines(run: RecordedRun): string[] {
  const began = run.began ? `at ${run.began.replace("T", " ").replace("Z", " UTC")}` : "at an unknown time";
  const notable = run.steps.filter(isNotable);
  const quiet = run.steps.length - notable.length;
  return [
    `${titles[run.kind] ?? run.kind}: ${outcomes[run.outcome]}`,
    `  It began ${began}${run.beforeBoot ? ", before the last boot" : ""}.`,
    ...(quiet > 0 ? [`  ${quiet} ${quiet === 1 ? "step" : "steps"} passed with nothing to report.`] : []),
    ...notable.flatMap((step) => stepLines(step, run)),
    ...(run.outcome === "interrupted" && run.steps.length === 0
      ? ["  Its steps were never saved, as happens when the host loses power."]
      : []),
  ];
}

const noRuns = (node: NodeLogs): string[] => [
  `${describe(node)} has no record of a run: an earlier release of Bramble set it up, or no step has run yet.`,
  "The next `pulumi up` leaves one. Until then, only the journal of k3s-bootstrap.service knows of its steps.",
];

/** A log may hold anything, and must not steer the terminal. Control characters go, and colour codes with them. */
const printable = (line: string): string => line.replace(/(?!\t)\p{Cc}(\[[\d;?]*[A-Za-z])?/gu, "");

export function logsText(node: NodeLogs): string {
  const services = Object.entries(node.services).map(([unit, lines]) => [
    `The end of \`journalctl -u ${unit}\`:`,
    ...lines.map((line) => `  ${line}`),
  ]);
  return [
    ...(node.runs.length > 0 ? node.runs.map(runLines) : [noRuns(node)]),
    ...(services.length > 0 ? services : [["The journal has nothing from the node's services."]]),
  ]
    .map((block) => block.map(printable).join("\n"))
    .join("\n\n");
}
