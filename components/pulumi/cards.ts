import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../base/findings";
import { isVm } from "../model/machines";
import { renderCards } from "../render/cards/card";
import { exchangeVariable, promiseAnswer } from "../render/cards/exchange";
import { readUserFile } from "../render/cards/user-files";
import { type ClusterArgs, valueOf } from "./arguments";
import { makeTokens } from "./identity";
import { prepare } from "./prepare";
import { report } from "./report";

/** Of every Cluster in the program, since the first to stop ends it. */
const tokensUnderWay: Promise<unknown>[] = [];

/** An update that fails deletes nothing and keeps the stack's outputs, with or without --target. */
async function makeTokensAndStop(name: string, parent: pulumi.Resource): Promise<never> {
  tokensUnderWay.push(valueOf(makeTokens(name, parent)));
  for (const tokens of tokensUnderWay) await tokens;
  throw new Failure(
    `This update ends with the tokens, as ${exchangeVariable} asks. That variable is for \`bramble cards\` alone.`,
  );
}

/** All that a Cluster does under `bramble cards`: a preview renders the cards, and an update makes the tokens. */
export async function answerCards(
  name: string,
  parent: pulumi.Resource,
  args: ClusterArgs,
  exchange: string,
) {
  if (!pulumi.runtime.isDryRun()) return makeTokensAndStop(name, parent);

  const answer = promiseAnswer(exchange, name);
  const context = await prepare(name, parent, { ...args, survey: false });
  if (context.renewalPending) {
    throw new Failure(
      "`rotate` asks for a new token, which the cards need, and which only `pulumi up` makes.",
      "Run `pulumi up` first. In a stack that has no cluster yet, take `rotate` out instead.",
    );
  }
  if (context.spec.nodes.every(isVm))
    throw new Failure("Every node of this stack is a VM, which needs no card.", "`pulumi up` launches them.");
  const { cards, findings } = renderCards(context, readUserFile);
  await report(findings, parent);
  answer((await valueOf(context.whenSettled(true))) ? cards : undefined);
}
