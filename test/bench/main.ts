// `npm run bench`. docs/speed.md has the method.
import os from "node:os";
import { parseArgs } from "node:util";
import * as lab from "../lab/client";
import { hostNames } from "../stories/support/hosts";
import { clusterRound } from "./cluster";
import { objectsRound } from "./objects";
import { processorRounds } from "./processor";
import { breakdown, figures, passes } from "./report";
import { few, grownRounds, scaleRounds } from "./scale";
import { say } from "./tools";

const allRows = ["build", "noop", "add", "logins", "status", "cpu", "objects", "scale", "grown"];
const usage = `usage: npm run bench -- [--rounds 5] [--hosts 60] [--nodes 30] [${allRows.join(" | ")}]...`;

function readOptions() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rounds: { type: "string", default: "5" },
      hosts: { type: "string", default: "60" },
      nodes: { type: "string", default: "30" },
    },
  });
  const [rounds, many, grown] = [values.rounds, values.hosts, values.nodes].map(Number);
  const known = positionals.every((row) => allRows.includes(row));
  if (!known || ![rounds, many, grown].every(Number.isInteger) || rounds < 1 || Math.min(many, grown) <= few)
    throw new Error(usage);
  const rows = allRows.filter((row) => positionals.length === 0 || positionals.includes(row));
  const last = hostNames(Math.max(...rows.map((row) => ({ scale: many, grown })[row] ?? 7))).at(-1);
  if (Number(last.replace("pi-", "")) > 80) throw new Error(`This needs ${last}, and the lab ends at pi-80.`);
  return { rows, rounds, few, many, grown };
}

async function collect({ rows, rounds, many, grown }) {
  const samples = {};
  const wants = (...some) => some.some((row) => rows.includes(row));
  const record = (figures) => {
    for (const [key, value] of Object.entries(figures)) {
      (samples[key] ??= []).push(value);
      if (typeof value === "number") console.error(`    ${key}: ${Number(value.toFixed(2))}`);
    }
  };
  for (let round = 0; round < rounds && wants("build", "noop", "add", "logins", "status"); round++) {
    say(`Round ${round + 1} of ${rounds}`);
    await clusterRound(round, wants, record);
  }
  for (let round = 0; round < rounds && wants("objects"); round++) await objectsRound(round, record);
  if (wants("cpu")) await processorRounds(rounds, record);
  if (wants("scale")) await scaleRounds(rounds, many, record);
  if (wants("grown")) await grownRounds(rounds, grown, record);
  return samples;
}

async function main() {
  const options = readOptions();
  const ownLab = !process.env.BRAMBLE_LAB_FIRST_HOST;
  try {
    if (ownLab) {
      say("The benchmark replaces any lab that is running. Its first start takes as long as `npm start`.");
      await lab.down();
    }
    const tools = (await lab.up(0)).stderr.match(/the \w+ tools/)[0];
    const samples = await collect(options);
    const machine = `${os.availableParallelism()} cores (${os.cpus()[0].model}), Node ${process.versions.node}`;
    console.log(`Medians of ${options.rounds}, with the range, on ${machine} and ${tools}:\n`);
    console.log(figures(samples, options));
    if (samples.build) console.log(`\nThe median build:\n\n${breakdown(samples.build, samples.buildSpans)}`);
    if (options.rows.includes("noop")) console.log(`\n${passes(samples)}`);
    if (samples.add)
      console.log(`\nThe median run that adds an agent:\n\n${breakdown(samples.add, samples.addSpans)}`);
  } finally {
    if (ownLab) await lab.down();
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
