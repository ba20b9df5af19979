// known_hosts files a key under an address. So two hosts that swap addresses each seem to have been re-imaged.
import { spawnSync } from "node:child_process";
import { Failure, type Problem } from "../base/findings";
import { describe } from "../model/describe";
import { forgetCommand, HostKeyChanged } from "./diagnose";
import type { Target } from "./target";
import { questionSeconds, visit } from "./visit";

export interface Unanswered {
  target: Target;
  error: Failure;
}

/** The name under which known_hosts has the key that `error`'s host showed, if that is the name of one of the `others`. */
function knownName({ key }: HostKeyChanged, others: Unanswered[]): string | undefined {
  const { fingerprint, file } = key;
  if (!fingerprint || !file) return undefined;
  return others
    .map(({ target, error }) => (error instanceof HostKeyChanged ? error.key.name : target.host))
    .find((name) =>
      spawnSync("ssh-keygen", ["-l", "-F", name, "-f", file], { encoding: "utf8", timeout: 30_000 })
        .stdout?.split(/\s/)
        .includes(fingerprint),
    );
}

/**
 * Says which node a host is, if it has the key that known_hosts holds for another of the listed hosts. The login that
 * reads its mark is checked against that entry, so no key is trusted that the user had not trusted for this stack.
 */
export async function explainSwappedKey(
  { target, error }: Unanswered,
  all: Unanswered[],
): Promise<Problem | undefined> {
  if (!(error instanceof HostKeyChanged)) return undefined;
  const others = all.filter((other) => other.target !== target);
  const hostKeyAlias = knownName(error, others);
  if (!hostKeyAlias) return undefined;
  const mark = await visit({ ...target, hostKeyAlias }, "identify", {}, { seconds: questionSeconds }).catch(
    (failure: unknown) => {
      // The changed key is then all that can be said.
      if (!(failure instanceof Failure)) throw failure;
    },
  );
  if (mark?.owner !== target.owner) return undefined;
  const forget = `known_hosts forget the key that this address had before: ${forgetCommand(error.key)}`;
  const seen = `has the host key that known_hosts holds for ${hostKeyAlias}`;
  return mark.name === target.name
    ? {
        cause: `${describe(target)} is the right host at a new address, and so ${seen}.`,
        remedy: `Make ${forget}`,
      }
    : {
        cause: `${describe(target)} answers as node ${mark.name}, and ${seen}. So the hosts have changed their addresses.`,
        remedy: `Set nodes.${mark.name}.host to ${target.host}, and make ${forget}`,
      };
}
