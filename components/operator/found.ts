import { Failure } from "../findings";
import { decideFounding } from "../plan/founding";
import { survey, surveyHost } from "../survey/survey";
import { runSteps } from "./activate";
import type { Jobs } from "./jobs";
import { progress } from "./progress";

/** The result of founding, which the stack keeps for as long as it has a cluster. */
export interface Founded {
  /** The hash of the cluster's certificate authority. */
  authority: string;
  /** The run that founded it. */
  run: string;
}

/** The only operation that grants a permit. It asks the servers again, since the survey may be old. */
export async function found({ servers }: Jobs["found"]): Promise<string> {
  const sightings = await survey(servers);
  const candidates = [...sightings].map(([name, { report }]) => ({ name, report }));
  const { name, permit } = decideFounding(candidates, process.env.leader ?? "");
  const founder = servers.find(({ target }) => target.name === name) as (typeof servers)[number];

  if (permit) {
    progress(`founding the cluster on ${name}`);
    await runSteps(founder.target, founder.digest, { permit });
  }
  const { report, problem } = await surveyHost(founder);
  if (!report) throw new Failure(problem);
  return JSON.stringify({ authority: report.authority, run: process.env.run ?? "" } satisfies Founded);
}
