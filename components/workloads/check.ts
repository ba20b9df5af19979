import { type Finding, warning } from "../base/findings";
import type { Spec } from "../config/schema";
import { mayBeSecret } from "../config/secrets";
import type { LocalFiles } from "../model/bundle";
import { checkAddOns } from "./check-add-ons";
import { checkCharts } from "./check-charts";
import { checkHandOver } from "./hand-over";

const checkEncrypted = (spec: Spec): Finding[] =>
  Object.keys(spec.secrets)
    .filter((name) => !mayBeSecret(spec, `secrets.${name}`))
    .map((name) =>
      warning({
        code: "plain-secret",
        key: `secrets.${name}`,
        cause: "it is plain text in the config.",
        remedy: `Set it with \`pulumi config set --secret --path bramble:secrets.${name}\`, or wrap it in pulumi.secret().`,
      }),
    );

/** The faults of the workloads' keys. Those of the manifests come from reading them. */
export const checkWorkloads = (spec: Spec, local: LocalFiles): Finding[] => [
  ...checkEncrypted(spec),
  ...checkCharts(spec),
  ...checkHandOver(spec),
  ...checkAddOns(spec, local.artifacts),
];
