// From a file or a kustomization to its documents: built, decrypted, and with lists expanded.
import { type Finding, refusal, warning } from "../base/findings";
import { isMap } from "../config/shape";
import { readSavedText } from "../config/text-file";
import { checkHeader, type Flaw, isKustomization } from "./check-object";
import { maxFileBytes, type Parsed, parseDocuments } from "./documents";
import { build, checkPinned, type Kustomization } from "./kustomize";
import { headerOf } from "./live";
import { type Keys, type KubeObject, valueAt } from "./objects";
import { checkGenerated, checkHidden, decryptBuilt, decryptFile, isEncrypted } from "./sops";
import { plainFilesIn, type Source } from "./sources";

/** What should be one object. */
export interface Item {
  value: unknown;
  /** Where the user finds the value at these keys. Slow, and so only for messages. */
  placeOf(keys: Keys): string;
  decrypted?: boolean;
  /** The value as it was before it was decrypted. */
  encrypted?: unknown;
  /** What is wrong with the way in which it was encrypted. */
  flaws?: Flaw[];
}

/** A document, or the items of the List that it is. */
function itemsOf(item: Item): Item[] {
  const { value, placeOf, encrypted } = item;
  if (!isMap(value) || !/List$/.test(String(value.kind)) || !Array.isArray(value.items))
    return [encrypted ? { ...item, flaws: checkHidden(encrypted) } : item];
  return value.items.flatMap((inner, index) =>
    itemsOf({
      ...item,
      value: inner,
      encrypted: valueAt(encrypted, ["items", index]),
      placeOf: (keys) => placeOf(["items", index, ...keys]),
    }),
  );
}

function parse(text: string, place: (line: number) => string, findings: Finding[]): Parsed[] {
  return parseDocuments(text).flatMap((document) => {
    if ("value" in document) return [document];
    findings.push(
      refusal({ code: "invalid-yaml", key: place(document.line), cause: `${document.problem}.` }),
    );
    return [];
  });
}

const isEmpty = (name: string): Finding =>
  warning({
    code: "empty-file",
    cause: `${name} is empty, so any object that it held is removed.`,
    remedy: "Fill it, or delete it.",
  });

/** Throws if it cannot decrypt, unless the names will do: a hand-over needs no more, and the key may be another tool's. */
function readFile(path: string, findings: Finding[], namesWillDo: boolean): Item[] {
  const text = readSavedText(path, maxFileBytes, "Split it");
  if (!text.trim()) findings.push(isEmpty(path));
  const place = (line: number) => `${path}, line ${line}`;
  const saved = parse(text, place, findings);
  const items = saved.map(({ value, lineOf }): Item => ({ value, placeOf: (keys) => place(lineOf(keys)) }));
  if (!saved.some(({ value }) => isEncrypted(value))) return items;
  return orAsSaved(items, namesWillDo, () =>
    parse(decryptFile(path), place, findings).map(({ value }, index) => ({
      value,
      placeOf: items[index]?.placeOf ?? (() => path),
      decrypted: true,
      encrypted: items[index]?.value,
    })),
  );
}

function orAsSaved(items: Item[], namesWillDo: boolean, decrypt: () => Item[]): Item[] {
  try {
    return decrypt();
  } catch (error) {
    const hasName = ({ value }: Item) =>
      checkHeader(value).length === 0 && !JSON.stringify(headerOf(value as KubeObject)).includes("ENC[");
    if (namesWillDo && items.every(hasName)) return items;
    throw error;
  }
}

const labelOf = (value: unknown) => `${valueAt(value, ["kind"])} ${valueAt(value, ["metadata", "name"])}`;

function readBuilt(kustomization: Kustomization, findings: Finding[], namesWillDo: boolean): Item[] {
  const { file } = kustomization;
  findings.push(...checkPinned(kustomization));
  const documents = parse(build(kustomization), (line) => `${file}, line ${line} of its build`, findings);
  if (documents.length === 0) findings.push(isEmpty(`The build of ${file}`));
  return documents.flatMap(({ value }) => {
    const item = { value, placeOf: () => `${file}, in ${labelOf(value)}` };
    if (!isEncrypted(value)) return [{ ...item, flaws: checkGenerated(value as KubeObject) }];
    return orAsSaved([item], namesWillDo, () => [
      { ...item, value: decryptBuilt(value), decrypted: true, encrypted: value },
    ]);
  });
}

/**
 * The other tool may have added the kustomization after Bramble had applied the folder's files one by one. So a
 * hand-over also takes the objects of those files, but for the ones of which the build has made others.
 */
function readHandedOver(kustomization: Kustomization, findings: Finding[]): Item[] {
  const listsNothing = Object.keys(kustomization.content).join().replace(",kind", "") === "apiVersion";
  const built = listsNothing ? [] : readBuilt(kustomization, findings, true);
  const wasBuilt = ({ kind, metadata }: KubeObject) =>
    built.some(({ value }) => {
      const other = value as KubeObject;
      return other.kind === kind && other.metadata.name.includes(metadata.name);
    });
  const others = plainFilesIn(kustomization.folder)
    .flatMap((path) => readFile(path, [], true).flatMap(itemsOf))
    .filter(({ value }) => checkHeader(value).length === 0 && !wasBuilt(value as KubeObject));
  return [...built, ...others];
}

/** Throws if the source cannot be read, built or decrypted. */
export function readSource(source: Source, findings: Finding[], handsOver: boolean): Item[] {
  const items =
    typeof source === "string"
      ? readFile(source, findings, handsOver)
      : handsOver
        ? readHandedOver(source, findings)
        : readBuilt(source, findings, false);
  return items.flatMap(itemsOf).filter(({ value }) => !(handsOver && isKustomization(value)));
}
