// A netboot stack's boot server, named b9, as plain data.
import { textsOf } from "../../../components/base/findings";
import { onceApplied } from "../../../components/model/applied";
import { assess } from "../../../components/model/situation";
import { makeBootServerPlan } from "../../../components/plan/boot-server";
import { wordsOf } from "../../../components/plan/preview";
import { bootServerSpec, renderBootServer } from "../../../components/render/netboot/boot-server";
import { addressOf, blankHost, materials } from "./world";

export const seedsOf = (text) =>
  ["candidate", "agent"].map((kind) => [kind, { "user-data": `${kind} ${text}`, "meta-data": "" }]);

export const bootBundleOf = (spec, seeds = seedsOf("one")) =>
  renderBootServer(bootServerSpec(spec), spec.bootServer, materials, seeds);

export const blankBootServer = (facts) => blankHost("b9", { imageRoomMebibytes: 20_000, ...facts });

const lines = (pairs) => Object.entries(pairs).map(([key, value]) => `${key}=${value}`);

/** What a survey says of one that was built from `spec`. */
export function builtBootServer(spec, facts) {
  const { settings, digests, restartFiles, bundleDigest } = onceApplied(bootBundleOf(spec));
  const address = addressOf("b9");
  return blankBootServer({
    ...{ owner: materials.owner.id, name: "b9", data: "bootserver", joinedAddress: address },
    ...{ applied: true, inUse: true, running: true, restartFiles, bundleDigest },
    settings: lines(settings),
    digests: lines(digests),
    runtimeSettings: lines({ LAST_REPAIR: "", ORDERED_ADDRESS: address, LEADER: "b9", SERVERS: address }),
    images: settings.IMAGE_NAMES.split(" ").map((name) => `${name}=400000000`),
    ...facts,
  });
}

export function bootPlanOf(spec, host, seeds) {
  const bundleOf = () => bootBundleOf(spec, seeds);
  const situation = assess(bootServerSpec(spec), new Map([["b9", host]]), materials.owner.id, bundleOf);
  const plan = makeBootServerPlan(situation, materials.local, "now");
  return {
    ...plan,
    words: wordsOf(plan.hosts[0].actions),
    refusals: textsOf(plan.findings, "refusal").join("\n"),
    warnings: textsOf(plan.findings, "warning").join("\n"),
  };
}
