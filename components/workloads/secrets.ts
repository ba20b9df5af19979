import { isMap } from "../config/shape";
import type { Flaw } from "./check-object";
import { isKind, type Keys, type KubeObject, walk } from "./objects";

/** Matches `${secrets.NAME}`, but not GitHub's `${{ secrets.NAME }}`. */
const placeholder = /\$\{\s*secrets\.([\w-]+)\s*\}/g;

/** A mistyped placeholder. If it were let through, its own text would become the password. */
const nearMiss = /\$\{\s*secrets?[.:/][^}]*\}/i;

/** Anywhere else, a secret would show in diffs, and to whoever may read the object. */
const mayHoldOne = (object: KubeObject, keys: Keys) =>
  isKind(object, "Secret") && keys.length === 2 && keys[0] === "stringData";

const checkSpelling = (object: KubeObject): Flaw[] =>
  walk(object)
    .filter(
      ([keys, value]) => mayHoldOne(object, keys) && nearMiss.test(String(value).replace(placeholder, "")),
    )
    .map(([keys]) => ({
      keys,
      problem: "a placeholder is mistyped. Write ${secrets.NAME}, with a name of letters, digits, _ and -",
    }));

const checkNames = (object: KubeObject, secrets: Record<string, string>): Flaw[] =>
  walk(object).flatMap(([keys, value]) =>
    [...(typeof value === "string" ? value.matchAll(placeholder) : [])].flatMap(([, name = ""]) => {
      if (!mayHoldOne(object, keys)) {
        const problem = `\${secrets.${name}} stands only in a Secret's stringData. Put it there, and refer to that Secret`;
        return [{ keys, problem }];
      }
      if (Object.hasOwn(secrets, name)) return [];
      const problem = `secrets.${name} is not set. Run \`pulumi config set --secret --path bramble:secrets.${name}\``;
      return [{ keys, problem }];
    }),
  );

export const checkPlaceholders = (object: KubeObject, secrets: Record<string, string>): Flaw[] =>
  /\$\{[^}]*secret/i.test(JSON.stringify(object))
    ? [...checkSpelling(object), ...checkNames(object, secrets)]
    : [];

/** The text is put in after parsing, so it needs no quoting. */
export function withSecrets(object: KubeObject, secrets: Record<string, string>): KubeObject {
  if (!isKind(object, "Secret") || !isMap(object.stringData)) return object;
  const entries = Object.entries(object.stringData).map(([key, text]) => [
    key,
    String(text ?? "").replace(placeholder, (_, name: string) => secrets[name] as string),
  ]);
  return { ...object, stringData: Object.fromEntries(entries) };
}
