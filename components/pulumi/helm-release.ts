import * as pulumi from "@pulumi/pulumi";
import { dirname, join, relative } from "node:path";
import type { ChartSpec } from "../config/keys/workloads";
import { hasEmptyList, readValues } from "../workloads/values";
import { KubeResource } from "./kube-object";

export const releaseType = "kubernetes:helm.sh/v3:Release";

/** Relative, because it is an input: another laptop must see no diff. */
const keepData = () =>
  relative(
    process.cwd(),
    join(dirname(require.resolve("pulumi-bramble/package.json")), "scripts/helm/keep-data.js"),
  );

export interface Release extends ChartSpec {
  name: string;
  /** Whether one of its keys may hold a secret. */
  isSecret?(key: keyof ChartSpec): boolean;
  /** Leave its volume claims and the like, when it is uninstalled or no longer has them. */
  keepsData?: boolean;
  /** A text that differs from the last one, which makes Helm upgrade the release. `helm history` shows it. */
  reasonToUpgrade?: string;
}

/**
 * A real Helm release. The provider's Chart component runs no hooks, puts secret values in plain state, and previews
 * the deletion of all its objects whenever the kubeconfig is about to be fetched again.
 */
export function helmRelease(
  id: string,
  release: Release,
  options: pulumi.CustomResourceOptions,
): pulumi.Resource {
  const { name, namespace, chart, version, repo, values, valuesFiles } = release;
  const hidden = <T>(key: keyof ChartSpec, value: T) =>
    release.isSecret?.(key) ? pulumi.secret(value) : value;
  // The provider reads the files by itself, and would take an encrypted one as it is.
  const { merged, decrypted } = readValues(name, release);
  const inputs = {
    compat: "true",
    name,
    namespace,
    chart: hidden("chart", chart),
    version,
    repositoryOpts: repo ? hidden("repo", { repo }) : undefined,
    values: decrypted ? pulumi.secret(merged) : hidden("values", values),
    valueYamlFiles: (decrypted ? [] : valuesFiles).map((path) => new pulumi.asset.FileAsset(path)),
    // Only where it matters, since a new input upgrades the release.
    allowNullValues: hasEmptyList(merged) || undefined,
    description: release.reasonToUpgrade,
    skipAwait: !release.wait,
    timeout: release.timeoutSeconds,
    postrender: release.keepsData ? keepData() : undefined,
  };
  return new KubeResource(releaseType, id, inputs, {
    ...options,
    ignoreChanges: release.reasonToUpgrade ? [] : ["description"],
  });
}
