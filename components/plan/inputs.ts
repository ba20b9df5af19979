import { type Finding, refuseIfAny } from "../base/findings";
import type { Spec } from "../config/schema";
import type { LocalFiles } from "../model/bundle";
import { readLocalFiles } from "../render/local-files";
import { checkWorkloads } from "../workloads/check";
import { checkAddresses } from "../workloads/check-addresses";
import { type Manifests, readManifests } from "../workloads/manifests";
import { parseSpec } from "./parse";

/** The config, and the files on this machine that it names. */
export interface Inputs {
  spec: Spec;
  local: LocalFiles;
  manifests: Manifests;
  /** If one of these is a refusal, the rest is fit only for finding more faults. */
  findings: Finding[];
}

/** Needs no state and no host. It throws only if the config is too broken for any further check. */
export function readInputs(config: unknown, secretKeys: string[] = []): Inputs {
  const parsed = parseSpec(config, secretKeys);
  const spec = (parsed.spec ?? parsed.draft) as Spec;
  if (!spec) refuseIfAny(parsed.findings);
  const { local, findings } = readLocalFiles(spec);
  const manifests = readManifests(spec);
  // Netboot refuses charts and MetalLB, so anything else that is wrong with them is beside the point.
  const workloads = checkWorkloads(spec.netboot ? { ...spec, charts: {}, metallb: undefined } : spec, local);
  return {
    spec,
    local,
    manifests,
    findings: [
      ...parsed.findings,
      ...findings,
      ...manifests.findings,
      ...workloads,
      ...checkAddresses(spec, manifests),
    ],
  };
}
