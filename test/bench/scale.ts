// Previews of many hosts, beside those of six. The hosts boot once, for all rounds.
import { hostNames } from "../stories/support/hosts";
import { alternate, hangUp, measure, nodesOf, onBlankHosts, say, withStack } from "./tools";

export const few = 6;

export async function scaleRounds(rounds, count, record) {
  const all = hostNames(count);
  say(`Booting ${count} hosts`);
  await onBlankHosts(all, () =>
    withStack({}, {}, async (stack) => {
      const preview = (hosts, key) => async () => {
        say(`Preview of ${hosts.length} hosts`);
        stack.config.nodes = nodesOf(hosts);
        const { seconds, megabytes } = await measure(stack, ["preview"], "memory");
        record({ [`${key}Seconds`]: seconds, [`${key}Megabytes`]: megabytes });
        await hangUp(hosts);
      };
      for (let round = 0; round < rounds; round++)
        await alternate(round, preview(all.slice(0, few), "few"), preview(all, "many"));
    }),
  );
}

/** The no-op preview of a built cluster of six nodes, and of the same cluster once it has grown to `count`. */
export async function grownRounds(rounds, count, record) {
  const all = hostNames(count);
  say(`Booting ${count} hosts`);
  await onBlankHosts(all, () =>
    withStack({ timeouts: { readySeconds: 900 } }, {}, async (stack) => {
      for (const [key, hosts] of Object.entries({ builtFew: all.slice(0, few), builtMany: all })) {
        say(`A cluster of ${hosts.length} nodes, and its no-op preview`);
        stack.config.nodes = nodesOf(hosts);
        await stack.up();
        for (let round = 0; round < rounds; round++) {
          await hangUp(hosts);
          record({ [key]: (await measure(stack, ["preview", "--expect-no-changes"])).seconds });
        }
      }
    }),
  );
}
