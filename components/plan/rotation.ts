// Whether a living cluster can take new tokens.
import { createHash } from "node:crypto";
import { type Finding, refusal, warning } from "../base/findings";
import { namesOf } from "../base/lists";
import { isServer } from "../config/roles";
import type { Spec } from "../config/schema";
import { rotationFactsOf } from "../features/rotation";
import type { ComparedNode } from "../model/applied";
import type { Tokens } from "../model/bundle";
import { hasJoined, holdsEtcdData, type ReachableNode, type Situation } from "../model/situation";
import { tokenKeys, tokenKinds } from "../model/token-log";
import { distributionOf } from "../software";
import { moveAmong } from "./moves";
import { replacedTokens } from "./tokens";

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** `retired` has the digests of the tokens that the servers have seen replaced. */
function checkValues(servers: ComparedNode[], spec: Spec, retired: string[]): Finding[] {
  const { tokenPaths } = distributionOf(spec);
  const replaced = servers.flatMap((node) => replacedTokens(node, spec).map((each) => ({ ...each, node })));
  const [first] = replaced;
  if (!first) return [];
  const spent = [...retired, ...replaced.map(({ node, file }) => node.report.digests[file.path])];
  const wanted = (kind: keyof Tokens) =>
    first.node.bundle.hostFiles.find(({ path }) => path === tokenPaths[kind])?.text;
  const changes = (kind: keyof Tokens) => replaced.some((each) => each.kind === kind);

  function faultOf(kind: keyof Tokens, token: string): string | undefined {
    // An agent token that equals the old server token would keep that one alive.
    if ((changes(kind) || changes("server")) && spent.includes(sha256(token)))
      return "the cluster would take a token that it has replaced or set aside, and that may have leaked.";
    if (!changes(kind)) return undefined;
    if (wanted("server") === wanted("agent")) return "agents would hold the server token.";
    if (/^K10[0-9a-f]{64}::/.test(token))
      return "a K10 token is an existing cluster's, so it cannot be a new one.";
    return undefined;
  }
  return tokenKinds.flatMap((kind) => {
    const [key, token] = [tokenKeys[kind], wanted(kind)];
    const cause = token && faultOf(kind, token);
    if (!cause) return [];
    const remedy = [
      `For a generated token, give rotate.${key} a new value, and leave \`${key}\` out.`,
      `Or set \`${key}\` to a new password of your own, or to the one in ${tokenPaths[kind]} on a server.`,
    ];
    return refusal({ code: "unfit-new-token", key, cause, remedy });
  });
}

/** Bramble cannot know which cards were written, so it names all that would hold the token. */
function reportCards(servers: ComparedNode[], spec: Spec): Finding[] {
  const kinds = new Set(servers.flatMap((node) => replacedTokens(node, spec).map(({ kind }) => kind)));
  if (kinds.size === 0) return [];
  const what = kinds.size > 1 ? "both tokens" : `the ${[...kinds][0]} token`;
  const holders = spec.nodes.filter(
    (node) => isServer(node) || (kinds.has("agent") && node.role === "agent"),
  );
  return [
    warning({
      code: "tokens-rotate",
      cause: `This run replaces ${what}. Cards and user-data that were written earlier for ${namesOf(holders)} then cannot join.`,
      remedy: "If you keep any, write them again after this run, with `bramble cards`.",
    }),
  ];
}

/** The checks that need only what each node was last given. */
export function checkNewTokens(nodes: ComparedNode[], spec: Spec, retired: string[] = []): Finding[] {
  const servers = nodes.filter(isServer);
  const faults = checkValues(servers, spec, retired);
  return faults.length > 0 ? faults : reportCards(servers, spec);
}

export function checkAllThere({ unreachable }: Situation, what: string): Finding[] {
  const away = unreachable.filter((node) => isServer(node) && node.offline);
  if (away.length === 0) return [];
  return [
    refusal({
      code: "rotation-needs-all-servers",
      cause: `Every server must get ${what}, and ${namesOf(away)} is down.`,
      remedy: "Bring that server back first, or delete its entry.",
    }),
  ];
}

/** A server that is to leave gets no new token. It would take the old one until then, and not start after a power cut. */
function checkNoneLeaves({ spec, cluster }: Situation): Finding[] {
  const stays = (name: string) => spec.nodes.some((node) => node.name === name && isServer(node));
  const leaving = cluster?.members.filter(({ name, silent }) => name && !silent && !stays(name)) ?? [];
  if (leaving.length === 0) return [];
  return [
    refusal({
      code: "rotation-while-leaving",
      cause: `${namesOf(leaving)} would leave etcd in the run that replaces a token, and might not start again meanwhile.`,
      remedy: `Keep ${namesOf(leaving)} listed as a server for this run, and make that change in the next.`,
    }),
  ];
}

/** A server that has moved joins again before the others restart, while they still take only the old token. */
function checkNoneRejoins({ spec, reachable, cluster }: Situation): Finding[] {
  const move = moveAmong(reachable.filter(holdsEtcdData), cluster);
  const moved = move?.way === "rejoin" ? move.displaced.filter(isServer) : [];
  const takesNewToken = (node: ReachableNode) =>
    !replacedTokens(node, spec).some(({ kind }) => kind === "server");
  if (moved.length === 0 || move?.inPlace.filter(isServer).some(takesNewToken)) return [];
  return [
    refusal({
      code: "rotation-while-moving",
      cause: `${namesOf(moved)} has a new address, and cannot join again in the run that replaces the server token.`,
      remedy: [
        "Take the new `token` or rotate.token back for this run, and set another new value in the next.",
        `If a run has already made or used that token, delete the entry of ${namesOf(moved)} for this run instead.`,
      ],
    }),
  ];
}

export function checkRotation(situation: Situation): Finding[] {
  const { spec } = situation;
  const servers = situation.reachable.filter((node) => isServer(node) && hasJoined(node));
  const retired = servers.flatMap((node) => rotationFactsOf(node).retiredTokens);
  // A server that does not read the token when it starts can get it at any later time.
  const atStart = servers.flatMap((node) => replacedTokens(node, spec)).filter(({ file }) => file.restarts);
  return [
    ...checkNewTokens(servers, spec, retired),
    ...(atStart.length > 0 ? checkAllThere(situation, "the new token") : []),
    ...(atStart.length > 0 ? checkNoneLeaves(situation) : []),
    ...(atStart.some(({ kind }) => kind === "server") ? checkNoneRejoins(situation) : []),
  ];
}
