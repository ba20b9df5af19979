import { parseArgs } from "node:util";
import { Failure } from "../findings";
import { cards } from "./cards";
import { type Command, typedPath } from "./command";
import { snapshot } from "./snapshot";

const commands = new Map<string, Command>([
  ["cards", cards],
  ["snapshot", snapshot],
]);

const usage = [
  "Usage: bramble COMMAND [--stack STACK] [--config-file FILE]",
  "",
  ...[...commands].map(([name, { operands, summary }]) => `  ${[name, ...operands].join(" ")}: ${summary}`),
].join("\n");

function readArguments() {
  try {
    return parseArgs({
      allowPositionals: true,
      options: {
        stack: { type: "string", short: "s" },
        "config-file": { type: "string" },
        help: { type: "boolean", short: "h" },
      },
    });
  } catch (error) {
    throw new Failure(`${(error as Error).message}\n\n${usage}`);
  }
}

async function main(): Promise<void> {
  const { values, positionals } = readArguments();
  if (values.help) return console.log(usage);
  const [name = "", ...operands] = positionals;
  const command = commands.get(name);
  if (command?.operands.length !== operands.length) throw new Failure(usage);
  const configFile = values["config-file"];
  await command.run(operands, { stack: values.stack, configFile: configFile && typedPath(configFile) });
}

main().catch((error: unknown) => {
  console.error(error instanceof Failure ? error.message : error);
  process.exitCode = 1;
});
