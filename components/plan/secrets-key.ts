// The way to a new key for Secrets. It has three stages, under k3s's names, and a server learns of each only when it restarts:
//   prepare    adds the new key, which so far only decrypts
//   rotate     makes it the one that encrypts
//   reencrypt  writes every Secret again, and drops the old key
// So at every moment each server can read what any other writes. The next step follows from what the servers hold.
import { Failure } from "../base/findings";
import { namesOf } from "../base/lists";

export interface KeyState {
  name: string;
  /** The last stage that this server has, as STAGE-HASH. */
  stamp: string;
  /** The keys' names. */
  keys: string[];
  /** It knows of a stage that it has yet to load. */
  changed: boolean;
}

export type KeyStep = { restart: string } | { run: "prepare" | "rotate" | "reencrypt" } | "done";

const stages = ["prepare", "rotate", "reencrypt"] as const;

/** The index of the stage that this server is ready for. */
const nextStage = ({ stamp }: KeyState): number =>
  stamp.startsWith("prepare-") ? 1 : stamp.startsWith("rotate-") ? 2 : 0;

/** `oldKeys` are the names of those that the cluster had when the rotation was asked for. */
export function nextKeyStep(servers: KeyState[], oldKeys: string[], unit: string): KeyStep {
  const isBehind = (server: KeyState) =>
    servers.some((other) => nextStage(other) === (nextStage(server) + 1) % stages.length);
  // The server that ran the stage goes first: its restart shows whether the datastore has that stage.
  const due = servers.find(({ changed }) => changed) ?? servers.find(isBehind);
  if (due) return { restart: due.name };

  const [first] = servers as [KeyState];
  if (servers.some(({ stamp }) => stamp !== first.stamp)) {
    throw new Failure(
      `The servers ${namesOf(servers)} do not all have the same keys for Secrets.`,
      `Run \`sudo systemctl restart ${unit}\` on each in turn, and then \`pulumi up\` again.`,
    );
  }
  const index = nextStage(first);
  if (index === 0 && !first.keys.some((key) => oldKeys.includes(key))) return "done";
  return { run: stages[index] as (typeof stages)[number] };
}
