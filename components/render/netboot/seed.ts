// What cloud-init fetches.
import { createHmac } from "node:crypto";
import { parse } from "yaml";
import { type Finding, warning } from "../../base/findings";
import { mayBeSecret } from "../../config/secrets";
import { formatUserData, formatYaml, installing } from "../../model/user-data";
import { withLogin } from "../cards/login";
import { type CloudConfig, merge } from "../cards/merge";
import { attempt, readSections } from "../cards/sections";
import type { ReadFile } from "../cards/user-files";
import { type PayloadMaterials, renderPayload } from "./payload";
import { type SeedKind, type NetbootedSpec, templateOf } from "./templates";

/** A NoCloud folder's files, by name. */
export type Seed = Record<"user-data" | "meta-data" | "vendor-data" | "network-config", string>;

/** The user's own part of the user-data: `firstBoot`'s snippets and, if it has keys, a login. */
export function readFirstBoot(
  spec: NetbootedSpec,
  read: ReadFile,
): { own: CloudConfig; findings: Finding[] } {
  const { config, keys, findings } = readSections({ firstBoot: spec.firstBoot }, read);
  let own = config;
  if (keys.length > 0) {
    attempt(findings, "firstBoot.authorizedKeys", () => {
      const login = withLogin(config, templateOf(spec, "agent"), { keys, needsRoot: false });
      own = login.config;
      findings.push(...login.findings);
    });
  }
  return { own, findings };
}

/** With `serveToken`, the agents' user-data holds none of Bramble's secrets. It may still hold the user's own. */
export function checkAgentSecrets(spec: NetbootedSpec): Finding[] {
  if (!spec.bootstrapHttp || !spec.bootstrapHttp.serveToken) return [];
  return (["registries", "proxy", "files", "agentConfig"] as const)
    .filter((key) => mayBeSecret(spec, key) || (key === "files" && spec.files.some((file) => file.secret)))
    .map((key) =>
      warning({
        code: "secret-in-agent-seed",
        key,
        cause: "it holds a secret, which is in the agents' user-data even with serveToken.",
        remedy: "Serve that user-data only to hosts that you trust.",
      }),
    );
}

/** The first line of the meta-data, by which a folder is known to be this stack's. */
export const signature = (stack: string): string => `# Written by Bramble for ${stack}\n`;

/** What tells a seed from any other, and what cloud-init records of the one that a host booted. */
export const instanceIdOf = (seed: Seed): string => parse(seed["meta-data"])["instance-id"];

export function renderSeed(
  spec: NetbootedSpec,
  seedKind: SeedKind,
  materials: PayloadMaterials,
  own: CloudConfig,
): Seed {
  const payload = installing(
    "/run/bramble-payload",
    renderPayload(spec, seedKind, materials),
    "bin/first-boot.sh",
  );
  const userData = formatUserData(merge(own, payload));
  // On a root that survives reboots, cloud-init runs again only when this changes.
  const revision = createHmac("sha256", materials.digestKey).update(userData).digest("hex").slice(0, 16);
  return {
    "user-data": userData,
    "meta-data": signature(materials.owner.stack) + formatYaml({ "instance-id": `bramble-${revision}` }),
    // cloud-init asks for each of these for ten seconds if it is missing.
    "vendor-data": "",
    "network-config": "",
  };
}
