// YAML as kubectl reads it, with the line of each value and of each fault.
import { type Document, isMap, isNode, isScalar } from "yaml";
import { type Broken, readYamlStream, type YamlDocument } from "../config/yaml";
import { loadValues } from "./kubectl-yaml";
import type { Keys } from "./objects";

/** Operators' CRDs come in files of several megabytes. */
export const maxFileBytes = 32 * 1024 * 1024;

export interface Parsed {
  value: unknown;
  /** The line of the value at these keys, or of the nearest one above it. */
  lineOf(keys: Keys): number;
}

function offsetOf(document: Document, keys: Keys): number {
  const parent = document.getIn(keys.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === keys.at(-1))?.key
    : document.getIn(keys, true);
  if (isNode(node) && node.range) return node.range[0];
  return keys.length > 0 ? offsetOf(document, keys.slice(0, -1)) : (document.contents?.range?.[0] ?? 0);
}

/** The library's own message would quote the text, which may hold a secret. */
function faultOf(error: unknown): Broken {
  const line = ((error as { mark?: { line: number } }).mark?.line ?? 0) + 1;
  return error instanceof RangeError
    ? { line, problem: "its aliases cannot be expanded. Write their values out" }
    : { line, problem: "this is not YAML that kubectl takes. Look for a control character or a !tag" };
}

/** `text` lies between two lines of ---. The slow reader, which knows lines and remedies, runs only for a message. */
function parsePart(text: string, linesBefore: () => number): (Parsed | Broken)[] {
  let read: YamlDocument[] | undefined;
  const withLines = () => (read ??= readYamlStream(text, { merge: true, stringKeys: true }));
  try {
    return loadValues(text).flatMap((value, index) => {
      function lineOf(keys: Keys): number {
        const found = withLines()[index];
        return linesBefore() + (found?.lineAt(offsetOf(found.document, keys)) ?? 1);
      }
      return value === null ? [] : [{ value, lineOf }];
    });
  } catch (error) {
    const { line, problem } = withLines().find(({ fault }) => fault)?.fault ?? faultOf(error);
    return [{ line: linesBefore() + line, problem }];
  }
}

/** Each document that is not empty. */
export function parseDocuments(saved: string): (Parsed | Broken)[] {
  // A lone carriage return is a line break too. Files that were joined with `cat` have a byte order mark each.
  const text = saved.replace(/\r\n?/g, "\n").replace(/^(\ufeff|%YAML .*)/gm, "");
  const starts = [0, ...[...text.matchAll(/\n---(?=\s|$)/g)].map(({ index }) => index + 1)];
  return starts.flatMap((start, part) =>
    parsePart(text.slice(start, starts[part + 1]), () => text.slice(0, start).split("\n").length - 1),
  );
}
