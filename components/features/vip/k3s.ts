import type { Feature } from "../../feature";
import { refusal } from "../../findings";
import { userConfig } from "../../k3s/config";
import { isServer } from "../../spec/schema";

/** A k3s that is bound to one address would never answer on the floating one. */
export const vipInK3s: Feature = {
  check: (spec) =>
    spec.nodes
      .filter((node) => spec.api.vip && isServer(node))
      .filter((node) => !["0.0.0.0", "::"].includes(String(userConfig(spec, node)["bind-address"] ?? "::")))
      .map((node) =>
        refusal(
          `api.vip: ${node.name} has a bind-address, so it would not answer on ${spec.api.vip}.`,
          `Take bind-address out of serverConfig or nodes.${node.name}.config.`,
        ),
      ),
};
