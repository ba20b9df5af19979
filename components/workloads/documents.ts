// YAML as kubectl reads it. No message quotes the text, which may hold a secret.
import { isMap, isNode, isScalar, LineCounter, parseAllDocuments, type ScalarTag, visit } from "yaml";
import type { Document, ErrorCode } from "yaml";
import { yamlCause } from "../spec/words";
import type { Keys } from "./objects";

export interface Parsed {
  value: unknown;
  /** The line of the value at these keys, or of the nearest one above it. */
  lineOf(keys: Keys): number;
}

export interface Broken {
  line: number;
  problem: string;
}

/** What Kubernetes keeps of YAML 1.1. The library's own 1.1 would also make a number of `12:30` and of `.`. */
const oldTags: ScalarTag[] = [
  { tag: "tag:yaml.org,2002:int", default: true, test: /^0[0-7]+$/, resolve: (text) => parseInt(text, 8) },
  {
    tag: "tag:yaml.org,2002:bool",
    default: true,
    test: /^(?:[yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF|[tT]rue|TRUE|[fF]alse|FALSE)$/,
    resolve: (text) => /^(y|on|t)/i.test(text),
  },
];

const indent = "Line it up with the keys beside it, and quote a value that has `: ` in it";
const remedies: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "Indent with spaces",
  DUPLICATE_KEY: "Keep one of the two, or put a line of --- between two objects",
  BAD_INDENT: "Line it up with the keys beside it, and close each [ and {",
  BLOCK_AS_IMPLICIT_KEY: indent,
  MULTILINE_IMPLICIT_KEY: "Write `key: value`, with a space after the colon, and check the indentation",
  MISSING_CHAR: "Close each quote and bracket, and check the indentation",
  BAD_DQ_ESCAPE: "Put text with a \\ in single quotes",
  TAG_RESOLVE_FAILED: "Quote a value that starts with !",
  NON_STRING_KEY: "Quote a value that starts with {{. If this is a Helm template, list its chart in `charts`",
};

/** A quote that is left open is noticed only where the text ends, or at the next quote. */
function startOf(document: Document, offset: number): number {
  let start = offset;
  visit(document, {
    Scalar(_, { type, range }) {
      if (type?.startsWith("QUOTE") && range && range[0] < offset && offset <= range[1]) start = range[0];
    },
  });
  return start;
}

function faultOf(document: Document): { offset: number; problem: string } | undefined {
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const remedy = remedies[error.code] ?? "Check the indentation, and quote values with punctuation";
    return {
      offset: startOf(document, error.pos[0]),
      problem: `this is not valid YAML (${yamlCause(error)}). ${remedy}`,
    };
  }
  let fault;
  visit(document, {
    Alias(_, alias) {
      if (alias.resolve(document)) return;
      const problem = "a value starts with *, which YAML takes for an alias. Quote it";
      fault ??= { offset: alias.range?.[0] ?? 0, problem };
    },
  });
  return fault;
}

/** What copying from a web page leaves, and the parser stumbles over elsewhere. */
function pastedFromPage(text: string, { range }: Document.Parsed): Broken | undefined {
  const pattern = /^```|^ *\u00a0|^[ \w-]+:\u00a0/gm;
  pattern.lastIndex = range[0];
  const found = pattern.exec(text);
  if (!found || found.index > range[2]) return undefined;
  const problem =
    found[0] === "```"
      ? "``` is Markdown. Take those lines out"
      : "it has a no-break space. Type a plain one";
  return { line: text.slice(0, found.index).split("\n").length, problem };
}

function offsetOf(document: Document, keys: Keys): number {
  const parent = document.getIn(keys.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === keys.at(-1))?.key
    : document.getIn(keys, true);
  if (isNode(node) && node.range) return node.range[0];
  return keys.length > 0 ? offsetOf(document, keys.slice(0, -1)) : (document.contents?.range?.[0] ?? 0);
}

/** Each document that is not empty. */
export function parseDocuments(saved: string): (Parsed | Broken)[] {
  // The library takes a lone carriage return for no line break, and so a whole file for its first comment.
  // Files that were joined with `cat` have a byte order mark each.
  const text = saved.replace(/\r\n?/g, "\n").replace(/^\ufeff/gm, "");
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => lineCounter.linePos(offset).line;
  const documents = parseAllDocuments(text, {
    lineCounter,
    merge: true,
    stringKeys: true,
    customTags: (tags) => [...oldTags, ...tags],
  });
  return documents.flatMap((document): (Parsed | Broken)[] => {
    const fault = faultOf(document);
    if (fault)
      return [pastedFromPage(text, document) ?? { line: lineAt(fault.offset), problem: fault.problem }];
    const lineOf = (keys: Keys) => lineAt(offsetOf(document, keys));
    try {
      // Through JSON, so that no two places share what an alias names.
      const value: unknown = JSON.parse(JSON.stringify(document.toJS()));
      return value === null ? [] : [{ value, lineOf }];
    } catch {
      return [{ line: lineOf([]), problem: "its aliases cannot be expanded. Write their values out" }];
    }
  });
}
