import { Failure } from "../base/findings";
import type { TextSettings } from "../model/bundle";
import {
  type HostReport,
  type HostState,
  parseReport,
  type Survey,
  type SurveyResult,
} from "../model/report";
import { formatSettings } from "../model/settings";
import { Unreachable } from "./diagnose";
import { runScript } from "./run-script";
import { explainSwappedKey, type Unanswered } from "./swapped-keys";
import type { Target } from "./target";
import { questionSeconds, visit } from "./visit";

export interface SurveyRequest {
  target: Target;
  /** The node's declared settings, which tell the script what to look at. */
  settings: TextSettings;
}

/** In seconds. The host read its clock at some time during the visit, so a slow visit is no skew. */
function skewOf(clock: number, began: number, ended: number): number {
  return clock - Math.min(Math.max(clock, Math.floor(began / 1000)), Math.ceil(ended / 1000));
}

const optionsFor = ({ settings }: SurveyRequest) => ({
  input: formatSettings(settings),
  seconds: questionSeconds,
});

/** Both scripts report all of the survey's own facts. `seconds` is how long the host may make no progress. */
export async function readReport(
  request: SurveyRequest,
  script: "survey" | "health" = "survey",
  seconds = questionSeconds,
): Promise<HostReport> {
  const began = Date.now();
  const report = parseReport(
    await runScript(request.target, script, {}, { ...optionsFor(request), seconds }),
  );
  return { ...report, skew: skewOf(report.clock, began, Date.now()) };
}

async function askAll<Report>(
  requests: SurveyRequest[],
  read: (request: SurveyRequest) => Promise<Report>,
): Promise<Survey<Report>> {
  const results = new Map<string, SurveyResult<Report>>();
  const unanswered: Unanswered[] = [];
  async function ask(request: SurveyRequest): Promise<void> {
    try {
      results.set(request.target.name, { report: await read(request) });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      unanswered.push({ target: request.target, error });
    }
  }
  await Promise.all(requests.map(ask));
  for (const host of unanswered) {
    const { target, error } = host;
    const problem = (await explainSwappedKey(host, unanswered)) ?? error.problem;
    results.set(target.name, { problem, silent: error instanceof Unreachable && error.silent });
  }
  return new Map(requests.map(({ target: { name } }) => [name, results.get(name) as SurveyResult<Report>]));
}

/** Gives the report that the same request has only just got, if it has. */
export type Recent = (request: SurveyRequest) => HostReport | undefined;

/** One read-only visit to each host, all at once. */
export const survey = (requests: SurveyRequest[], recent?: Recent): Promise<Survey> =>
  askAll(requests, async (request) => recent?.(request) ?? readReport(request));

/** The same, but only of what each host holds. It leaves out the checks that are for the plan. */
export const briefSurvey = (requests: SurveyRequest[]): Promise<Survey<HostState>> =>
  askAll(requests, (request) => visit(request.target, "brief-survey", {}, optionsFor(request)));
