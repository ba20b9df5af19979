// Leaves out work that Pulumi's SDK does at every run, and that Bramble has no use for. It is for a checkout alone, whose
// lock file pins the SDK. To debug the SDK itself, take this file out of Pulumi.yaml.
const Module = require("node:module");

// The SDK would load the TypeScript compiler and most of npm for these functions. Their first call does that instead.
const deferred = {
  serializeClosure: ["serializeFunction", "serializeFunctionAsync"],
  codePaths: ["computeCodePaths"],
};

for (const [name, functions] of Object.entries(deferred)) {
  const file = require.resolve(`@pulumi/pulumi/runtime/closure/${name}`);
  const placeholder = Object.assign(new Module(file), { filename: file, loaded: true });
  for (const each of functions) {
    placeholder.exports[each] = (...args) => {
      if (require.cache[file] === placeholder) delete require.cache[file];
      return require(file)[each](...args);
    };
  }
  require.cache[file] = placeholder;
}

// For the same functions, the SDK would attach a debugger before the program starts, which slows all loading down. They
// attach it by themselves if need be.
require("@pulumi/pulumi/runtime/closure/v8Hooks").isInitializedAsync = async () => {};

// The SDK would send Pulumi several debug messages for each resource, one after another, and wait for them at the end.
// With tracing on, this is left alone: the SDK must then load its instrumentation before the gRPC that this loads.
if (!process.env.TRACEPARENT) require("@pulumi/pulumi/log").debug = async () => {};
