// What the stack's state says of its cluster.
import { parseSettings } from "../../model/settings";
import { filePrefix, type Jobs, type Roster } from "../../operator/jobs";
import { parseRoster } from "../../operator/roster";
import type { SurveyRequest } from "../../remote/survey";
import type { Target } from "../../remote/target";
import { bootServerIn } from "../saved-nodes";
import { resultIn, type SavedResource } from "../state";

export interface SavedNode extends SurveyRequest {
  /** The digest of the bundle that the last run had for it. Missing if no run has got that far. */
  digest?: string;
}

export interface SavedHosts {
  nodes: SavedNode[];
  roster: Roster;
}

export type SavedCluster = { stack: string; bootServer?: SavedNode } & (
  { hosts: SavedHosts } | { netbootKubeconfig: string }
);

/** An export wraps each secret, and has its value as JSON. */
export function reveal<T>(value: unknown): T | undefined {
  const { plaintext } = (value ?? {}) as { plaintext?: string };
  return plaintext === undefined ? (value as T) : JSON.parse(plaintext);
}

export function savedCluster(resources: SavedResource[]): SavedCluster {
  const inputsOf = (command: string) => resources.find(({ inputs }) => inputs?.create === command)?.inputs;
  const stagedOn = ({ name }: Target) =>
    reveal<Record<string, unknown>>(inputsOf(`stage ${name}`)?.environment);
  const settingsOf = (target: Target) =>
    parseSettings(reveal<string>(stagedOn(target)?.[`${filePrefix}settings`]) ?? "");
  if (!inputsOf("enrol")) {
    const { stack, result } = resultIn(resources, "kubeconfig");
    const [target] = bootServerIn(resources)?.declared ?? [];
    if (!target) return { stack, netbootKubeconfig: result };
    const digest = reveal<string>(stagedOn(target)?.digest);
    return { stack, netbootKubeconfig: result, bootServer: { target, settings: settingsOf(target), digest } };
  }

  const { stack, result } = resultIn(resources, "enrol");
  const roster = parseRoster(result);
  // An offline node's own resources keep their earlier inputs. Only this job says what the node has missed.
  const job = reveal<string>(inputsOf("recover")?.stdin);
  const wanted = job ? (JSON.parse(job) as Jobs["recover"]).nodes : [];

  const nodes = roster.declared.map((target): SavedNode => ({
    target,
    settings: settingsOf(target),
    digest: wanted.find((node) => node.target.name === target.name)?.digest,
  }));
  return { stack, hosts: { nodes, roster } };
}
