// A boot server's bundle, which carries the seeds.
import type { Finding } from "../../base/findings";
import type { NodeSpec, Spec } from "../../config/schema";
import type { Bundle, HostFile, LocalFiles } from "../../model/bundle";
import { seedFolder } from "../../software/bootserver/generations";
import { type Materials, renderBundle } from "../bundle";
import { readLocalFiles } from "../local-files";
import type { Seed } from "./seed";
import type { SeedKind } from "./templates";

export type Seeds = (readonly [SeedKind, Seed])[];

/** The stack as its boot server sees it: it is the only node, and the cluster's `steps` and `reboot` are not for it. */
export const bootServerSpec = (spec: Spec): Spec => ({
  ...spec,
  nodes: spec.bootServer ? [spec.bootServer] : [],
  steps: [],
  files: [],
  reboot: undefined,
});

/** What the boot server's own entry names on this machine. Faults of the cluster's keys are told with the cluster's. */
export function readBootServerFiles(spec: Spec): { local: LocalFiles; findings: Finding[] } {
  if (!spec.bootServer) return { local: { steps: [], texts: {}, artifacts: [] }, findings: [] };
  const { local, findings } = readLocalFiles(bootServerSpec(spec));
  return { local, findings: findings.filter(({ key }) => key?.startsWith("nodes.")) };
}

const seedFiles = (seeds: Seeds): HostFile[] =>
  seeds.flatMap(([seedKind, seed]) =>
    Object.entries(seed).map(([name, text]) => ({
      path: `${seedFolder}/${seedKind}/${name}`,
      text,
      secret: true,
      title: `the ${seedKind}s' seed`,
    })),
  );

/** `spec` is from `bootServerSpec`. */
export const renderBootServer = (spec: Spec, node: NodeSpec, materials: Materials, seeds: Seeds): Bundle =>
  renderBundle(spec, node, materials, seedFiles(seeds));
