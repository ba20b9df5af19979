// The benchmark's figures as the tables of docs/speed.md. `samples` holds a list for each figure, one a round.
import { firstRelease } from "./processor";

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

const s = (seconds) => `${seconds.toFixed(1)} s`;
const mb = (megabytes) => `${megabytes.toFixed(0)} MB`;
const met = (holds) => (holds ? "yes" : "**no**");
const table = (head, body) =>
  [head, head.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");

export function figures(samples, { rows, few, many, grown }) {
  const m = (key) => median(samples[key]);
  const most = (key) => Math.max(...samples[key]);
  const spread = (key) => `${s(m(key))} (${Math.min(...samples[key]).toFixed(1)}-${most(key).toFixed(1)})`;
  const timed = (work, key, beside, limit) => [
    ...[work, spread(key), beside, s(limit)],
    met(m(key) <= limit),
  ];
  const growth = many / few;

  const makers = {
    build: () => [
      timed(
        "3 servers + 3 agents, blank to Ready",
        "build",
        `floor ${spread("floorBuild")}, minimal ${s(m("minimal"))}`,
        1.2 * m("floorBuild") + m("minimal"),
      ),
      ["The same run to its end, with bootstrap-http", spread("wholeBuild"), "", "", ""],
    ],
    noop: () => [
      timed("No-op `pulumi up`", "noOp", `minimal ${spread("minimal")}`, 1.5 * m("minimal")),
      ["Nodes that it restarts", most("restarts"), "", 0, met(most("restarts") === 0)],
    ],
    add: () => [
      timed(
        "Add one agent",
        "add",
        `no-op ${s(m("noOp"))}, floor's join ${spread("floorJoin")}`,
        m("noOp") + 1.2 * m("floorJoin"),
      ),
    ],
    logins: () => [
      ["SSH logins per node, no-op preview", most("previewLogins"), "", 1, met(most("previewLogins") <= 1)],
      ["SSH logins per node, build", most("buildLogins"), "", 2, met(most("buildLogins") <= 2)],
    ],
    status: () => [
      timed("`bramble status` of 6 hosts", "status", `Pulumi's export of the state ${spread("export")}`, 3),
    ],
    objects: () => [
      timed(
        "200 objects, 40 of them CRDs of 300 KB",
        "objects",
        `kubectl ${spread("objectsKubectl")}, no-op ${s(m("noOpWithoutObjects"))}`,
        3 * m("objectsKubectl") + m("noOpWithoutObjects"),
      ),
      timed(
        "The no-op after it",
        "noOpWithObjects",
        `without them ${spread("noOpWithoutObjects")}`,
        2 * m("noOpWithoutObjects"),
      ),
    ],
    cpu: () => [
      ...["Survey", "Build"].map((work) => {
        const [now, first] = [m(`now${work}Cpu`), m(`first${work}Cpu`)];
        const times = [
          `${now.toFixed(2)} s`,
          `${firstRelease} ${first.toFixed(2)} s`,
          `${(first / 2).toFixed(2)} s`,
        ];
        return [`Processor time on a node, ${work.toLowerCase()}`, ...times, met(now <= first / 2)];
      }),
      [
        "Processor time on a node, no-op `pulumi up`",
        `${m("nowNoOpCpu").toFixed(2)} s`,
        `${firstRelease} ${m("firstNoOpCpu").toFixed(2)} s`,
        "",
        "",
      ],
    ],
    grown: () => [
      timed(
        `No-op preview of ${grown} built nodes`,
        "builtMany",
        `${few} nodes ${spread("builtFew")}`,
        (grown / few) * m("builtFew"),
      ),
    ],
    scale() {
      const limit = Math.min(growth * m("fewMegabytes"), 1000);
      const [work, beside] = [`Preview of ${many} hosts`, `${few} hosts`];
      return [
        timed(`${work}, time`, "manySeconds", `${beside} ${spread("fewSeconds")}`, growth * m("fewSeconds")),
        [
          ...[`${work}, memory`, mb(m("manyMegabytes")), `${beside} ${mb(m("fewMegabytes"))}`],
          ...[mb(limit), met(m("manyMegabytes") <= limit)],
        ],
      ];
    },
  };
  return table(
    ["Work", "Bramble", "Beside", "At most", "Met"],
    rows.flatMap((row) => makers[row]()),
  );
}

/** Of one real run, so that its spans fit together: the one that took the median time, or the next longer. */
export function breakdown(times, spans) {
  const middle = times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];
  const body = spans[times.indexOf(middle)].map(({ name, start, end }) => [name, s(start), s(end - start)]);
  return table(["Resource", "Starts at", "Takes"], body);
}

/** `pulumi up` runs the program twice. Each pass of a no-op is like a preview, but only the first logs in. */
export const passes = ({ minimalPass, unsurveyedPass, pass }) =>
  table(
    ["A no-op preview of", "Takes"],
    [
      ["The minimal program", s(median(minimalPass))],
      ["Bramble with `survey: false`", s(median(unsurveyedPass))],
      ["Bramble", s(median(pass))],
    ],
  );
