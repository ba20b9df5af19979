// At every start, Pulumi's SDK loads the TypeScript compiler and most of npm, for three functions that Bramble never
// calls. This has it load them at their first call instead. It is for a checkout alone, whose lock file pins the SDK.
const Module = require("node:module");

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
