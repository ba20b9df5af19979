import { Failure } from "../base/findings";
import { namesOf } from "../base/lists";
import { progress } from "../base/progress";
import { memberOf } from "../model/cluster-view";
import { nextKeyStep } from "../plan/secrets-key";
import { serverUnitOf, type Target } from "../remote/target";
import { visit } from "../remote/visit";
import type { Jobs, Shown } from "./jobs";
import { partitionAround } from "./partition";
import { workingServer } from "./servers";

const controlPlaneLabel = "node-role.kubernetes.io/control-plane";

/** Enough for the rest of an earlier rotation, a whole one, and a stage that must be repeated. */
const mostStages = 7;

const readKeys = async (server: Target, ASKED: string) => ({
  name: server.name,
  ...(await visit(server, "read-secrets-key", { ASKED })),
});

/** A server that the stack has no record of would never restart, and could go on writing with a key that is then dropped. */
async function refuseStrays({ servers, listed }: Jobs["rotate-key"]): Promise<void> {
  const { cluster } = await workingServer(servers);
  const strays = cluster.nodes
    .filter(({ name, labels }) => controlPlaneLabel in labels || memberOf(cluster, name))
    .filter(({ name }) => !listed.includes(name));
  if (strays.length === 0) return;
  throw new Failure(
    `Every server must get the new key for Secrets, and ${namesOf(strays)} is one that the stack does not list.`,
    `List ${namesOf(strays)} as a server, or turn it off and delete its Node with kubectl. Then run \`pulumi up\` again.`,
  );
}

/** Replaces the key that encrypts Secrets, unless that has been done for this value. It goes on where a run broke off. */
export async function rotateKey(job: Jobs["rotate-key"], { asked }: Shown["rotate-key"]): Promise<void> {
  const { servers } = job;
  const record = (server: Target, oldKeys: string[], DONE: boolean) =>
    visit(server, "record-secrets-key", { ASKED: asked, OLD_KEYS: oldKeys.join(" "), DONE });
  const readAll = () => Promise.all(servers.map((server) => readKeys(server, asked)));

  const answers = await Promise.allSettled(servers.map((server) => readKeys(server, asked)));
  const known = answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : []));
  if (known.some(({ finished }) => finished)) {
    // A server that has joined since must know too, for when the others are gone.
    const untold = servers.filter((server) =>
      known.some(({ name, finished }) => name === server.name && !finished),
    );
    for (const server of untold) await record(server, [], true);
    return;
  }

  await refuseStrays(job);
  let states = known.length === servers.length ? known : await readAll();
  const [first] = servers as [Target];
  let oldKeys = states.find((state) => state.oldKeys)?.oldKeys.split(" ");
  if (!oldKeys) {
    const { file } = await visit(first, "take-snapshot", { NAME: "before-rotation", FETCH: false });
    progress(`snapshot on ${first.name}: ${file}`);
    oldKeys = [...new Set(states.flatMap(({ keys }) => keys))];
  }
  for (const server of servers) await record(server, oldKeys, false);

  for (let steps = 0; steps < mostStages * (servers.length + 1); steps++) {
    const step = nextKeyStep(states, oldKeys, serverUnitOf(first));
    if (step === "done") {
      for (const server of servers) await record(server, [], true);
      return progress("every Secret is encrypted with the new key, and no other key is left");
    }
    if ("run" in step) {
      await visit(first, "change-secrets-key", { STAGE: step.run });
    } else {
      const server = servers.find(({ name }) => name === step.restart) as Target;
      progress(`${server.name}: restarting, to load the keys for Secrets`);
      await visit(server, "restart-node", { PARTITION: (await partitionAround(server, servers)) ?? "" });
    }
    states = await readAll();
  }
  throw new Failure(
    "The servers do not keep the new key for Secrets when they restart. No Secret is lost.",
    `See \`journalctl -u ${serverUnitOf(first)}\` on the servers, then run \`pulumi up\` again.`,
  );
}
