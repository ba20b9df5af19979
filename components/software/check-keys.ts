import { isDeepStrictEqual } from "node:util";
import { type Finding, refusal } from "../base/findings";
import { runsDistribution } from "../config/roles";
import { schema, type Spec } from "../config/schema";
import type { Distribution } from "../model/distribution";
import { type ConfigKey, sharedKeys } from "../model/keys";
import { distributionOf, distributions } from ".";

interface Given {
  /** With * for a node's name. */
  pattern: string;
  key: string;
  node?: string;
}

const defaults = schema.parse({ version: "any", nodes: { any: { host: "any" } } });

const differing = (values: object, usual: object = {}): string[] =>
  Object.entries(values)
    .filter(([key, value]) => value !== false && !isDeepStrictEqual(value, usual[key as keyof object]))
    .map(([key]) => key);

/** The keys that the user has set to something other than their defaults. */
function givenKeys(spec: Spec): Given[] {
  return [
    ...[
      ...differing(spec, { ...defaults, secretKeys: spec.secretKeys, bootServer: spec.bootServer }),
      ...(spec.snapshots.s3 ? ["snapshots.s3"] : []),
    ].map((key) => ({ pattern: key, key })),
    ...spec.nodes.flatMap(({ name, ...node }) =>
      differing(node, defaults.nodes?.any).map((key) => ({
        pattern: `nodes.*.${key}`,
        key: `nodes.${name}.${key}`,
        node: name,
      })),
    ),
  ];
}

function takeOutOrSwitch(fits: (distribution: Distribution) => boolean): string {
  const other = Object.values(distributions).find(fits);
  return other ? `Take it out, or set \`distribution: ${other.name}\`.` : "Take it out.";
}

/** Refuses the keys and the roles that the distribution would ignore. */
export function checkDistributionKeys(spec: Spec): Finding[] {
  const { name, keys, alternatives, roles } = distributionOf(spec);
  const unused = givenKeys(spec).filter(({ pattern }) => ![...sharedKeys, ...keys].includes(pattern));
  return [
    ...unused.map(({ pattern, key, node }) =>
      refusal({
        code: "key-not-supported",
        node,
        key,
        cause: `it is not supported with ${name}.`,
        remedy:
          alternatives[pattern as ConfigKey] ??
          takeOutOrSwitch((other) => other.keys.includes(pattern as ConfigKey)),
      }),
    ),
    ...spec.nodes
      .filter((node) => runsDistribution(node) && !roles.includes(node.role))
      .map((node) =>
        refusal({
          code: "role-not-supported",
          node: node.name,
          key: `nodes.${node.name}.role`,
          cause: `the role ${node.role} is not supported with ${name}.`,
          remedy: takeOutOrSwitch((other) => other.roles.includes(node.role)),
        }),
      ),
  ];
}
