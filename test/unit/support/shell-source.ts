// Reads the nodes' scripts as text: their functions, what each calls, and the variables and facts that it names.
import { library } from "../../../components/base/scripts";
import { memoised } from "../simulation/memo";

const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match.slice(1).find(Boolean));

const withoutComments = (text) => text.replace(/^\s*#.*$/gm, "");

/** By name, the text of each function. Of two with one name the later counts, as in bash. */
export function functionsIn(text) {
  const definitions = withoutComments(text).matchAll(/^(\w+)\(\) [{(](?: (.*)$|\n([^]*?)^[})]$)/gm);
  return new Map([...definitions].map(([, name, oneLine, lines]) => [name, oneLine ?? lines]));
}

export const namesDefinedIn = (text) => all(text, /^(\w+)\(\) [{(]/gm);

/** The words that stand where a command or its argument could, and not in a longer name or a path. */
export const wordsIn = memoised(
  (text) => new Set(all(withoutComments(text), /(?<![\w$./{-])([a-z]\w*)(?![\w./=-])/g)),
);

/** The text of a script, and of every function of the software's library that it can reach. */
export function reachedBy(script, folders) {
  const functions = functionsIn(`${library(folders)}\n${script}`);
  const reached = new Set([withoutComments(script)]);
  for (const text of reached) {
    const hooks = all(text, /run_hooks (\w+)|"(answer)_\$/g);
    const words = wordsIn(text);
    for (const [name, body] of functions)
      if (words.has(name) || hooks.some((kind) => name.startsWith(`${kind}_`))) reached.add(body);
  }
  return [...reached].join("\n");
}

/** The names in capitals that it reads, also in arithmetic. */
export function variablesReadIn(text) {
  const arithmetic = all(text, /\(\((.*?)\)\)/g).join(" ");
  return new Set([
    ...all(text, /\$\{?[#!]?([A-Z][A-Z0-9_]+)/g),
    ...all(arithmetic, /\b([A-Z][A-Z0-9_]+)\b(?!=)/g),
  ]);
}

export const variablesSetIn = (text) =>
  new Set(all(withoutComments(text), /(?<![\w"'$])([A-Z][A-Z0-9_]+)\+?=/g));

/** The names that it sets for one command alone, as in `NAME=value command`. To a function, they are arguments. */
export const variablesPassedIn = (text) =>
  all(withoutComments(text), /(?<![\w"'$])([A-Z][A-Z0-9_]+)=(?:\$\([^()]*\)|"[^"]*"|[\w$]*) [a-z]/g);

/** By name, how each fact is reported: as a "text", a "flag" or a "list". */
export function factsReportedIn(text) {
  const lists = [
    ...all(text, /\bfacts (\w+)/g),
    ...all(text, /\bbegin_lists ([\w ]+)/g).flatMap((names) => names.trim().split(" ")),
  ];
  return Object.fromEntries([
    ...all(text, /(?<!::)\bfact (\w+)/g).map((name) => [name, "text"]),
    ...all(text, /(?:^|; |then |else )\s*flag (\w+)|\{ flag (\w+)/gm).map((name) => [name, "flag"]),
    ...lists.map((name) => [name, "list"]),
  ]);
}
