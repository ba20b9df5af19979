// What the boot server publishes. scripts/bootserver/lib/generations.sh does it.
import { type Finding, refusal, warning } from "../../base/findings";
import { listed } from "../../base/lists";
import { type Action, when } from "../../model/actions";
import { changedFiles, settingsOf } from "../../model/applied";
import { describe } from "../../model/describe";
import type { Feature } from "../../model/feature";
import type { HostReport } from "../../model/report";
import { hasJoined, type ReachableNode, type Situation } from "../../model/situation";
import { factsOf } from "./facts";
import { netbootOf } from "./netboot";

/** Only root can read this folder. Generations take their seeds from it. */
export const seedFolder = "/var/lib/bramble/seed";

function checkGeneration(node: ReachableNode, generation: string): Finding {
  const about = { node: node.name, key: "netboot.generation" };
  const { generations } = factsOf(node.report);
  if (generations.includes(generation)) {
    return warning({
      code: "generation-held",
      ...about,
      cause: `machines boot ${generation}, and get no change of the image or the seeds.`,
      remedy: "Take the setting out once the config is mended.",
    });
  }
  return refusal({
    code: "unknown-generation",
    ...about,
    cause: `${describe(node)} has no generation ${generation} that a machine could boot.`,
    remedy:
      generations.length > 0
        ? `Take it out, or name one that it has: ${listed(generations)}.`
        : "Take it out.",
  });
}

/** Only the host knows the id, so this goes by what an id is made from. */
function inputsChange(node: ReachableNode): boolean {
  const { settings, address, joinedAddress } = node.report;
  const isInput = (key: string) =>
    /^(IMAGE_|VERSION$|BOOT_HTTP_PORT$|BOOT_GENERATION$|BOOT_KERNEL_)/.test(key);
  return (
    address !== joinedAddress ||
    changedFiles(node).some(({ path }) => path.startsWith(seedFolder)) ||
    Object.entries(settingsOf(node.bundle)).some(([key, value]) => isInput(key) && settings[key] !== value)
  );
}

/** The generations to go back to: the one before, and then those that machines still run. */
export function keptGenerations(report: HostReport): string[] {
  const { generation, previousGeneration, generationsInUse, generations } = factsOf(report);
  const kept = new Set([previousGeneration, ...generationsInUse]);
  return [...kept].filter((id) => id !== generation && generations.includes(id));
}

function actions({ spec }: Situation, node: ReachableNode): Action[] {
  const { generation } = netbootOf(spec);
  if (!hasJoined(node)) return [];
  const { generation: current, generationsInUse } = factsOf(node.report);
  if (generation ? generation === current : !inputsChange(node)) return [];
  const publishes = generation ? `goes back to ${generation}` : "publishes a new generation";
  const dropped = keptGenerations(node.report).filter(
    (id) => id !== generation && !generationsInUse.includes(id),
  );
  return [
    { kind: "change", words: `${publishes}, which each node takes at its next boot` },
    ...when(dropped.length > 0, "change", `no longer keeps ${listed(dropped)} to go back to`),
  ];
}

export const generations: Feature = {
  settings: (spec) => ({
    BOOT_GENERATION: netbootOf(spec).generation,
    BOOT_KERNEL_ARGUMENTS: netbootOf(spec).kernelArguments.join(" "),
  }),
  titles: { BOOT_GENERATION: "netboot.generation", BOOT_KERNEL_ARGUMENTS: "netboot.kernelArguments" },
  actions,
  checkHosts({ spec, reachable }) {
    const { generation } = netbootOf(spec);
    return generation ? reachable.map((node) => checkGeneration(node, generation)) : [];
  },
};
