import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { parse } from "yaml";
import * as lab from "../../lab/client";
import { on } from "./hosts";
import { Stack } from "./stack";

/** The keys of a stack file in the checkout, without their prefix. */
export function shippedConfig(stack = "kubeadm") {
  const { config } = parse(fs.readFileSync(path.join(lab.checkout, `Pulumi.${stack}.yaml`), "utf8"));
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key.replace("bramble:", ""), value]),
  );
}

/** The shipped stack, on other nodes. */
export async function kubeadmStack(config, options) {
  await promisify(execFile)(path.join(lab.checkout, "test/lab/kubeadm/offer"));
  return Stack.create({ ...shippedConfig(), ...config }, options);
}

/** An address that no host has, and that differs between stories that run side by side. */
export const vipFor = ([first]) => `10.77.0.${100 + Number(first.replace("pi-", ""))}`;

export const etcdctl = (host, words) =>
  on(host, `source /var/lib/bramble/active/lib.sh; load_bundle "$ACTIVE"; etcd_ctl ${words}`);

/** The nodes that have a member, with "learner" for one that has no vote. */
export async function members(host) {
  const { members } = JSON.parse(await etcdctl(host, "member list -w json"));
  return members.map(({ name, isLearner }) => (isLearner ? "learner" : name.replace(/-\w{8}$/, ""))).sort();
}

export const assertReady = (stack, names) =>
  lab.eventually("the nodes", async () => {
    const all = (await stack.get("nodes")).items.map((node) => node.metadata.name);
    assert.deepEqual([all, await stack.nodesThatAre("Ready")], [names, names]);
  });

/** A pod asks CoreDNS, which takes the pod network and kube-proxy. */
export async function assertPodsWork(stack) {
  const name = `lookup-${Date.now()}`;
  const command = ["nslookup", "kubernetes.default.svc.cluster.local"];
  await lab.eventually("the default account", () => stack.kubectl("get", "serviceaccount", "default"));
  await stack.kubectl(
    "run",
    name,
    "--image=10.77.0.1/k8s/busybox:1.37.0",
    "--restart=OnFailure",
    "--",
    ...command,
  );
  await lab.eventually(
    "the lookup",
    async () => /10\.43\.0\.1\b(?!0)/.test(await stack.kubectl("logs", name)),
    180,
  );
  await stack.kubectl("delete", "pod", name, "--wait=false");
}

/** What a user would download for hosts without internet. */
export function gatherArtifacts(folder) {
  const offered = path.join(lab.www, "../kubeadm");
  fs.mkdirSync(folder);
  for (const source of ["etcd", "apt/v1.34"]) {
    for (const entry of fs.readdirSync(path.join(offered, source), {
      recursive: true,
      withFileTypes: true,
    })) {
      if (/\.(deb|gz)$|SUMS/.test(entry.name))
        fs.symlinkSync(path.join(entry.parentPath, entry.name), path.join(folder, entry.name));
    }
  }
  return folder;
}
