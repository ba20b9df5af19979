// Where the time of a `pulumi up` went, from the moments at which its lines came.

/** Resources that are made together count as one. */
const labelOf = (name) =>
  name
    .replace(/^cluster-/, "")
    .replace(/^(stage)-.*/, "$1")
    .replace(/^(.*-token|adopted)$/, "tokens");

/** Spans of { name, start, end }, by start: the preview, the program's start, each resource, and the end. */
export function timeline(lines, seconds) {
  const from = lines.findIndex(({ text }) => text.startsWith("Updating ("));
  const spans = new Map();
  for (const { at, text } of lines.slice(from)) {
    const [, type, name, verb] = text.match(/^ [+~] +(\S+) (\S+) (?:creat|updat)(ing|ed)\b/) ?? [];
    if (!/^(command|random|kubernetes):/.test(type)) continue;
    const label = labelOf(name);
    if (!spans.has(label)) spans.set(label, { name: label, start: at });
    if (verb === "ed") spans.get(label).end = at;
  }
  const resources = [...spans.values()];
  return [
    { name: "(preview)", start: 0, end: lines[from].at },
    { name: "(start of the program)", start: lines[from].at, end: resources[0].start },
    ...resources,
    { name: "(end of the run)", start: Math.max(...resources.map(({ end }) => end)), end: seconds },
  ];
}
