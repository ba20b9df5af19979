// The resources with which `reboot` takes a netboot stack's running nodes to the new seed.
import * as pulumi from "@pulumi/pulumi";
import type { RolloutJob } from "../../operator/jobs";
import { type BootRecord, recordFor, surveyShelf } from "../../operator/rollout";
import { bootsOf, checkRollout, rolloutText } from "../../plan/rollout";
import { NoApi, type ShelfReader, withShelf } from "../../remote/shelf";
import { type Materials, renderBundle } from "../../render/bundle";
import type { Seeds } from "../../render/netboot/boot-server";
import { instanceIdOf } from "../../render/netboot/seed";
import { type NetbootedSpec, templateOf } from "../../render/netboot/templates";
import { valueOf } from "../arguments";
import { allInputs, operation } from "../operation";
import { report } from "../report";
import { onceMade } from "../unknown";

interface Stack {
  name: string;
  parent: pulumi.Resource;
  spec: NetbootedSpec;
  folder?: string;
  /** Missing at the first preview. */
  seeds?: Seeds;
  kubeconfig: pulumi.Output<string>;
  firstReboot: pulumi.Output<string | undefined>;
}

const inGeneral =
  "`reboot` has a new value, so `pulumi up` drains and reboots each running node, servers first and one at a time.";

async function describeRollout(
  reader: ShelfReader,
  job: RolloutJob,
  parent: pulumi.Resource,
  begun?: BootRecord,
) {
  try {
    const shelf = begun ? await reader.visit(await reader.list()) : await surveyShelf(reader, job);
    if (!shelf) return undefined;
    await report(checkRollout(shelf, job.wanted), parent);
    return rolloutText(shelf, begun?.boots ?? bootsOf(shelf), job.wanted);
  } catch (error) {
    if (!(error instanceof NoApi)) throw error;
    return `${inGeneral}\nAn earlier run has begun that. This one first waits for the cluster, since ${error.message}`;
  }
}

/** Undefined while Pulumi cannot know it. */
async function jobOf(stack: Stack, materials: Materials): Promise<RolloutJob | undefined> {
  const { spec, seeds, folder } = stack;
  const kubeconfig = await valueOf(stack.kubeconfig);
  if (!kubeconfig || !seeds) return undefined;
  const server = templateOf(spec, "candidate");
  const { user, privateKeyPath } = server.ssh;
  const hosts = [...(spec.api.vip ? [spec.api.vip] : []), ...spec.netboot.candidates];
  return {
    access: {
      kubeconfig,
      endpoints: hosts.map((host) => `https://${host}:6443`),
      login: { user, privateKeyPath, owner: materials.owner.id, stepSeconds: spec.timeouts.stepSeconds },
    },
    wanted: {
      spec,
      bundle: renderBundle(spec, server, materials),
      seeds: spec.netboot.generation ? undefined : seeds.map(([, seed]) => instanceIdOf(seed)),
    },
    folder: spec.bootServer ? undefined : folder,
    isFirstValue: (await valueOf(stack.firstReboot)) === spec.reboot?.toString(),
  };
}

/**
 * The rollout follows `after`, by when the seeds must be served. At a preview, `words` say what it will do, if anything.
 * A stack without `reboot` gets no resource.
 */
export async function rollOut(
  stack: Stack,
  materials: Materials,
  after: pulumi.Resource[],
): Promise<{ words?: string; done?: pulumi.Output<string> }> {
  const { name, parent, spec, kubeconfig } = stack;
  const reboot = spec.reboot?.toString();
  if (reboot === undefined) return {};
  const job = await jobOf(stack, materials);
  const whenSettled = <T>(value: pulumi.Input<T>) => kubeconfig.apply(() => value) as pulumi.Output<T>;
  const scope = { name, parent, whenSettled };
  const common = { shown: { reboot }, remembers: true };
  const noted = operation(scope, {
    ...common,
    verb: "note-boots",
    job: job as RolloutJob,
    after,
    preview: { hides: allInputs },
  });
  const rolledOut = operation(scope, {
    ...common,
    verb: "roll-out",
    job: onceMade(noted.stdout).apply((text) => ({ ...(job as RolloutJob), noted: text })),
    after: [noted],
    preview: { hides: ["stdin"] },
  });
  if (!pulumi.runtime.isDryRun() || !job) return { done: rolledOut.stdout };

  const [begun, finished] = await Promise.all(
    [noted, rolledOut].map(async ({ stdout }) => recordFor(reboot, await valueOf(stdout))),
  );
  if (finished) return {};
  if (!spec.survey) return { words: `${inGeneral}\nNo node was asked, because \`survey\` is false.` };
  return { words: await withShelf(job.access, (reader) => describeRollout(reader, job, parent, begun)) };
}
