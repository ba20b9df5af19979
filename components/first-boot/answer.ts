import * as pulumi from "@pulumi/pulumi";
import { Failure, refuseIfAny, textsOf } from "../findings";
import { makeTokens } from "../resources/identity";
import { prepare } from "../resources/prepare";
import { type ClusterArgs, valueOf } from "../spec/arguments";
import { renderCards } from "./card";
import { exchangeVariable, isUpdatePermitted, promiseAnswer } from "./exchange";
import { readUserFile } from "./user-files";

/** All that a Cluster does under `bramble cards`: a preview renders the cards, and an update makes the tokens. */
export async function answerCards(
  name: string,
  parent: pulumi.Resource,
  args: ClusterArgs,
  exchange: string,
) {
  if (!pulumi.runtime.isDryRun()) {
    // Without --target, an update would delete all that is not declared here. One that fails deletes nothing.
    if (!isUpdatePermitted(exchange)) {
      throw new Failure(`${exchangeVariable} is for \`bramble cards\` alone. Unset it, and try again.`);
    }
    makeTokens(name, parent);
    return;
  }

  const answer = promiseAnswer(exchange, name);
  const context = await prepare(name, parent, { ...args, survey: false });
  const { cards, findings } = renderCards(context, readUserFile);
  for (const text of textsOf(findings, "warning")) await pulumi.log.warn(text, parent);
  refuseIfAny(findings);
  answer((await valueOf(context.whenSettled(true))) ? cards : undefined);
}
