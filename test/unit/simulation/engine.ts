// Pulumi's rules for one command. test/contract holds the real engine and plugins to the same ones.
import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { resolved } from "./sdk";

export const emptyState = () => ({ passwords: {}, commands: {}, replaced: [] });

/** What is saved of a resource is never changed, so the copy can share it. */
export const copyOf = (state) => ({
  ...state,
  passwords: { ...state.passwords },
  commands: { ...state.commands },
  replaced: [...state.replaced],
});

const never = () => new Promise(() => {});

/** Gives the inputs that `paths` names their saved values. */
function ignoreChanges(inputs, saved, paths = []) {
  for (const [key, inner] of paths.map((path) => path.split("."))) {
    inputs[key] = inner ? { ...inputs[key], [inner]: saved[key][inner] } : saved[key];
  }
}

export class Run {
  warnings = [];
  /** What the operations printed. */
  progress = [];
  errors = [];
  /** The codes of the findings for which the run was refused. */
  refusals = [];
  /** The commands that ran, such as "stage n1". */
  ran = [];
  /** The ids under which the program has read resources, by their names. */
  reads = {};
  killed = false;
  #registered = new Set();

  /** `replace` is the name of a resource, as for `pulumi up --replace`. */
  constructor({ product, clock, state, env = {}, replace, newPassword }) {
    Object.assign(this, { product, clock, state, env, replace, newPassword });
  }

  get succeeded() {
    return !this.killed && this.errors.length === 0;
  }

  get output() {
    return [...this.warnings, ...this.progress, ...this.errors.map(({ message }) => message)].join("\n");
  }

  password = (name) => (this.state.passwords[name] ??= this.newPassword());

  /** Resolves to what the state then holds of the resource. After any failure, no further command starts. */
  async command(name, given, options) {
    this.#registered.add(name);
    if (given.delete) this.state.outlivesDelete = options.dependsOn.map((resource) => resource.name);
    await Promise.all((options.dependsOn ?? []).map(({ done }) => done));
    const inputs = { ...(await resolved(given)) };
    const saved = this.state.commands[name];
    const replacing = saved && name === this.replace;
    if (saved && !replacing) ignoreChanges(inputs, saved.inputs, options.ignoreChanges);
    if (saved && !replacing && isDeepStrictEqual(inputs, saved.inputs)) return saved;
    if (!this.succeeded) return never();

    const stdout = inputs.create && (await this.#execute(inputs.create, inputs, replacing ? {} : saved));
    if (replacing) this.state.replaced.push(saved);
    return (this.state.commands[name] = { inputs, stdout });
  }

  /** Resolves to the command's result, or never if it fails. */
  async #execute(command, inputs, previous) {
    const env = { ...this.env, ...inputs.environment };
    if (inputs.addPreviousOutputInEnv) env.PULUMI_COMMAND_STDOUT = previous?.stdout;
    await this.#start(env);
    if (command === "log-tokens") return `${previous?.stdout ?? ""}\n${this.#randomDigits()} ${inputs.stdin}`;
    this.ran.push(command);
    const operation = this.product.operations[command.split(" ")[0]]();
    return operation(JSON.parse(inputs.stdin), env).then((result) => result ?? "", this.#fail);
  }

  #randomDigits = () => createHash("sha384").update(this.newPassword()).digest("hex");

  #start = (env) => this.clock.sleep(0.1, { run: this, env, began: this.clock.now });

  #fail = (error) => {
    this.errors.push(error);
    return never();
  };

  /** Deletes come last, with the saved inputs. */
  async #deleteAllBut(kept) {
    const { commands, replaced } = this.state;
    const doomed = Object.keys(commands).filter((name) => !kept.has(name));
    // Only what the one command with a delete depends on is sure to be deleted after it.
    const goesLast = (name) => commands[name].inputs.delete || this.state.outlivesDelete?.includes(name);
    for (const name of doomed) if (!goesLast(name)) delete commands[name];
    for (; replaced.length > 0; replaced.shift()) await this.#delete(replaced[0]);
    for (const name of doomed.filter((each) => commands[each]?.inputs.delete))
      await this.#delete(commands[name]);
    for (const name of doomed) delete commands[name];
  }

  #delete = (saved) => this.#execute(saved.inputs.delete, saved.inputs, saved);

  async up(config) {
    void this.#start(this.env)
      .then(() => this.product.build("cluster", {}, config))
      .catch(this.#fail);
    await this.clock.runOut();
    if (!this.succeeded) return;
    void this.#deleteAllBut(this.#registered);
    await this.clock.runOut();
  }

  async destroy() {
    void this.#deleteAllBut(new Set());
    await this.clock.runOut();
    if (this.succeeded) this.state.passwords = {};
  }
}
