import type { z } from "zod";
import { featuresOf } from "../features";
import { type Finding, refusal } from "../findings";
import { sortedEntries } from "../lists";
import { checkNodes } from "./checks";
import { schema, type Spec } from "./schema";

/** The spec, if the config has the right shape, and all that is wrong with it. */
export function parseSpec(config: unknown, secretKeys: string[] = []): { spec?: Spec; findings: Finding[] } {
  const parsed = schema.safeParse(config);
  if (!parsed.success) return { findings: parsed.error.issues.map(explain) };

  const { ssh, nodes, ...rest } = parsed.data;
  const spec: Spec = {
    ...rest,
    secretKeys,
    nodes: sortedEntries(nodes).map(([name, node]) => ({ ...node, name, ssh: { ...ssh, ...node.ssh } })),
  };
  return {
    spec,
    findings: [...checkNodes(spec), ...featuresOf(spec).flatMap((feature) => feature.check?.(spec) ?? [])],
  };
}

function explain(issue: z.core.$ZodIssue): Finding {
  const message = issue.code === "invalid_key" ? issue.issues[0]?.message : issue.message;
  return refusal(`${issue.path.join(".") || "The config"}: ${message}`);
}
