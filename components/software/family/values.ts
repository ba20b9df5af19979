import { posix } from "node:path";
import { z } from "zod";
import { label, taint } from "../../config/labels";
import { isRange } from "../../config/ranges";
import { address, dnsName, mode } from "../../config/values";
import { readBoolean, readInteger } from "../../config/words";
import type { Kind } from "./flags";

const systemFolders = [
  /^\/(home(\/[^/]+)?|media|mnt|opt|root|srv|usr(\/local)?|var(\/(cache|lib|lib\/rancher|local|log))?)?$/,
  /^\/(bin|boot|dev|etc|lib|lib64|proc|run|sbin|sys|tmp|usr\/(?!local\/)[^/]+|var\/(run|tmp|lib\/bramble))(\/|$)/,
];

/** A folder that an uninstall may empty, and whose name stands in units and mount tables as it is. */
const folder = z
  .string()
  .regex(
    /^(?!.*\/\.\.(\/|$))\/[\w./@+-]*$/,
    "must be an absolute path of letters, digits and _ . @ + -, with no ..",
  )
  .max(200)
  .transform((path) => posix.normalize(path).replace(/(?<=.)\/$/, ""))
  .refine(
    (path) => !systemFolders.some((pattern) => pattern.test(path)),
    "must be a lasting folder of its own, such as /srv/k3s: an uninstall deletes what is in it",
  );

const kubeletArgument = z.string().refine((text) => {
  const path = /^(?:--)?root-dir=(.*)$/s.exec(text)?.[1];
  return path === undefined || folder.safeParse(path).success;
}, "must give root-dir a plain absolute path to a folder of its own, such as /srv/kubelet");

const range = z.string().refine(isRange, "must be a range such as 10.42.0.0/16");
export const oneOf = (...words: string[]): z.ZodType<string, string> =>
  z.string().toLowerCase().pipe(z.enum(words));

/** k3s also takes several of these in one text, with commas between them. */
export const commaList = (item: z.ZodType<string, string>): z.ZodType<string[]> =>
  z.preprocess(
    (value) =>
      [value].flat().flatMap((each): unknown[] =>
        typeof each === "string"
          ? each
              .trim()
              .split(/\s*,\s*/)
              .filter(Boolean)
          : [each],
      ),
    z.array(item),
  );
const list = (item: z.ZodType<string, string>) => z.preprocess((value) => [value].flat(), z.array(item));

export type Value = z.ZodType<string | number | boolean | (string | number | boolean)[]>;

const byKind: Record<Kind, Value> = {
  text: z.string(),
  switch: z.preprocess((value) => readBoolean(value) ?? value, z.boolean()),
  integer: z.preprocess((value) => readInteger(value) ?? value, z.int()),
  duration: z.coerce
    .string()
    .regex(/^(0|(\d+(\.\d+)?(ns|us|ms|s|m|h))+)$/, "must have a unit, as in 30s or 5m"),
  list: list(z.string()),
};

const byFlag = new Map<string, Value>(
  Object.entries({
    "cluster-cidr": commaList(range),
    "cluster-dns": commaList(address),
    "cluster-domain": dnsName,
    "data-dir": folder,
    "default-local-storage-path": folder,
    disable: commaList(z.string().regex(/^\S+$/, "must be one name. Put commas between several")),
    "egress-selector-mode": oneOf("agent", "cluster", "pod", "disabled"),
    "etcd-snapshot-dir": folder,
    "flannel-backend": oneOf("vxlan", "host-gw", "wireguard-native", "none"),
    "kubelet-arg": list(kubeletArgument),
    "node-external-ip": commaList(address),
    "node-label": commaList(label),
    "node-taint": commaList(taint),
    "service-cidr": commaList(range),
    "service-node-port-range": z.string().regex(/^\d+-\d+$/, "must be two ports, such as 30000-32767"),
    "tls-san": commaList(z.string().regex(/^[\w*:][\w.:-]*$/, "must be a name or an address, not a URL")),
    "write-kubeconfig-mode": mode,
  }),
);

/** For a flag that the table lacks, any value is taken except a fraction: YAML may have made 1.3 of 1.30. */
const unknown = z.union([z.string(), z.boolean(), z.int()]);
const unknownValue = z.union([unknown, z.array(unknown)], "must be in quotes: YAML turns 1.30 into 1.3");

/** What a flag's value must be, and its one spelling. */
export function valueOf(flag: string, kind?: Kind): Value {
  return byFlag.get(flag) ?? (kind ? byKind[kind] : unknownValue);
}
