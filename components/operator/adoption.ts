import { type Finding, refusal, warning } from "../base/findings";
import { isServer } from "../config/roles";
import type { Spec } from "../config/schema";
import type { Tokens } from "../model/bundle";
import type { Identity } from "../model/identity";
import type { Survey } from "../model/report";
import { formatSettings } from "../model/settings";
import { adoptionSource } from "../plan/adoption";
import { visit } from "../remote/visit";
import { surveyRequestFor } from "./requests";

/** What a stack knows of a cluster that it took over rather than founded. */
export interface Adopted {
  tokens?: Tokens;
  /** The cluster's id. Stacks have stored it under this name. */
  authority?: string;
}

/** Reads the tokens of the cluster that `adopt` means, if a listed server holds one. */
export async function readAdopted(
  spec: Spec,
  identity: Identity,
  surveyed: Survey,
): Promise<Adopted | undefined> {
  const source = adoptionSource(spec.nodes.filter(isServer), surveyed, identity.owner.id);
  if (!source) return undefined;
  const { target, settings } = surveyRequestFor({ spec, owner: identity.owner }, source.node);
  const { server, agent } = await visit(
    target,
    "read-tokens",
    {},
    { input: formatSettings(settings), seconds: 60 },
  );
  // The move to etcd restarts every node anyway, so agents are given a token of their own.
  const isOwn = !identity.tokens.agent.endsWith(`:${server}`);
  const separate = agent === server && source.report.data === "sqlite" && isOwn;
  return {
    tokens: { server, agent: separate ? identity.tokens.agent : agent },
    authority: source.report.clusterId,
  };
}

export function checkAdoptedTokens(spec: Spec, { tokens }: Adopted): Finding[] {
  if (!tokens || !spec.adopt) return [];
  // k3s takes the password out of a long token only if it names the right user. Otherwise the whole text is the password.
  const differs = (given: string | undefined, user: string, held: string) =>
    given && given !== held && !given.endsWith(`::${user}:${held}`);
  if (differs(spec.token, "server", tokens.server) || differs(spec.agentToken, "node", tokens.agent)) {
    return [
      refusal({
        code: "adopt-wrong-token",
        key: "adopt",
        cause: "`token` or `agentToken` is not the cluster's, or is a K10 token of the other kind.",
        remedy: "Take them out: they are read from a server.",
      }),
    ];
  }
  if (tokens.server !== tokens.agent) return [];
  return [
    warning({
      code: "adopt-one-token",
      key: "adopt",
      cause: "this cluster has no separate agent token, so its agents hold the server token.",
      remedy: "Once it is adopted, take `adopt` out, and set rotate.token. Both tokens are then replaced.",
    }),
  ];
}
