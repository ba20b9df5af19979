import type { z } from "zod";
import type { Finding } from "../base/findings";
import { sortedEntries } from "../base/lists";
import { checkNodes } from "../config/checks";
import { faultsOf, wording } from "../config/explain";
import type { NetbootSpec } from "../config/keys/netboot";
import { limits } from "../config/limits";
import { isBootServer } from "../config/roles";
import { salvage } from "../config/salvage";
import { schema, schemaWithHosts, type Spec } from "../config/schema";
import { asRefusal, type Fault, isMap, shapeOf } from "../config/shape";
import { tidy } from "../config/tidy";
import { featuresOf } from "../features";
import { checkKeys, checkNetboot } from "../render/netboot/checks";
import { isNetbooted, templateEntries } from "../render/netboot/templates";
import { distributionOf } from "../software";
import { checkDistributionKeys } from "../software/check-keys";
import { checkMachines, markVms } from "./machines/config";
import { checkBootServer } from "./boot-server";

const shape = shapeOf(schema);
const missing = "is missing. Add it, or `netboot`; docs/config.md says what they take";

export interface Parsed {
  /** Present if the config has the right shape. */
  spec?: Spec;
  /** Otherwise, its sound part: fit for finding more faults, and for nothing else. */
  draft?: Spec;
  findings: Finding[];
}

/** The spec, and all that is wrong with it. */
export function parseSpec(config: unknown, secretKeys: string[] = []): Parsed {
  const count = isMap(config) && isMap(config.nodes) ? Object.keys(config.nodes).length : 0;
  if (count > limits.nodes) {
    const message = `there are ${count}, and the limit is ${limits.nodes}. Split them over several stacks`;
    return { findings: [asRefusal({ path: ["nodes"], message })] };
  }

  const faults: Fault[] = [];
  const tidied = tidy(config, shape, [], faults);
  markVms(tidied, faults);
  const parsed = schemaWithHosts.safeParse(tidied, { error: wording });
  const lost = parsed.error?.issues.flatMap(faultsOf) ?? [];
  if (isMap(tidied) && !tidied.nodes && !tidied.netboot) lost.push({ path: ["nodes"], message: missing });
  faults.push(...lost);

  const data = parsed.data ?? salvage(schemaWithHosts, tidied, { version: "unknown" });
  if (!data) return { findings: faults.map(asRefusal) };
  const unfit = data.netboot ? checkKeys(data) : [];
  const given = data.netboot ? toNetbootSpec(data, data.netboot, secretKeys) : toSpec(data, secretKeys);
  // No image has bootstrap-http's program, and a boot server's nodes are to download nothing.
  if (given.bootServer && isMap(tidied) && tidied.bootstrapHttp === undefined) given.bootstrapHttp = false;
  const { normalise, readySeconds } = distributionOf(given);
  const timeouts = isMap(tidied) && isMap(tidied.timeouts) ? tidied.timeouts : {};
  if (readySeconds && timeouts.readySeconds === undefined)
    given.timeouts = { ...given.timeouts, readySeconds };
  const spec = normalise(given, faults);
  const crossed = [
    ...(isNetbooted(spec) ? [...unfit, ...checkNetboot(spec)] : checkNodes(spec)),
    ...checkDistributionKeys(spec),
    ...checkMachines(spec, data.nodes),
    ...featuresOf(spec).flatMap((feature) => feature.check?.(spec) ?? []),
  ];
  crossed.push(...checkBootServer(spec, crossed));
  if (faults.length === 0) return { spec, findings: crossed };

  const sure = crossed.filter((finding) => !lost.some((fault) => mayFollowFrom(fault, finding)));
  return { draft: spec, findings: [...faults.map(asRefusal), ...sure] };
}

type Data = z.output<typeof schemaWithHosts>;

function toNetbootSpec(data: Data, netboot: NetbootSpec, secretKeys: string[]): Spec {
  const nodes = schemaWithHosts.shape.nodes.parse(templateEntries(netboot));
  const bootServer = toSpec(data, secretKeys).nodes.find(isBootServer);
  return { ...toSpec({ ...data, nodes }, secretKeys), ...(bootServer && { bootServer }) };
}

function toSpec({ ssh, nodes = {}, ...rest }: Data, secretKeys: string[]): Spec {
  return {
    ...rest,
    secretKeys,
    nodes: sortedEntries(nodes).map(([name, node]) => ({ ...node, name, ssh: { ...ssh, ...node.ssh } })),
  };
}

/** Whether a finding may be a mere consequence of leaving a faulty value out of the draft. */
function mayFollowFrom({ path }: Fault, { code, node, key }: Finding): boolean {
  const [top, name, nodeKey] = path.map(String);
  if (key === path.join(".")) return true;
  if (top === "machines") return code === "vm-address" || code === "in-dhcp-pool";
  if (top === "netboot") return key === "nodes" || key === "netboot.servers";
  if (top !== "nodes") return false;
  // Two nodes may share a host if their SSH ports differ.
  if (nodeKey === "ssh") return code === "shared-host";
  return (
    [undefined, "host", "role"].includes(nodeKey) &&
    (key === "nodes" || (name !== undefined && node === name))
  );
}
