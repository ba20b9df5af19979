import { type Finding, refusal, warning } from "../base/findings";
import { placeOf } from "../config/checks";
import { intersect } from "../config/pool";
import { prefixOf } from "../config/ranges";
import type { Spec } from "../config/schema";
import { describe } from "../model/describe";
import type { Situation } from "../model/situation";
import { distributionOf } from "../software";
import { type AddOn, archiveOf } from "./add-on";
import { addOnsOf } from "./add-ons";
import { blockPrefix, hasCalico } from "./calico";

function checkCni(spec: Spec): Finding[] {
  const distribution = distributionOf(spec);
  if (spec.cni && distribution.cnis.length === 0) {
    return [
      refusal({
        code: "cni-is-built-in",
        key: "cni",
        cause: `${spec.distribution} brings its own pod network, which this key cannot replace or turn off.`,
        remedy: "Take `cni` out, or build the cluster with `distribution: kubeadm` or `rke2`.",
      }),
    ];
  }
  if (spec.cni && !distribution.cnis.includes(spec.cni)) {
    return [
      refusal({
        code: "cni-not-offered",
        key: "cni",
        cause: `Bramble does not install ${spec.cni} under ${spec.distribution}.`,
        remedy: "Set `cni: none`, and list its chart under `charts`.",
      }),
    ];
  }
  if (!hasCalico(spec)) return [];
  return distribution
    .network(spec)
    .podCidrs.filter((range) => prefixOf(range) > blockPrefix(range))
    .map((range) =>
      refusal({
        code: "pod-range-too-small",
        key: "network.podCidr",
        cause: `${range} is smaller than the /${blockPrefix(range)} that Calico gives a node.`,
        remedy: "Use a larger range.",
      }),
    );
}

/** `taken` pairs an address or a range with what has it. */
const checkFree = (spec: Spec, taken: [string, string][]): Finding[] =>
  (spec.metallb?.addresses ?? []).flatMap((entry) =>
    taken
      .filter(([other]) => intersect(entry, other))
      .map(([other, owner]) =>
        refusal({
          code: "pool-in-use",
          key: "metallb.addresses",
          cause: `${entry} overlaps ${other}, which is ${owner}.`,
          remedy: "Use addresses that nothing has, and that your DHCP server does not hand out.",
        }),
      ),
  );

function checkPool(spec: Spec): Finding[] {
  const { podCidrs, serviceCidrs } = distributionOf(spec).network(spec);
  const addresses = spec.metallb?.addresses ?? [];
  return [
    ...checkFree(spec, [
      ...spec.nodes.map(placeOf).map(({ key, address }): [string, string] => [address, key]),
      [spec.api.vip ?? "", "api.vip"],
      ...podCidrs.map((range): [string, string] => [range, "the pod range"]),
      ...serviceCidrs.map((range): [string, string] => [range, "the service range"]),
    ]),
    ...addresses.flatMap((entry, index) =>
      addresses
        .slice(0, index)
        .filter((other) => intersect(entry, other))
        .map((other) =>
          refusal({
            code: "pool-overlaps",
            key: "metallb.addresses",
            cause: `${other} and ${entry} overlap.`,
            remedy: "List each address once.",
          }),
        ),
    ),
  ];
}

function checkAddOn(spec: Spec, { name, upstream, namespace }: AddOn, artifacts: string[]): Finding[] {
  const twice = Object.entries(spec.charts)
    .filter(
      ([release, chart]) =>
        (release === name && chart.namespace === namespace) || chart.chart === upstream.chart,
    )
    .map(([release]) =>
      refusal({
        code: "add-on-twice",
        key: `charts.${release}`,
        cause: `Bramble already installs ${upstream.chart}.`,
        remedy: `Take this entry out, or ${name === "calico" ? "set `cni: none`" : `take \`${name}\` out`}.`,
      }),
    );
  if (!spec.artifacts || artifacts.includes(archiveOf(upstream))) return twice;
  return [
    ...twice,
    warning({
      code: "chart-not-in-artifacts",
      key: "artifacts",
      cause: `${spec.artifacts} lacks ${archiveOf(upstream)}, so this machine downloads that chart.`,
      remedy: `To keep a copy, run there: helm pull ${upstream.chart} --repo ${upstream.repo} --version ${upstream.version}`,
    }),
  ];
}

/** `artifacts` are the names in that folder. */
export const checkAddOns = (spec: Spec, artifacts: string[]): Finding[] => [
  ...checkCni(spec),
  ...checkPool(spec),
  ...addOnsOf(spec).flatMap((addOn) => checkAddOn(spec, addOn, artifacts)),
];

/** For hosts that the config knows only by name. */
export const checkPoolAgainstHosts = ({ spec, reachable }: Situation): Finding[] =>
  checkFree(
    spec,
    reachable.map((node) => [node.report.address, `the address of ${describe(node)}`]),
  );
