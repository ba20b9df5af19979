// The product's pure functions that a story spends most time in. Each still runs, but once for each input.
import ipaddr from "ipaddr.js";
import crypto from "node:crypto";
import { memoised, perObject } from "./memo";

export const sha256 = memoised((text) => crypto.createHash("sha256").update(text).digest("hex"));

const hash = { update: memoised((text) => ({ digest: () => sha256(text) })) };

export const quickPackages = {
  "ipaddr.js": { ...ipaddr, parseCIDR: memoised(ipaddr.parseCIDR), isValid: memoised(ipaddr.isValid) },
  "node:crypto": { ...crypto, createHash: () => hash },
};

const asJson = (...args) => JSON.stringify(args);

/** For a function of a spec's node, and of whatever `rest` spells out. */
function perNode(make, nodeOf, rest) {
  const cacheOf = perObject(() => memoised(make, rest));
  return (...args) => cacheOf(nodeOf(...args))(...args);
}

const perNodeAndStack = (make) =>
  perNode(
    make,
    (_, node) => node,
    ({ owner }) => owner.id,
  );

const perSpecAndName = (make) =>
  perNode(
    make,
    (spec) => spec,
    (_, node) => node?.name,
  );

/** By a file's path under components/, the exports that take the place of the `real` ones. */
export const shortcuts = {
  "plan/inputs": (real) => ({ readInputs: memoised(real.readInputs, asJson) }),
  "config/yaml": (real) => ({ readYaml: memoised(real.readYaml, asJson) }),
  "base/kubeconfig": (real) => ({ formatKubeconfig: memoised(real.formatKubeconfig, asJson) }),
  "features/preflight/facts": (real) => ({ factsOf: perObject(real.factsOf) }),
  "render/bundle": (real) => ({
    renderBundle: perNode(
      real.renderBundle,
      (_, node) => node,
      (_, __, { owner, tokens, digestKey }) => `${owner.id} ${tokens.server} ${tokens.agent} ${digestKey}`,
    ),
  }),
  "operator/requests": (real) => ({
    target: perNodeAndStack(real.target),
    surveyRequestFor: perNodeAndStack(real.surveyRequestFor),
  }),
  "features/ports": (real) => ({ portsOf: perSpecAndName(real.portsOf) }),
  "software/family/lifetime": (real) => ({
    fixed: perNode(
      real.fixed,
      (_, spec) => spec,
      (_, __, node) => node.name,
    ),
  }),
  "software/family/network": (real) => ({ network: perObject(real.network) }),
  "model/cluster-view": (real) => ({
    clusterView: memoised(real.clusterView, (reports) => {
      const report = reports.find(({ nodes, members }) => nodes && members);
      return report && report.nodes + report.members + report.silentMembers;
    }),
  }),
};
