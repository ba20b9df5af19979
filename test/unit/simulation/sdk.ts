// As much of Pulumi's SDK as the cluster's wiring uses. Every value is known, as it is in an update.

const known = Promise.resolve(true);

class Output {
  static isInstance = (value) => value instanceof Output;
  isKnown = known;
  value;

  constructor(value) {
    this.value = value;
  }

  promise() {
    return this.value;
  }

  apply(change) {
    return output(this.value.then(change));
  }
}

const isPending = (value) => value instanceof Output || value instanceof Promise;

const holdsPending = (value) =>
  typeof value === "object" &&
  value !== null &&
  (isPending(value) || Object.values(value).some(holdsPending));

async function resolveParts(input) {
  if (input instanceof Output) return input.promise();
  if (input instanceof Promise) return input.then(resolved);
  const copy = Array.isArray(input) ? [...input] : { ...input };
  for (const key in copy) if (holdsPending(copy[key])) copy[key] = await resolveParts(copy[key]);
  return copy;
}

/** The plain value of an input, once all that it holds is there. */
export const resolved = (input) => (holdsPending(input) ? resolveParts(input) : Promise.resolve(input));

// As in the SDK, a property of an output is an output of that property.
const lifting = { get: (_, key, self) => (key === "then" ? undefined : self.apply((value) => value[key])) };
Object.setPrototypeOf(Output.prototype, new Proxy({}, lifting));

const output = (input) => new Output(resolved(input));

/** The packages, by name. `current()` is the run with which resources are registered. */
export const sdk = (current) => ({
  "@pulumi/pulumi": {
    Output,
    output,
    all: output,
    secret: output,
    unsecret: output,
    ComponentResource: class {},
    CustomResource: class {
      constructor(_type, name, _inputs, { id }) {
        current().reads[name] = id;
      }
    },
    getProject: () => "bramble",
    getStack: () => "test",
    runtime: { isDryRun: () => false },
    log: { warn: async (text) => current().warnings.push(text), info: async () => {} },
  },
  "@pulumi/command": {
    local: {
      Command: class {
        constructor(name, inputs, options) {
          this.name = name;
          this.done = current().command(name, inputs, options);
          this.stdin = output(this.done.then((saved) => saved.inputs.stdin));
          this.stdout = output(this.done.then((saved) => saved.stdout));
        }
      },
    },
  },
  "@pulumi/random": {
    RandomPassword: class {
      constructor(name) {
        this.result = output(current().password(name));
      }
    },
  },
});
