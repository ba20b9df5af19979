import { statSync } from "node:fs";
import { join } from "node:path";
import { type Finding, refusal } from "../base/findings";
import type { ChartSpec } from "../config/keys/workloads";
import type { Spec } from "../config/schema";
import { cannotUse } from "../config/text-file";
import { readValues } from "./values";

function isLocalChart(path: string): boolean {
  const find = (file: string) => statSync(file, { throwIfNoEntry: false });
  const stats = find(path);
  return Boolean(
    stats?.isDirectory() ? find(join(path, "Chart.yaml")) : stats && /\.(tgz|tar\.gz)$/.test(path),
  );
}

function checkSource(key: string, { chart, repo, version }: ChartSpec): Finding[] {
  const isUrl = /^(oci|https?):\/\//.test(chart);
  if (repo && (isUrl || chart.includes("/")))
    return [
      refusal({
        code: "chart-name-with-repo",
        key: `${key}.chart`,
        cause: `with a \`repo\`, it is the chart's bare name.`,
        remedy: "Keep only the part after the last /, or take `repo` out.",
      }),
    ];
  if (repo || chart.startsWith("oci://")) {
    if (/^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/.test(version ?? "")) return [];
    return [
      refusal({
        code: "chart-version-needed",
        key: `${key}.version`,
        cause: "it must be one exact version, such as 1.2.3, so that nothing upgrades by surprise.",
        remedy: "`helm show chart` prints the newest.",
      }),
    ];
  }
  if (isUrl) return [];
  try {
    if (isLocalChart(chart)) return [];
  } catch (error) {
    return [cannotUse(`${key}.chart`, chart, error)];
  }
  return [
    refusal({
      code: "chart-not-found",
      key: `${key}.chart`,
      cause: `${chart} is no .tgz file, and no folder with a Chart.yaml.`,
      remedy:
        "A relative path starts at the folder of Pulumi.yaml. For a chart in a repository, set `repo` to its URL.",
    }),
  ];
}

export const checkCharts = ({ charts }: Spec): Finding[] =>
  Object.entries(charts).flatMap(([name, chart]) => [
    ...checkSource(`charts.${name}`, chart),
    ...readValues(`charts.${name}`, chart).findings,
  ]);
