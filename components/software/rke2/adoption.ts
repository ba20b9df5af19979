import { refusal } from "../../base/findings";
import { describe } from "../../model/describe";
import type { Feature } from "../../model/feature";

/** `adopt` takes over what another stack built. Bramble cannot read the settings of an RKE2 that was installed otherwise. */
export const adoption: Feature = {
  checkHosts: ({ reachable }) =>
    reachable
      .filter(({ adopted, report }) => adopted && !report.owner)
      .map((node) =>
        refusal({
          code: "adopt-by-hand",
          node: node.name,
          key: "adopt",
          cause: `${describe(node)} runs an RKE2 that Bramble did not install, and cannot take over.`,
          remedy: `Take \`adopt\` out, and list other hosts. To erase this one instead, also set nodes.${node.name}.wipe: true.`,
        }),
      ),
};
