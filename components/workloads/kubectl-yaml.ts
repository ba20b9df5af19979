// The values of a YAML text, as the Go library under kubectl and Helm reads them. Like that library, js-yaml does not
// mind the indentation inside quotes and brackets. It is also many times as fast as `yaml`, which CRDs need.

interface JsYaml {
  Type: new (tag: string, options: object) => object;
  types: { merge: object };
  FAILSAFE_SCHEMA: { extend(types: { implicit: object[] }): object };
  loadAll(text: string, iterator: null, options: { schema: object }): unknown[];
}

// eslint-disable-next-line @typescript-eslint/no-require-imports -- the package has no types
const { Type, types, FAILSAFE_SCHEMA, loadAll } = require("js-yaml") as JsYaml;

/** A scalar that is no text. As a key it keeps its spelling, since js-yaml makes each key a string. */
class Typed {
  constructor(
    readonly text: string,
    readonly value: unknown,
  ) {}

  get [Symbol.toStringTag](): string {
    return "Typed";
  }

  toString(): string {
    return this.text;
  }
}

const scalar = (name: string, pattern: RegExp, valueOf: (text: string) => unknown) =>
  new Type(`tag:yaml.org,2002:${name}`, {
    kind: "scalar",
    resolve: (text: string | null) => pattern.test(text ?? ""),
    construct: (text: string) => new Typed(text, valueOf(text)),
  });

function numberOf(text: string): number {
  const digits = text.replace(/^[-+]|_/g, "");
  return (text.startsWith("-") ? -1 : 1) * Number(digits.replace(/^0(?=[0-7]+$)/, "0o"));
}

/** What Kubernetes keeps of YAML 1.1. A time such as `12:30`, and a date, stay text. */
const schema = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar("null", /^(?:|~|[nN]ull|NULL)$/, () => null),
    scalar(
      "bool",
      /^(?:[yYnN]|[yY]es|YES|[nN]o|NO|[oO]n|ON|[oO]ff|OFF|[tT]rue|TRUE|[fF]alse|FALSE)$/,
      (text) => /^(y|on|t)/i.test(text),
    ),
    scalar("int", /^[-+]?(?:\d[\d_]*|0x[\da-f][\da-f_]*|0o[0-7][0-7_]*|0b[01][01_]*)$/i, numberOf),
    // Go keeps as text what is too large for a number, such as the commit 12e4567.
    scalar("float", /^[-+]?(?:\.\d+|\d[\d_]*(?:\.[\d_]*)?)(?:e[-+]?\d+)?$/i, (text) =>
      Number.isFinite(numberOf(text)) ? numberOf(text) : text,
    ),
    types.merge,
  ],
});

/** Each document's value, in which no two places share what an alias names. Throws if the text is not valid. */
export function loadValues(text: string): unknown[] {
  // Aliases of aliases can make a short text stand for more than the memory holds.
  let valuesLeft = 100_000 + text.length;

  function plain(value: unknown): unknown {
    if (valuesLeft-- === 0) throw new RangeError("Too many aliases.");
    if (value instanceof Typed) return value.value;
    if (Array.isArray(value)) return value.map(plain);
    if (typeof value !== "object" || value === null) return value;
    // That is what js-yaml makes of the key in `{{ name }}`.
    if ("[object Object]" in value) throw new Error("A key is a mapping.");
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner)]));
  }
  return loadAll(text, null, { schema }).map(plain);
}
