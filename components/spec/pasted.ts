import { parseDocument, visit } from "yaml";
import { isMap } from "./shape";
import { yamlCause } from "./words";

/** The keys of a YAML file that was pasted as text, or what is wrong with it, without quoting it. */
export function readPasted(text: string): { keys: Record<string, unknown> } | { problem: string } {
  const document = parseDocument(text, { merge: true });
  const [error] = document.errors;
  if (error) {
    return { problem: `line ${error.linePos?.[0].line} of its text is not valid YAML (${yamlCause(error)})` };
  }
  let dangling = false;
  visit(document, {
    Alias: (_, alias) => void (dangling ||= !alias.resolve(document)),
    // Here, unlike in the stack file itself, 0660 and 1.30 can be kept as they were typed.
    Scalar(_, scalar) {
      if (typeof scalar.value === "number") scalar.value = scalar.source;
    },
  });
  if (dangling)
    return { problem: "a value in its text starts with *, which YAML takes for an alias. Quote it" };
  const keys: unknown = document.toJS() ?? {};
  return isMap(keys)
    ? { keys }
    : { problem: "must be `key: value` lines, not a file's name or a command line" };
}
