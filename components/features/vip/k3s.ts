import type { Feature } from "../../feature";
import { refusal } from "../../findings";
import { formatConfig, userConfig } from "../../k3s/config";
import { isServer } from "../../spec/schema";

/** What k3s must do to serve the API on the floating address. */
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
  files: ({ api }, node) =>
    api.vip && isServer(node)
      ? [
          {
            path: "/etc/rancher/k3s/config.yaml.d/30-bramble-vip.yaml",
            text: formatConfig({ "tls-san+": [api.vip] }),
            restarts: true,
          },
        ]
      : [],
};
