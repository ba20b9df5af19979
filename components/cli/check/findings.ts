// The checks of a preview that need no state, no secret and no host.
import { existsSync } from "node:fs";
import { type Finding, textOf, warning } from "../../base/findings";
import { checkBundleSize } from "../../config/limits";
import type { Identity } from "../../model/identity";
import { type Inputs, readInputs } from "../../plan/inputs";
import { parseSpec } from "../../plan/parse";
import { renderBundle } from "../../render/bundle";
import { readBootServerFiles } from "../../render/netboot/boot-server";
import { checkAgentSecrets } from "../../render/netboot/seed";
import { isNetbooted } from "../../render/netboot/templates";
import { checkPorts, requestsOf } from "../../workloads/check-ports";
import { placeholder, type StackFile } from "./stack-file";

/** A bundle's size hardly depends on which stack it is for. */
const anyStack: Identity = {
  owner: { id: "unknown", stack: "unknown" },
  digestKey: "unknown",
  tokens: { server: "unknown", agent: "unknown" },
};

/** These checks take a config in which the others have refused nothing. */
function checkSoundInputs({ spec, local, manifests }: Inputs): Finding[] {
  const ports = checkPorts(spec, manifests, requestsOf(spec, manifests));
  if (isNetbooted(spec)) return [...ports, ...checkAgentSecrets(spec), ...readBootServerFiles(spec).findings];
  const sizes = spec.nodes.flatMap((node) =>
    checkBundleSize(node.name, renderBundle(spec, node, { ...anyStack, local }).plain),
  );
  return [...ports, ...sizes];
}

/** These are about a key, whatever its value is. */
const aboutKeys = ["unknown-key", "key-not-supported"];

/** Whether a finding judges the value of a placeholder, and so says nothing about the secret itself. */
const isAboutPlaceholder = (finding: Finding, encrypted: string[]): boolean =>
  !aboutKeys.includes(finding.code) &&
  (encrypted.includes(finding.key ?? "") || textOf(finding).includes(placeholder));

function checkConfig(config: unknown, { secretKeys, encrypted }: StackFile): Finding[] {
  const real = (findings: Finding[]) => findings.filter((finding) => !isAboutPlaceholder(finding, encrypted));
  const parsed = parseSpec(config, secretKeys);
  if (!parsed.spec && !parsed.draft) return real(parsed.findings);
  const inputs = readInputs(config, secretKeys);
  const findings = real(inputs.findings);
  if (findings.some(({ severity }) => severity === "refusal")) return findings;
  return [...findings, ...real(checkSoundInputs(inputs))];
}

const artifactsLeftOut = warning({
  code: "artifacts-not-here",
  key: "artifacts",
  cause: "that folder is not on this machine, so the release files were not checked.",
});

/** Reads the files that the config names, from the working folder. */
export function checkStackFile(file: StackFile): Finding[] {
  const { config, findings } = file;
  // Release files are too large for a repository, so the checkout of a pull request lacks them.
  const { artifacts, ...others } = config;
  const lacksArtifacts = typeof artifacts === "string" && artifacts !== "" && !existsSync(artifacts);
  return [
    ...findings,
    ...(lacksArtifacts ? [artifactsLeftOut] : []),
    ...checkConfig(lacksArtifacts ? others : config, file),
  ];
}
