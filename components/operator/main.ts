// What the command provider runs on the operator's machine, once for each resource that changes.
// Progress goes to standard error; standard output is the operation's result, and is never logged.
import { json } from "node:stream/consumers";
import { Failure, outputsAreKept } from "../base/findings";
import type { Jobs, Shown } from "./jobs";

/* eslint-disable @typescript-eslint/no-require-imports -- a run starts this many times, so each loads only its own verb */
const operations: {
  [Verb in keyof Jobs]: () => (job: Jobs[Verb], shown: Shown[Verb]) => Promise<string | void>;
} = {
  "start-vm": () => (require("./vms") as typeof import("./vms")).startVm,
  "vm-destroy": () => (require("./vms") as typeof import("./vms")).destroyVm,
  enrol: () => (require("./roster") as typeof import("./roster")).enrol,
  "enrol-bootserver": () => (require("./boot-server") as typeof import("./boot-server")).enrolBootServer,
  "retire-bootserver": () => (require("./boot-server") as typeof import("./boot-server")).retireBootServer,
  stage: () => (require("./stage") as typeof import("./stage")).stage,
  found: () => (require("./found") as typeof import("./found")).found,
  admit: () => (require("./admit") as typeof import("./admit")).admit,
  recover: () => (require("./recover") as typeof import("./recover")).recover,
  activate: () => (require("./activate") as typeof import("./activate")).activate,
  label: () => (require("./label") as typeof import("./label")).label,
  retire: () => (require("./retire") as typeof import("./retire")).retire,
  "rotate-key": () => (require("./secrets-key") as typeof import("./secrets-key")).rotateKey,
  kubeconfig: () => (require("./kubeconfig") as typeof import("./kubeconfig")).kubeconfig,
  "await-webhook": () => (require("./ingress-webhook") as typeof import("./ingress-webhook")).awaitWebhook,
  "await-traefik": () => (require("./traefik") as typeof import("./traefik")).awaitTraefik,
  "forget-releases": () =>
    (require("./forget-releases") as typeof import("./forget-releases")).forgetReleases,
  "hand-over": () => (require("./hand-over") as typeof import("./hand-over")).handOver,
  "note-boots": () => (require("./rollout") as typeof import("./rollout")).noteBoots,
  "roll-out": () => (require("./rollout") as typeof import("./rollout")).rollOut,
  "check-destroy": () => (require("./destroy") as typeof import("./destroy")).checkDestroy,
  destroy: () => (require("./destroy") as typeof import("./destroy")).destroy,
};

async function main(command: string): Promise<void> {
  const verb = command.split(" ")[0] as keyof Jobs;
  const result = await operations[verb]()((await json(process.stdin)) as never, process.env as never);
  if (result) process.stdout.write(result);
}

const command = process.argv.at(-1) ?? "";
main(command).catch((error: unknown) => {
  console.error(error instanceof Failure ? `\n${error.message}` : error);
  if (!/(destroy|retire-bootserver)$/.test(command)) console.error(`\n${outputsAreKept}`);
  process.exitCode = 1;
});
