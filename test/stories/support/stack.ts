// A Pulumi stack on lab hosts, driven as a user drives it: edit the config, run the real CLI.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parse, stringify } from "yaml";
import * as lab from "../../lab/client";
import { member } from "./family";

export const { version, olderVersion } = member;
const { encryptionsalt } = parse(fs.readFileSync(path.join(lab.checkout, "Pulumi.dev.yaml"), "utf8"));

export const server = (host, rest = {}) => ({ host: lab.address(host), role: "server", ...rest });
export const agent = (host, rest = {}) => ({ host: lab.address(host), ...rest });

export class Stack {
  /** Everything that Pulumi has printed, but for outputs asked for with --show-secrets. */
  transcript = "";
  /** Scratch space for the files that a config names. */
  folder = fs.mkdtempSync(path.join(os.tmpdir(), "story-"));
  file = path.join(this.folder, "stack.yaml");
  name = path.basename(this.folder).toLowerCase();
  kubeconfig = path.join(this.folder, "kubeconfig");

  /** `config` holds the keys without their `bramble:`. Edit `stack.config` between runs. */
  static async create(config, { project = lab.checkout } = {}) {
    const stack = new Stack();
    stack.project = project;
    const release = { version, ...(member.name !== "k3s" && { distribution: member.name }) };
    stack.config = { ...release, ssh: { user: "pi" }, timeouts: { readySeconds: 240 }, ...config };
    if (stack.config.distribution === "rke2") await lab.offerRke2();
    succeeded(await stack.run(["pulumi", "stack", "init", stack.name, "--no-select"]));
    // Pulumi writes a config file beside the program, where this stack keeps none.
    fs.rmSync(path.join(project, `Pulumi.${stack.name}.yaml`), { force: true });
    return stack;
  }

  /** Runs a command on the lab's network, in the folder of the stack's Pulumi project. */
  run = (argv, options) => lab.run(argv, { cwd: this.project, ...options });

  /** Writes a file that the config can name. */
  write(name, content) {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content);
    return file;
  }

  save() {
    const config = Object.fromEntries(
      Object.entries(this.config).map(([key, value]) => [`bramble:${key}`, value]),
    );
    fs.writeFileSync(this.file, stringify({ encryptionsalt, config }, { aliasDuplicateObjects: false }));
  }

  /** The command line for a Pulumi command on the config as it now stands. */
  command(...args) {
    this.save();
    return ["pulumi", ...args, "--stack", this.name, "--config-file", this.file, "--non-interactive"];
  }

  /** Resolves to { status, output }. */
  async pulumi(...args) {
    const { status, stdout, stderr } = await this.run(this.command(...args));
    this.transcript += stdout + stderr;
    return { status, stdout, stderr, output: stdout + stderr };
  }

  /** Runs a command of Bramble's own on this stack. Resolves to { status, stdout, stderr }. */
  async bramble(...args) {
    const result = await this.run(["npm", "run", "-s", "bramble", "--", ...args, "--stack", this.name]);
    this.transcript += result.stdout + result.stderr;
    return result;
  }

  /** The value to put in the config for a secret. */
  async secret(text) {
    succeeded(await this.run(this.command("config", "set", "--secret", "story:secret"), { input: text }));
    return parse(fs.readFileSync(this.file, "utf8")).config["story:secret"];
  }

  preview = async (...flags) => succeeded(await this.pulumi("preview", ...flags));
  up = async (...flags) => succeeded(await this.pulumi("up", "--yes", "--skip-preview", ...flags));
  destroy = async () => succeeded(await this.pulumi("destroy", "--yes", "--skip-preview"));

  /** A preview hides Bramble's bookkeeping, so only an update shows that none of that changes either. */
  async assertNoDiff() {
    const preview = await this.preview("--expect-no-changes", "--diff");
    await this.up("--expect-no-changes", "--diff");
    return preview;
  }

  /** The output of a preview, or of an update, that must fail. */
  refused = async () => failed(await this.pulumi("preview"));
  upFails = async () => failed(await this.pulumi("up", "--yes", "--skip-preview"));

  async outputs() {
    const result = await this.run([
      "pulumi",
      "stack",
      "output",
      "--json",
      "--show-secrets",
      "--stack",
      this.name,
    ]);
    succeeded(result);
    return JSON.parse(result.stdout);
  }

  /** Saves the kubeconfig output, which `kubectl` then uses. */
  async connect() {
    fs.writeFileSync(this.kubeconfig, (await this.outputs()).kubeconfig, { mode: 0o600 });
  }

  async kubectl(...args) {
    const result = await lab.run([
      "kubectl",
      "--kubeconfig",
      this.kubeconfig,
      // kubectl remembers a cluster's kinds by its address, which an earlier story's cluster also had.
      `--cache-dir=${path.join(this.folder, "kubectl")}`,
      "--request-timeout=20s",
      ...args,
    ]);
    succeeded(result);
    return result.stdout.trim();
  }

  get = async (...args) => JSON.parse(await this.kubectl("get", ...args, "--output=json"));

  /** The names of the nodes of which a condition holds. */
  async nodesThatAre(type) {
    const holds = (node) =>
      node.status.conditions?.some((each) => each.type === type && each.status === "True");
    return (await this.get("nodes")).items.filter(holds).map((node) => node.metadata.name);
  }

  clusterId = async () => (await this.get("namespace", "kube-system")).metadata.uid;

  discard() {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}

function succeeded({ status, stdout, stderr }) {
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

function failed({ status, output }) {
  assert.notEqual(status, 0, `It should have failed:\n${output}`);
  return output;
}
