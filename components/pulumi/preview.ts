// What a preview does beyond an update: it reads the stack's state, and ends with the plan in words.
import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { isReady } from "../model/machines";
import { identify } from "../operator/identify";
import { parseRoster } from "../operator/roster";
import { checkClusterHasVms, withVmActions } from "../plan/machines/preview";
import { checkStillVms } from "../plan/machines/still-vms";
import { previewText } from "../plan/preview";
import { departedToVisit } from "../plan/removals";
import { withSavedState } from "../plan/saved-state";
import type { Target } from "../remote/target";
import { valueOf } from "./arguments";
import type { Prepared } from "./context";
import { readLastRun, readLastStart } from "./last-run";
import { report } from "./report";
import type { Returns } from "./returned";

export interface Preview {
  /** Its plan has what the state adds. */
  context: Prepared;
  /** Prints the block, once Pulumi has said all that it has to say of those resources. */
  endAfter(resources: pulumi.Resource[]): void;
}

async function namesStillInstalled(departed: Target[]): Promise<string[]> {
  const hosts = await Promise.all(departed.map(identify));
  return hosts.filter(({ presence }) => presence === "node").map(({ target }) => target.name);
}

/** Throws what the state shows to be wrong. */
export async function beginPreview(
  context: Prepared,
  roster: local.Command,
  returns: Promise<Returns>,
): Promise<Preview> {
  const [json, lastRun, lastStart, settled] = await Promise.all([
    valueOf(roster.stdout),
    readLastRun(context),
    readLastStart(context),
    valueOf(context.argumentsSettled.apply(() => true)),
  ]);
  const listed = json ? parseRoster(json) : undefined;
  const departed = departedToVisit(context.spec, listed?.departed ?? [], lastRun);
  const stillInstalled = context.plan.surveyed ? await namesStillInstalled(departed) : undefined;
  const returned = (await returns).sightings;
  const { spec, vms } = context;
  const awaitsVms = vms.some(({ seen }) => !isReady(seen));
  const saved = {
    roster: listed,
    lastRun,
    lastStart,
    stillInstalled,
    returned,
    settled: settled === true,
    awaitsVms,
  };
  const known = withSavedState(context, saved);
  const plan = { ...known.plan, hosts: withVmActions(known.plan.hosts, vms, spec, lastRun) };
  await report(
    [
      ...known.findings,
      ...checkStillVms(listed?.declared ?? [], spec.nodes),
      ...checkClusterHasVms(vms, spec, lastRun),
    ],
    context.parent,
  );

  const text = previewText(context.spec, plan, saved);
  return {
    context: { ...context, plan },
    endAfter: (resources) =>
      void pulumi.all(resources.map(({ urn }) => urn)).apply(() => pulumi.log.info(text, context.parent)),
  };
}
