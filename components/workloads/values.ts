// A chart's values, and what the provider would make of them that Helm would not.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Finding, refusal, warning } from "../base/findings";
import type { ChartSpec } from "../config/keys/workloads";
import { isMap } from "../config/shape";
import { cannotUse, readSavedText } from "../config/text-file";
import { maxFileBytes, parseDocuments } from "./documents";
import { type Keys, valueAt, walk } from "./objects";
import { ciphertextIn, decryptFile, isEncrypted, stillEncrypted } from "./sops";

type Values = Record<string, unknown>;

/** One document of a file of values, or the chart's `values`. */
interface Layer {
  values: Values;
  decrypted?: boolean;
  placeOf(keys: Keys): string;
  /** Whether nothing at all stands after the key, as in a chart's own values.yaml that was copied whole. */
  isBare(keys: Keys): boolean;
}

export interface ChartValues {
  /** The files and `values`, merged as Helm merges them. */
  merged: Values;
  /** Whether a file was encrypted with SOPS. */
  decrypted: boolean;
  findings: Finding[];
}

const merge = (earlier: Values, later: Values): Values => ({
  ...earlier,
  ...Object.fromEntries(
    Object.entries(later).map(([key, value]) => {
      const before = earlier[key];
      return [key, isMap(before) && isMap(value) ? merge(before, value) : value];
    }),
  ),
});

/** By the file's text. Several checks ask for the values, and a key on a smart card needs a touch at each use. */
const plainTexts = new Map<string, string>();

function readLayers(key: string, path: string, findings: Finding[]): Layer[] {
  const saved = readSavedText(path, maxFileBytes, "Split it");
  const decrypted = parseDocuments(saved).some((each) => "value" in each && isEncrypted(each.value));
  if (decrypted && !plainTexts.has(saved)) plainTexts.set(saved, decryptFile(path));
  const text = plainTexts.get(saved) ?? saved;
  const lines = text.split("\n");
  return parseDocuments(text).flatMap((document): Layer[] => {
    if ("problem" in document) {
      const place = `${path}, line ${document.line}`;
      findings.push(refusal({ code: "invalid-yaml", key: place, cause: `${document.problem}.` }));
      return [];
    }
    const { value: values, lineOf } = document;
    if (!isMap(values)) {
      findings.push(
        refusal({ code: "values-not-a-map", key, cause: `${path} must hold \`key: value\` lines.` }),
      );
      return [];
    }
    const isBare = (keys: Keys) => /^[^#]*:\s*(#.*)?$/.test(lines[lineOf(keys) - 1] ?? "");
    return [{ values, decrypted, placeOf: (keys) => `${path}, line ${lineOf(keys)}`, isBare }];
  });
}

/** Whether the chart gives those keys a value. Undefined if that cannot be told without loading it as Helm does. */
function defaultsOf({ chart, repo }: ChartSpec): (keys: Keys) => boolean | undefined {
  if (repo || !existsSync(join(chart, "Chart.yaml"))) return () => undefined;
  const file = join(chart, "values.yaml");
  const documents = existsSync(file) ? parseDocuments(readSavedText(file, maxFileBytes, "Split it")) : [];
  const hasSubcharts = existsSync(join(chart, "charts"));
  return (keys) =>
    documents.some((each) => "value" in each && (valueAt(each.value, keys) ?? null) !== null) ||
    (hasSubcharts ? undefined : false);
}

/** To Helm, a null takes a default away. The provider drops it on the way, whatever it is told, and the default stays. */
function checkNulls(chart: ChartSpec, layers: Layer[], merged: Values): Finding[] {
  const nulls = walk(merged).flatMap(([keys, value]) =>
    value === null && keys.every((key) => typeof key === "string") ? [keys] : [],
  );
  if (nulls.length === 0) return [];
  const hasDefault = defaultsOf(chart);
  return nulls.flatMap((keys) => {
    const layer = layers.findLast(({ values }) => valueAt(values, keys) === null) as Layer;
    const inFiles = layers.some(({ values }) => (valueAt(values, keys) ?? null) !== null);
    // A null in `values` is dropped even before the files are merged.
    const matters = (layer === layers.at(-1) && inFiles) || hasDefault(keys);
    if (matters === false) return [];
    const problem = {
      key: layer.placeOf(keys),
      cause: `${keys.join(".")} is null. Pulumi cannot pass a null to Helm, so the chart's default for it would stay.`,
      remedy:
        'Take the key out, or give it a value such as "", [] or false. To be rid of a default, take it out of a copy of the chart (`helm pull --untar`).',
    };
    return matters || !layer.isBare(keys)
      ? refusal({ code: "null-value", ...problem })
      : warning({ code: "null-value", ...problem });
  });
}

/** `key` is the chart's key in the config. */
export function readValues(key: string, chart: ChartSpec): ChartValues {
  const findings: Finding[] = [];
  const layers = chart.valuesFiles.flatMap((path, index) => {
    try {
      // Helm reads only the first document.
      return readLayers(`${key}.valuesFiles.${index}`, path, findings).slice(0, 1);
    } catch (error) {
      findings.push(cannotUse(`${key}.valuesFiles.${index}`, path, error));
      return [];
    }
  });
  layers.push({ values: chart.values, placeOf: () => `${key}.values`, isBare: () => false });
  const merged = layers.map(({ values }) => values).reduce(merge);
  for (const { values, placeOf } of layers)
    for (const keys of ciphertextIn(values))
      findings.push(
        refusal({ code: "encrypted-value", key: placeOf(keys), cause: `${stillEncrypted(keys)}.` }),
      );
  findings.push(...checkNulls(chart, layers, merged));
  return { merged, decrypted: layers.some(({ decrypted }) => decrypted), findings };
}

/** Unless it is told otherwise, the provider drops such a list, and the chart's default stays. */
export const hasEmptyList = (values: Values): boolean =>
  walk(values).some(([, value]) => Array.isArray(value) && value.length === 0);
