import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { join } from "node:path";
import { refuseIfAny, warning } from "../../base/findings";
import { readInputs } from "../../plan/inputs";
import { readUserFile } from "../../render/cards/user-files";
import { readBootServerFiles } from "../../render/netboot/boot-server";
import { checkFolder, checkLeftFolder, writeSeed } from "../../render/netboot/folder";
import { checkAgentSecrets, readFirstBoot, renderSeed } from "../../render/netboot/seed";
import { seedKinds, isNetbooted } from "../../render/netboot/templates";
import { checkPorts, requestsOf } from "../../workloads/check-ports";
import { withRevisions } from "../../workloads/revisions";
import { type ClusterArgs, resolveArguments, valueOf } from "../arguments";
import { makeIdentity } from "../identity";
import { nextCommand } from "../next-command";
import type { NodeSummary } from "../outputs";
import { report } from "../report";
import { adminKubeconfig, makeAuthorities } from "./authorities";
import { nameOfBootServer, planBootServer, previewRemoval, runBootServer } from "./boot-server";
import { checkNoHosts, checkSameCandidates } from "./check-state";
import { rollOut } from "./rollout";

/** From the arguments to a spec and the files that it names. It throws all that it refuses as one error. */
async function prepare(name: string, parent: pulumi.Resource, args: ClusterArgs) {
  const { config, secretKeys, settled } = await resolveArguments(args);
  const { spec, local, manifests, ...inputs } = readInputs(config, secretKeys);
  if (!isNetbooted(spec)) {
    refuseIfAny(inputs.findings);
    throw new Error("`netboot` has no value.");
  }

  // A program of the user's own may have several clusters in one stack.
  const own = name === "cluster" ? pulumi.getStack() : `${pulumi.getStack()}-${name}`;
  const usual = join("netboot", own);
  // The seeds hold the cluster's keys, so they are left on this machine only where they are needed or asked for.
  const folder = spec.netboot.folder ?? (spec.bootServer ? undefined : usual);
  const stack = `${pulumi.getProject()}/${pulumi.getStack()}`;
  const served = readBootServerFiles(spec);
  const firstBoot = readFirstBoot(spec, readUserFile);
  const findings = [
    ...inputs.findings,
    ...firstBoot.findings,
    ...checkPorts(spec, manifests, requestsOf({ ...spec, charts: {} }, manifests)),
    ...checkAgentSecrets(spec),
    ...served.findings,
    ...(folder ? checkFolder(folder, stack) : checkLeftFolder(usual, stack)),
    ...(await checkNoHosts(name, parent)),
  ];
  await report(findings, parent);
  // Only a sound list is saved.
  refuseIfAny(await checkSameCandidates(name, parent, spec.netboot));
  return {
    spec,
    settled,
    folder,
    local,
    objects: manifests.objects,
    own: firstBoot.own,
    serverFiles: served.local,
  };
}

const seedsOutdated = warning({
  code: "tokens-rotate",
  key: "rotate",
  cause: "the seeds get a new token, and the running cluster keeps the old one.",
  remedy:
    "After this run, power every netbooted host off, and only then on again. They then make a new cluster.",
});

/** The order of a `pulumi up` under netboot. Without `reboot`, it reaches no host but a boot server. */
export async function buildNetboot(name: string, parent: pulumi.Resource, args: ClusterArgs) {
  const { spec, settled, folder, own, objects, serverFiles, ...files } = await prepare(name, parent, args);
  const identity = await makeIdentity(name, parent, spec);
  if (identity.renewalPending) await report([seedsOutdated], parent);
  const made = makeAuthorities(name, parent, spec.reboot?.toString());
  const authorities = pulumi.all([made.authorities, identity.settled, settled]).apply(([keys]) => keys);

  const manifests = withRevisions(objects, identity.digestKey);
  const known = await valueOf(authorities);
  const seeds =
    known &&
    seedKinds.map((seedKind) => {
      const seed = renderSeed(spec, seedKind, { ...files, ...identity, manifests, authorities: known }, own);
      return [seedKind, seed] as const;
    });
  const planned = await planBootServer({
    name,
    parent,
    spec,
    identity,
    settled,
    authorities,
    local: serverFiles,
    seeds,
  });
  // By the program and not by a resource, so that a folder that is missing, as on a second laptop, comes back.
  if (folder && !pulumi.runtime.isDryRun())
    for (const [seedKind, seed] of seeds ?? []) writeSeed(join(folder, seedKind), seed);

  const endpoint = `https://${spec.api.vip ?? spec.netboot.candidates[0]}:6443`;
  const kubeconfig = pulumi.secret(
    authorities.apply((made) => adminKubeconfig(pulumi.getStack(), endpoint, made)),
  );
  // `bramble kubeconfig` reads the result of the resource whose command has this name.
  const naming = nameOfBootServer(spec);
  const access = new command.local.Command(
    `${name}-kubeconfig`,
    {
      interpreter: ["sh", "-c", "cat"],
      create: "kubeconfig",
      stdin: kubeconfig,
      logging: "stderr",
      ...naming.inputs,
    },
    { parent, additionalSecretOutputs: ["stdout"], ...naming.options },
  );
  const removed = await previewRemoval(spec, access);
  const mayReboot = spec.reboot !== undefined;
  const published = await runBootServer(planned, { parent, access, kubeconfig, removed, mayReboot });
  const rollout = await rollOut(
    { name, parent, spec, folder, seeds, kubeconfig, firstReboot: made.firstReboot },
    { ...files, ...identity },
    published,
  );

  if (pulumi.runtime.isDryRun()) {
    const written = `\`pulumi up\` will write the seeds in ${folder}.`;
    const text = [
      ...(folder ? [rollout.words ? written : `${written} No host changes until it next boots.`] : []),
      ...(rollout.words ? [rollout.words] : []),
    ].join("\n");
    if (text) void pulumi.log.info(text, parent);
  } else if (seeds && !planned) {
    const served = `Serve ${folder} to the boot network. Hosts take it when they next boot.`;
    pulumi
      .all([kubeconfig, rollout.done])
      .apply(([text]) =>
        pulumi.log.info([served, ...nextCommand(text, pulumi.getStack())].join("\n"), parent),
      );
  }

  return {
    kubeconfig,
    apiEndpoint: pulumi.output(endpoint),
    nodes: pulumi.output<Record<string, NodeSummary>>({}),
    userData: pulumi.secret(
      authorities.apply((): Record<string, string> =>
        Object.fromEntries((seeds ?? []).map(([seedKind, seed]) => [seedKind, seed["user-data"]])),
      ),
    ),
  };
}
