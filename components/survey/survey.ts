import type { Settings } from "../bundle/types";
import { Failure } from "../findings";
import { Unreachable } from "../ssh/diagnose";
import type { Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import { type HostReport, parseReport } from "./report";

export type Sighting =
  | { report: HostReport; problem?: undefined; silent?: undefined }
  | { report?: undefined; problem: string; silent: boolean };

/** By node name. */
export type Survey = Map<string, Sighting>;

export interface Stop {
  target: Target;
  /** The node's settings, which tell the script what to look at. */
  settings: Settings;
}

export async function surveyHost({ target, settings }: Stop): Promise<Sighting> {
  try {
    return { report: parseReport(await visit(target, "survey", { settings, seconds: 60 })) };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { problem: error.message, silent: error instanceof Unreachable && error.silent };
  }
}

/** One read-only visit to each host, all at once. */
export async function survey(stops: Stop[]): Promise<Survey> {
  return new Map(
    await Promise.all(stops.map(async (stop) => [stop.target.name, await surveyHost(stop)] as const)),
  );
}
