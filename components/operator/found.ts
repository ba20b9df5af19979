import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Failure } from "../findings";
import { decideFounding } from "../plan/founding";
import type { Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import { survey, surveyHost } from "../survey/survey";
import type { Jobs, Staged } from "./jobs";
import { progress } from "./progress";
import { runSteps } from "./run-steps";

/** The result of founding, which the stack keeps for as long as it has a cluster. */
export interface Founded {
  /** The hash of the cluster's certificate authority. */
  authority: string;
  /** The run that founded it. */
  run: string;
}

export async function found({ servers, restore }: Jobs["found"]): Promise<string> {
  const { leader = "", run = "" } = process.env;
  const { report, problem } = await surveyHost(
    await establish(servers, leader, { snapshot: restore.snapshot }),
  );
  if (!report) throw new Failure(problem);
  return JSON.stringify({ authority: report.authority, run } satisfies Founded);
}

/**
 * Returns a server that holds the cluster, having made one if all are blank: from a snapshot, if one is
 * named. It asks the servers again, since the survey may be old.
 */
export async function establish(
  servers: Staged[],
  preferred: string,
  { snapshot, authority }: { snapshot?: string; authority?: string },
): Promise<Staged> {
  const candidates = [...(await survey(servers))].map(([name, { report }]) => ({ name, report }));
  const { name, permit } = decideFounding(candidates, preferred);
  const founder = servers.find(({ target }) => target.name === name) as Staged;
  if (!permit) return founder;

  progress(snapshot ? `restoring ${snapshot} on ${name}` : `founding the cluster on ${name}`);
  if (snapshot) await uploadSnapshot(founder.target, snapshot);
  await runSteps(founder.target, {
    digest: founder.digest,
    authority,
    grant: snapshot ? "restore" : "found",
  });
  return founder;
}

async function uploadSnapshot(target: Target, file: string): Promise<void> {
  const settings = { SIZE: (await stat(file)).size };
  await visit(target, "upload-snapshot", { settings, input: createReadStream(file) });
}
