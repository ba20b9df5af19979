// The stack's memory of its tokens. Pulumi keeps only a resource's latest inputs, so each edit is added to a log.
import type { Spec } from "../config/schema";
import type { Tokens } from "./bundle";

/** The config key of each token, at the top level and under `rotate`. */
export const tokenKeys = { server: "token", agent: "agentToken" } as const;

export const tokenKinds = ["server", "agent"] as const;

/** What the config says of the tokens. Stacks have stored this, so its fields stay. */
export interface TokenWishes {
  token?: string;
  rotate: { token?: string; agentToken?: string };
  adopt?: true;
}

export interface LogEntry {
  /** 96 hexadecimal digits, which were drawn when the entry was made. Each token may take half. */
  random: string;
  wishes: TokenWishes;
}

export const wishesOf = ({ token, rotate, adopt }: Spec): TokenWishes => ({
  token,
  rotate: { token: rotate.token?.toString(), agentToken: rotate.agentToken?.toString() },
  adopt: adopt || undefined,
});

/** Reads what scripts/log-tokens.sh prints. */
export const parseLog = (text: string): LogEntry[] =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => ({ random: line.slice(0, 96), wishes: JSON.parse(line.slice(97)) }));

export interface TokenHistory {
  /** The tokens that `rotate` made last. They stay when the setting is taken out. */
  renewed: Partial<Tokens>;
  /** Every server token that the stack has had, oldest first. An older snapshot opens with one of them. */
  serverTokens: string[];
}

/** `first` is the server token that was generated with the stack. */
export function historyOf(log: LogEntry[], first: string): TokenHistory {
  let renewed: Partial<Tokens> = {};
  const asked: Partial<Tokens> = {};
  const serverTokens = [first];
  for (const { random, wishes } of log) {
    // An adoption reads the tokens that the cluster has now.
    if (wishes.adopt) renewed = {};
    for (const kind of tokenKinds) {
      const value = wishes.rotate[tokenKeys[kind]];
      if (value === undefined || value === asked[kind]) continue;
      asked[kind] = value;
      renewed[kind] = kind === "server" ? random.slice(0, 48) : random.slice(48);
    }
    serverTokens.push(wishes.token ?? renewed.server ?? first);
  }
  return { renewed, serverTokens };
}
