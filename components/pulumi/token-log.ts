import * as pulumi from "@pulumi/pulumi";
import { randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { Failure } from "../base/findings";
import { script } from "../base/scripts";
import type { Spec } from "../config/schema";
import { historyOf, parseLog, type TokenHistory, wishesOf } from "../model/token-log";
import { valueOf } from "./arguments";
import { command } from "./command";

export interface LoggedTokens {
  history: TokenHistory;
  /** A token that `rotate` asks for is yet to be made, and a placeholder stands in for it. Only at a preview. */
  pending: boolean;
  resource: pulumi.Resource;
}

/** Saves what the config says of the tokens, before any host hears of it. `firstToken` is the first generated server token. */
export async function logTokens(
  name: string,
  parent: pulumi.Resource,
  spec: Spec,
  firstToken: Promise<string>,
): Promise<LoggedTokens> {
  const wishes = wishesOf(spec);
  const isPreview = pulumi.runtime.isDryRun();
  const resource = command(
    `${name}-token-log`,
    {
      interpreter: ["sh", "-c", script("log-tokens.sh")],
      create: "log-tokens",
      stdin: pulumi.secret(JSON.stringify(wishes)),
      logging: "stderr",
      addPreviousOutputInEnv: true,
    },
    // A preview thus reads the saved log.
    { parent, ignoreChanges: isPreview ? ["stdin", "interpreter"] : [], additionalSecretOutputs: ["stdout"] },
  );
  const log = parseLog((await valueOf(resource.stdout)) ?? "");
  const first = await firstToken;
  const history = historyOf([...log, { random: randomBytes(48).toString("hex"), wishes }], first);
  const pending = !isDeepStrictEqual(history.renewed, historyOf(log, first).renewed) && !wishes.adopt;
  if (pending && !isPreview) {
    throw new Failure(
      "The token that `rotate` asks for was not saved, so no host gets it.",
      "Run `pulumi up` again, with no --target.",
    );
  }
  return { history, pending, resource };
}
