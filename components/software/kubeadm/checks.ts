import { type Finding, refusal } from "../../base/findings";
import { compareVersions, minorOf } from "../../base/versions";
import type { Spec } from "../../config/schema";
import { checkClusterRanges } from "../../model/check-ranges";
import { etcdVersion, network, ownedKeys } from "./config";
import { checkEncryption } from "./encryption";
import { calendarOf } from "../../config/schedule";

const checkOwned = ({ kubeadm }: Spec): Finding[] =>
  Object.entries(ownedKeys).flatMap(([document, keys]) =>
    Object.entries(keys)
      .filter(([key]) => key in kubeadm[document as keyof typeof ownedKeys])
      .map(([key, remedy]) =>
        refusal({
          code: "owned-key",
          key: `kubeadm.${document}.${key}`,
          cause: `take this key out. ${remedy}`,
        }),
      ),
  );

function checkValues(spec: Spec): Finding[] {
  const { version, api, snapshots, kubeadm } = spec;
  const { podCidrs, serviceCidrs } = network(spec);
  const { imageRepository = "default" } = kubeadm.clusterConfiguration;
  const faults: [holds: unknown, fields: Parameters<typeof refusal>[0]][] = [
    [
      !/^v1\.\d+\.\d+$/.test(version) || minorOf(version) < 33,
      {
        code: "unfit-version",
        key: "version",
        cause: `${version} is not a Kubernetes release from 1.33 on.`,
        remedy: "Write it in full, like v1.34.3. The releases are at https://kubernetes.io/releases/.",
      },
    ],
    [
      !api.vip,
      {
        code: "kubeadm-needs-vip",
        key: "api.vip",
        cause: "kubeadm needs one address for the API, which never changes.",
        remedy: "Set it to a free address on the servers' network.",
      },
    ],
    [
      [...podCidrs, ...serviceCidrs].some((range) => range.includes(":")),
      {
        code: "ipv6-range",
        key: "network",
        cause: "IPv6 ranges are not supported with kubeadm.",
        remedy: "Give one IPv4 range each.",
      },
    ],
    [
      compareVersions(etcdVersion(spec), "v3.5.26") < 0,
      {
        code: "old-etcd",
        key: "kubeadm.etcdVersion",
        cause: `${etcdVersion(spec)} is too old.`,
        remedy: "Use v3.5.26 or later.",
      },
    ],
    [
      typeof imageRepository !== "string" || !/^[\w.:/-]+$/.test(imageRepository),
      {
        code: "invalid-value",
        key: "kubeadm.clusterConfiguration.imageRepository",
        cause: "it is not the name of a repository.",
        remedy: "Write it like mirror.lab.example/k8s.",
      },
    ],
    [
      snapshots.schedule && !calendarOf(snapshots.schedule),
      {
        code: "unfit-schedule",
        key: "snapshots.schedule",
        cause: `a systemd timer cannot follow "${snapshots.schedule}".`,
        remedy: "Use five fields of numbers, with a day of the month or of the week but not both.",
      },
    ],
  ];
  return faults.filter(([holds]) => holds).map(([, fields]) => refusal(fields));
}

export const check = (spec: Spec): Finding[] => [
  ...checkValues(spec),
  ...checkOwned(spec),
  ...checkEncryption(spec),
  ...checkClusterRanges(spec, network(spec)),
];
