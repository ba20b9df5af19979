import { faultsOf, wording } from "../../config/explain";
import { kubeletMaySet, splitLabel } from "../../config/labels";
import type { NativeConfig, NodeSpec, Spec } from "../../config/schema";
import type { Fault, Path } from "../../config/shape";
import { listOf, overlay, userConfig } from "./config";
import { flagOf, kindOf } from "./flags";
import type { Member } from "./member";
import { valueOf } from "./values";

function readConfig(member: Member, config: NativeConfig, path: Path, faults: Fault[]): NativeConfig {
  const entries = Object.entries(config).flatMap(([key, value]) => {
    const flag = flagOf(key);
    const kind = kindOf(member.flags, flag);
    // Such a key is refused whatever its value.
    if (member.refusedFlags.has(flag)) return [[key, value]];
    const empty = listOf(value).join("") === "";
    // An empty list means something only on a node, where it replaces that of its role.
    if (empty && kind) return kind === "list" && path[0] === "nodes" ? [[key, []]] : [];

    const fault = (path: Path, message: string) => void faults.push({ path, message });
    const { data, error } = (member.values[flag] ?? valueOf(flag, kind)).safeParse(value, { error: wording });
    if (!/^[\w-]+$/.test(flag) || empty) {
      // A stray comma or a missing space can turn part of a secret into a key, so the key is not printed.
      fault(
        path,
        "holds a key that is not a flag with a value. Write `flag: value`, and quote text with commas",
      );
    } else if (key !== flag && kind && kind !== "list") {
      fault([...path, key], `takes one value, so nothing can be appended. Write ${flag}`);
    } else if (error) {
      for (const each of error.issues.flatMap(faultsOf)) fault([...path, key, ...each.path], each.message);
    } else {
      return [[key, data]];
    }
    return [];
  });
  return Object.fromEntries(entries);
}

function withApiLabels(spec: Spec, node: NodeSpec): NodeSpec {
  const labels = listOf(userConfig(spec, node)["node-label"]).map(splitLabel);
  const refused = labels.filter(([key]) => !kubeletMaySet(key));
  return { ...node, labels: { ...Object.fromEntries(refused), ...node.labels } };
}

/** Gives the version and each flag's value one spelling. A value that has none is left out, and added to `faults`. */
export function normalise(member: Member, given: Spec, faults: Fault[]): Spec {
  const spec = {
    ...given,
    // Container tags spell the + as -, and download links as %2B.
    version: given.version
      .trim()
      .replace(
        /^v?(\d+\.\d+\.\d+(?:-rc\d+)?)(?:[+-]|%2B)(k3s\d+|rke2r\d+)$/i,
        (_, release: string, build: string) => `v${release}+${build.toLowerCase()}`,
      ),
    serverConfig: overlay({}, readConfig(member, given.serverConfig, ["serverConfig"], faults)),
    agentConfig: overlay({}, readConfig(member, given.agentConfig, ["agentConfig"], faults)),
  };
  const nodes = given.nodes.map((node) =>
    withApiLabels(spec, {
      ...node,
      config: readConfig(member, node.config, ["nodes", node.name, "config"], faults),
    }),
  );
  return member.normalise?.({ ...spec, nodes }) ?? { ...spec, nodes };
}
