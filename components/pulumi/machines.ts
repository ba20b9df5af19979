// The component that gives each node without a `host` a running VM, and yields their hosts.
import { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { createHash, randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { Failure, refuseIfAny } from "../base/findings";
import type { MachinesSpec } from "../config/keys/machines";
import { declaredMembers } from "../config/roles";
import type { NodeSpec, Spec } from "../config/schema";
import { hostOf, isReady, isVm } from "../model/machines";
import type { Jobs } from "../operator/jobs";
import { surveyVms } from "../operator/survey-vms";
import { markFor } from "../plan/machines/config";
import { checkDeleted, type SeenVm, workOn } from "../plan/machines/vms";
import { driverOf } from "../remote/machines/drivers";
import { keyFileOf } from "../remote/machines/keys";
import { macOf, vmUserData } from "../render/vm-user-data";
import { valueOf } from "./arguments";
import type { StackIdentity } from "./identity";
import { allInputs, interpreter, operation, type Scope } from "./operation";
import { keepRecord, record } from "./record";
import { report } from "./report";
import { onceMade, unknown } from "./unknown";

export interface Hosts {
  /** In it, each VM's node has its host and its login. */
  spec: Spec;
  /** As they are now. A preview leaves them as it found them. */
  vms: SeenVm[];
  /** What must outlast the cluster at a destroy. */
  resources: pulumi.Resource[];
  /** Unknown while a VM's address is. */
  settled: pulumi.Output<unknown>;
}

/** By node name. */
type Addresses = Record<string, string | undefined>;

/** All of a user's VMs share one list of names, so those of a stack have a part that no other stack's have. */
export function prefixFor(stack: string, id: string): string {
  const words = stack
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^[^a-z]+/, "");
  const tag = createHash("sha256").update(id).digest("hex").slice(0, 8);
  return `${words.slice(0, 20).replace(/-$/, "") || "bramble"}-${tag}`;
}

/**
 * Its delete purges the VM, and it runs nothing else. So it is in the state before a launch that may fail, and Pulumi
 * deletes it at the end of a run, when the node has been retired.
 */
function claim(
  scope: Scope,
  { node, vm }: SeenVm,
  seconds: number,
  after: pulumi.Resource[],
): pulumi.Resource {
  const job: Jobs["vm-destroy"] = { node: node.name, vm, seconds };
  return new local.Command(
    `${scope.name}-vm-${node.name}`,
    {
      interpreter,
      delete: "vm-destroy" satisfies keyof Jobs,
      stdin: pulumi.secret(scope.whenSettled(JSON.stringify(job))),
      logging: "stderr",
    },
    { parent: scope.parent, dependsOn: after },
  );
}

/** It runs when it is new, and again whenever the VM is not ready. */
function start(scope: Scope, each: SeenVm, machines: MachinesSpec, after: pulumi.Resource[]): local.Command {
  const { node, vm, seen } = each;
  const mark = markFor(machines, node, vm);
  const network = machines.network && { name: machines.network.name, mac: macOf(vm.name) };
  const does = workOn(each, machines);
  return operation(scope, {
    verb: "start-vm",
    node: node.name,
    job: {
      vm,
      launch: { name: vm.name, image: machines.image, size: mark.size, userData: vmUserData(mark), network },
      mayPurge: seen?.state === "deleted",
      seconds: machines.launchSeconds,
    },
    shown: { run: randomUUID() },
    after,
    keep: does ? [] : allInputs,
    preview: { hides: ["stdin"], does },
  });
}

const addressesOf = (vms: SeenVm[]): Addresses =>
  Object.fromEntries(
    vms.flatMap(({ node, seen }) => (seen?.state === "ours" ? [[node.name, hostOf(seen.inside)]] : [])),
  );

function withHosts(spec: Spec, vms: SeenVm[], addresses: Addresses): Spec {
  const withHost = (node: NodeSpec): NodeSpec => {
    const { vm } = vms.find((each) => each.node === node) ?? {};
    if (!vm) return node;
    const ssh = { user: driverOf(vm).user, privateKeyPath: keyFileOf(vm) };
    return { ...node, host: node.address ?? addresses[node.name] ?? node.host, ssh, vm };
  };
  return { ...spec, nodes: spec.nodes.map(withHost) };
}

/** The VMs once this run has started them. Their warnings have been shown. */
async function surveyAgain(spec: Spec, machines: MachinesSpec, started: SeenVm[]): Promise<SeenVm[]> {
  const { vms, findings } = await surveyVms(spec, machines, started);
  refuseIfAny(findings);
  const lost = vms.find(({ seen }) => !isReady(seen));
  if (lost)
    throw new Failure(
      `The VM ${lost.vm.name} is not up, or no longer.`,
      "Run `pulumi up` again, with no --target.",
    );
  return vms;
}

async function provide(
  name: string,
  parent: pulumi.Resource,
  spec: Spec,
  identity: StackIdentity,
): Promise<Hosts> {
  const machines = spec.machines as MachinesSpec;
  const isPreview = pulumi.runtime.isDryRun();
  // This is recorded once, so that a stack that is renamed keeps its VMs, and another computer knows that it lacks them.
  const first = { prefix: prefixFor(pulumi.getStack(), identity.owner.id), computer: hostname() };
  const home = await keepRecord(
    `${name}-vm-home`,
    parent,
    identity.settled.apply(() => first),
  );
  const { prefix, computer } = home.value ?? first;
  const declared: SeenVm[] = spec.nodes.filter(isVm).map((node) => ({
    node,
    vm: { driver: machines.driver, name: `${prefix}-${node.name}`, owner: identity.owner.id, computer },
  }));
  const found =
    isPreview && !spec.survey ? { vms: declared, findings: [] } : await surveyVms(spec, machines, declared);
  // A deleted VM cannot say whether it held etcd, and its entry may have another role by now.
  const members = declaredMembers(spec.nodes).map((node) => node.name);
  const earlier = await keepRecord(`${name}-vm-members`, parent, pulumi.output(members), {
    overwrite: !isPreview && !found.vms.some(({ seen }) => seen?.state === "deleted"),
  });
  const deleted = checkDeleted(found.vms, [...members, ...(earlier.value ?? [])], driverOf(machines));
  await report([...found.findings, ...deleted], parent);

  const known = pulumi.unsecret(identity.settled);
  const scope: Scope = {
    name,
    parent,
    whenSettled: <T>(value: pulumi.Input<T>) => known.apply(() => value) as pulumi.Output<T>,
  };
  // Each waits for the one before it, since a driver may break down under several launches at once.
  const claims = [...identity.records, home.resource];
  const starts: local.Command[] = [];
  for (const each of found.vms) {
    claims.push(claim(scope, each, machines.launchSeconds, [...claims]));
    starts.push(start(scope, each, machines, [...claims.slice(-1), ...starts.slice(-1)]));
  }

  // The last addresses are recorded for previews, to which a VM that is stopped cannot tell its own.
  let { vms } = found;
  let addresses = addressesOf(vms);
  if (isPreview) {
    const saved = await keepRecord<Addresses>(`${name}-vm-addresses`, parent, pulumi.output<Addresses>({}));
    addresses = { ...saved.value, ...addresses };
  } else {
    await valueOf(pulumi.all(starts.map(({ id }) => onceMade(id))));
    if (!vms.every(({ seen }) => isReady(seen))) vms = await surveyAgain(spec, machines, vms);
    addresses = addressesOf(vms);
    record(`${name}-vm-addresses`, pulumi.output(addresses), { parent });
  }
  const isKnown = vms.every(({ node }) => node.address ?? addresses[node.name]);
  return {
    spec: withHosts(spec, vms, addresses),
    vms,
    resources: claims,
    settled: isKnown ? known : unknown,
  };
}

export class Machines extends pulumi.ComponentResource {
  /** In an update, this resolves once every VM runs. */
  readonly hosts: Promise<Hosts>;

  /** `name` is the cluster's. */
  constructor(name: string, spec: Spec, identity: StackIdentity, opts: pulumi.ComponentResourceOptions) {
    super("bramble:index:Machines", `${name}-machines`, {}, opts);
    this.hosts = provide(name, this, spec, identity);
    this.registerOutputs();
  }
}
