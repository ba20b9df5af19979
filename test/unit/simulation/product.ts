// Loads a private copy of the product, whose clock, environment, SSH and Pulumi are the simulation's.
import { transformSync } from "@swc/core";
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import net from "node:net";
import path from "node:path";
import { compileFunction } from "node:vm";
import { memoised } from "./memo";
import { sdk } from "./sdk";
import { quickPackages, shortcuts } from "./shortcuts";
import { knockOver, visitOver } from "./ssh";

const fileOf = (name) => require.resolve(`../../../components/${name}`);

/** The two entry points start by themselves, and export nothing that a caller could wait for. */
const openings = [
  ["async function build(name", "export async function build(name"],
  ["const operations: {", "export const operations: {"],
  ["main(command).catch", "Promise.resolve().catch"],
];

const compile = memoised(
  (source, filename) => {
    const jsc = { parser: { syntax: "typescript" }, target: "es2022" };
    const { code } = transformSync(source, { swcrc: false, jsc, module: { type: "commonjs" } });
    const given = ["exports", "require", "__dirname", "process", "console", "Date"];
    return compileFunction(code, given, { filename });
  },
  (source) => source,
);

/** What takes the place of a package. Nothing in the simulation starts a process or opens a socket. */
const packagesFor = (story) => ({
  ...sdk(() => story().run),
  ...quickPackages,
  "@pulumi/kubernetes/provider": {},
  "node:child_process": {},
  "node:net": { ...net, connect: undefined },
  "node:timers/promises": { setTimeout: (ms) => story().clock.sleep(ms / 1000) },
  "node:fs/promises": { stat: async (file) => fs.statSync(file) },
  "node:fs": { ...fs, createReadStream: () => "" },
});

/** The exports that take the place of the product's own: the way to the hosts, and what the hosts make no use of. */
const overridesFor = (story, load) => ({
  ...shortcuts,
  "plan/plan": (real) => ({ makePlan: (...args) => (story().run.plan = real.makePlan(...args)) }),
  "base/findings": (real) => ({
    refuseIfAny(findings) {
      for (const { severity, code } of findings) if (severity === "refusal") story().run.refusals.push(code);
      real.refuseIfAny(findings);
    },
  }),
  "remote/run-script": () => ({
    runScript: visitOver(story, load(fileOf("remote/diagnose"))),
  }),
  "remote/knock": () => ({ knock: knockOver(story) }),
  "remote/connect": () => ({ disconnect: async () => {} }),
  "remote/current-up": () => ({ currentUp: async () => undefined }),
  "base/scripts": () => ({ shippedFiles: () => ({}) }),
  "model/user-data": () => ({ compactCloudConfig: () => ({}), formatUserData: () => "" }),
  "remote/tunnel/jump-host": () => ({ hasJumpHost: () => false }),
  // Nothing is deployed, but what a test has put in the cluster can be handed over.
  "pulumi/workloads": () => ({
    seekWorkloads() {},
    deployWorkloads: (context, { kubeconfig }) =>
      load(fileOf("pulumi/hand-over")).handOver(context, {}, kubeconfig),
  }),
  // A stack lacks this check until a run has reached its end, so the promises must hold without it.
  "pulumi/destroy-check": () => ({ checkBeforeDestroy() {} }),
  "pulumi/summary": () => ({ announce() {} }),
  "pulumi/last-run": () => ({ writeLastRun: () => [], writeLastStart: () => [] }),
});

const globalsFor = (story) => [
  Object.create(process, { env: { get: () => story()?.clock.process?.env ?? {} } }),
  { error: (line) => story().run.progress.push(line) },
  class extends Date {
    static now = () => story().clock.now;
    constructor(time = story().clock.now) {
      super(time);
    }
  },
];

/**
 * `edits` are pairs of a text, which must stand once in the product's source, and what this copy has instead.
 * Set `story` on the result before running anything.
 */
export function loadProduct(edits = []) {
  const product = {};
  const story = () => product.story;
  const [packages, globals] = [packagesFor(story), globalsFor(story)];
  const overrides = new Map(
    Object.entries(overridesFor(story, load)).map(([name, override]) => [fileOf(name), override]),
  );
  const modules = new Map();
  const matches = new Map([...openings, ...edits].map((edit) => [edit, 0]));

  function edited(source) {
    for (const [edit, count] of matches) {
      const parts = source.split(edit[0]);
      matches.set(edit, count + parts.length - 1);
      source = parts.join(edit[1]);
    }
    return source;
  }

  function load(file) {
    if (modules.has(file)) return modules.get(file);
    const outer = createRequire(file);
    const inner = memoised(
      (id) => packages[id] ?? (id.startsWith(".") ? load(outer.resolve(id)) : outer(id)),
    );
    const real = {};
    const run = compile(edited(fs.readFileSync(file, "utf8")), file);
    run(real, Object.assign(inner, { resolve: outer.resolve }), path.dirname(file), ...globals);
    // The layers allow no circle, so the exports are all there by now. A copy has no getters, and is quicker to read.
    modules.set(file, { __esModule: true, ...real, ...overrides.get(file)?.(real) });
    return modules.get(file);
  }

  product.build = load(fileOf("pulumi/cluster")).build;
  product.operations = load(fileOf("operator/main")).operations;
  product.Failure = load(fileOf("base/findings")).Failure;
  for (const loadVerb of Object.values(product.operations)) loadVerb();
  for (const [[text], count] of matches) assert.equal(count, 1, `The source should have this once: ${text}`);
  return product;
}
