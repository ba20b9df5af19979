// Letting go of objects and charts, so that another tool can manage them.
import { isDeepStrictEqual } from "node:util";
import { type Finding, refusal } from "../base/findings";
import type { Spec } from "../config/schema";
import { type LiveMetadata, managerAnnotation, ownFields } from "./live";

export const checkHandOver = ({ handOver, charts }: Spec): Finding[] =>
  handOver.charts.flatMap((name, index) =>
    Object.hasOwn(charts, name)
      ? []
      : refusal({
          code: "hand-over-unknown-chart",
          key: `handOver.charts.${index}`,
          cause: `\`charts\` has no ${name}.`,
          remedy:
            "Keep the chart's entry until one `pulumi up` has handed it over. After that, take it out of both lists.",
        }),
  );

/** The warnings of a file are all of objects that may be missing from it. Those would be deleted, and not handed over. */
export const refuseIfMissing = (finding: Finding): Finding =>
  finding.severity === "refusal"
    ? finding
    : refusal({
        code: "hand-over-files-missing",
        key: "handOver.manifests",
        cause: finding.cause,
        remedy:
          "Keep the files in place until one `pulumi up` has handed them over. After that, take the entry out.",
      });

/**
 * The patch after which Bramble owns none of the object's fields, or nothing if that is so already. The fields keep their
 * values. One annotation stays Bramble's: on an object with no manager at all, the API server would make one up for
 * every field, and the next manager would conflict with that.
 */
export function disowningPatch(metadata: LiveMetadata): object | undefined {
  const own = ownFields(metadata);
  const fieldsV1 = { "f:metadata": { "f:annotations": { [`f:${managerAnnotation}`]: {} } } };
  if (!own || isDeepStrictEqual(own.fieldsV1, fieldsV1)) return undefined;
  const managedFields = metadata.managedFields?.map((each) => (each === own ? { ...own, fieldsV1 } : each));
  // With its version, the patch fails if another manager has written meanwhile.
  return { metadata: { resourceVersion: metadata.resourceVersion, managedFields } };
}
