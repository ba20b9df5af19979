import { Failure } from "../findings";
import { isServer } from "../spec/schema";
import type { Target } from "../ssh/target";
import type { RosterJob } from "./jobs";
import { workingServer } from "./servers";

/** Every host that the stack may have touched. It is the roster resource's secret output. */
export interface Roster {
  format: 1;
  declared: Target[];
  /** No longer declared, and perhaps not yet retired. */
  departed: Target[];
}

export const parseRoster = (json: string): Roster => JSON.parse(json);

export function savedRoster(): Roster {
  const saved = process.env.PULUMI_COMMAND_STDOUT;
  return saved ? parseRoster(saved) : { format: 1, declared: [], departed: [] };
}

/** Runs before any host is touched, so that a run that fails halfway can still be destroyed. */
export async function enrol({ targets }: RosterJob): Promise<string> {
  const saved = savedRoster();
  const undeclared = ({ name }: Target) => !targets.some((target) => target.name === name);
  const departed = [...(await stillRegistered(saved.departed, targets)), ...saved.declared].filter(
    undeclared,
  );
  return JSON.stringify({ format: 1, declared: targets, departed } satisfies Roster);
}

/** Retiring deletes the Node last, so one without a Node is done with. */
async function stillRegistered(departed: Target[], declared: Target[]): Promise<Target[]> {
  if (departed.length === 0) return [];
  try {
    const { nodes } = (await workingServer(declared.filter(isServer))).cluster;
    return departed.filter(({ name }) => nodes.some((node) => node.name === name));
  } catch (error) {
    if (error instanceof Failure) return departed;
    throw error;
  }
}
