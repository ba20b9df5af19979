import * as pulumi from "@pulumi/pulumi";
import { RandomPassword } from "@pulumi/random";
import { createHmac } from "node:crypto";
import type { Spec } from "../config/schema";
import { chooseTokens, type Identity } from "../model/identity";
import { valueOf } from "./arguments";
import { keepRecord } from "./record";
import { logTokens } from "./token-log";
import { onceMade } from "./unknown";

export interface StackIdentity extends Identity {
  /** Unknown at the first preview, when the other fields are placeholders. */
  settled: pulumi.Output<unknown>;
  /** Where the state keeps the stack's id, and the log of its tokens. */
  records: pulumi.Resource[];
  /** A token that `rotate` asks for is yet to be made. Only at a preview. */
  renewalPending: boolean;
}

export function makeTokens(name: string, parent: pulumi.Resource) {
  const generate = (kind: string) =>
    onceMade(new RandomPassword(`${name}-${kind}-token`, { length: 48, special: false }, { parent }).result);
  return pulumi.all([generate("server"), generate("agent")]);
}

/**
 * The first values of the stack's id and of its digest key. Earlier releases derived them at every run, and cards are
 * written before anything but the tokens exists, so they begin as what the generated server token gives.
 */
function firstKeys(token: string): { id: string; digestKey: string } {
  const derive = (purpose: string) => createHmac("sha256", token).update(purpose).digest("hex");
  return { id: derive("owner").slice(0, 32), digestKey: derive("digest") };
}

/** The tokens, and the id with which the stack marks its hosts. The id is recorded once, and no token changes it. */
export async function makeIdentity(
  name: string,
  parent: pulumi.Resource,
  spec: Spec,
): Promise<StackIdentity> {
  const generated = makeTokens(name, parent);
  const first = valueOf(generated).then(([server, agent] = ["unknown", "unknown"]) => ({ server, agent }));
  // All at once, so that Pulumi starts the two plugins side by side.
  const [{ server, agent }, record, { history, pending, resource }] = await Promise.all([
    first,
    keepRecord(
      `${name}-identity`,
      parent,
      generated.apply(([token]) => firstKeys(token)),
    ),
    logTokens(
      name,
      parent,
      spec,
      first.then(({ server }) => server),
    ),
  ]);
  const { id, digestKey } = record.value ?? firstKeys(server);

  return {
    tokens: chooseTokens(spec, { server, agent, ...history.renewed }),
    history,
    renewalPending: pending,
    owner: { id, stack: `${pulumi.getProject()}/${pulumi.getStack()}` },
    digestKey,
    settled: generated,
    records: [record.resource, resource],
  };
}
