import type { Spec } from "../config/schema";
import { changedFiles, type ComparedNode } from "../model/applied";
import type { HostFile, Tokens } from "../model/bundle";
import { tokenKinds } from "../model/token-log";
import { distributionOf } from "../software";

/** The tokens that the node holds, and that its bundle replaces. */
export function replacedTokens(node: ComparedNode, spec: Spec): { kind: keyof Tokens; file: HostFile }[] {
  const { tokenPaths } = distributionOf(spec);
  const changed = changedFiles(node).filter(({ path }) => node.report.digests[path]);
  return tokenKinds.flatMap((kind) => {
    const file = changed.find(({ path }) => path === tokenPaths[kind]);
    return file ? { kind, file } : [];
  });
}
