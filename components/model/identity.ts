import type { Spec } from "../config/schema";
import type { Owner, Tokens } from "./bundle";
import type { TokenHistory } from "./token-log";

/** The values that identify a stack, and that its state keeps for life. */
export interface Identity {
  owner: Owner;
  /** The key of the digests that stand in the plain state, so that they give no secret away. It is in no bundle. */
  digestKey: string;
  tokens: Tokens;
  history?: TokenHistory;
}

/** The user's own tokens come first. */
export const chooseTokens = (spec: Spec, otherwise: Tokens): Tokens => ({
  server: spec.token ?? otherwise.server,
  agent: spec.agentToken ?? otherwise.agent,
});

/** The tokens of a cluster that was adopted with those, once the user's own and the renewed ones are counted. */
export function tokensSinceAdoption(spec: Spec, { tokens, history }: Identity, adopted: Tokens): Tokens {
  const { server, agent } = chooseTokens(spec, { ...adopted, ...history?.renewed });
  const isReplaced = server !== adopted.server && !server.endsWith(`:${adopted.server}`);
  // Where agents have held the server token, it would go on letting them in.
  return { server, agent: isReplaced && agent === adopted.server ? tokens.agent : agent };
}
