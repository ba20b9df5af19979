// What the command provider runs on the operator's machine, once for each resource that changes.
// Progress goes to standard error; standard output is the operation's result, and is never logged.
import { json } from "node:stream/consumers";
import { Failure } from "../findings";
import { activate } from "./activate";
import { destroy } from "./destroy";
import { found } from "./found";
import type { Jobs } from "./jobs";
import { kubeconfig } from "./kubeconfig";
import { label } from "./label";
import { recover } from "./recover";
import { retire } from "./retire";
import { enrol } from "./roster";
import { stage } from "./stage";

const operations: { [Verb in keyof Jobs]: (job: Jobs[Verb]) => Promise<string | void> } = {
  enrol,
  stage,
  found,
  recover,
  activate,
  label,
  retire,
  kubeconfig,
  destroy,
};

async function main(command: string): Promise<void> {
  const verb = command.split(" ")[0] as keyof Jobs;
  const result = await operations[verb]((await json(process.stdin)) as never);
  if (result) process.stdout.write(result);
}

main(process.argv.at(-1) ?? "").catch((error: unknown) => {
  console.error(error instanceof Failure ? `\n${error.message}` : error);
  process.exitCode = 1;
});
