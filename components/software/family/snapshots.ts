import { refusal } from "../../base/findings";
import { isServer } from "../../config/roles";
import type { Spec } from "../../config/schema";
import type { Feature } from "../../model/feature";
import { configFolder, formatConfig } from "./config";
import { configFile } from "./files";

function snapshotConfig({ snapshots: { schedule, retention, s3 } }: Spec): Record<string, unknown> {
  const all = {
    "etcd-snapshot-schedule-cron": schedule,
    "etcd-snapshot-retention": retention,
    "etcd-s3": s3 && true,
    "etcd-s3-bucket": s3?.bucket,
    "etcd-s3-endpoint": s3?.endpoint,
    "etcd-s3-region": s3?.region,
    "etcd-s3-folder": s3?.folder,
    "etcd-s3-access-key": s3?.accessKey,
    "etcd-s3-secret-key": s3?.secretKey,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

export const snapshots: Feature = {
  check(spec) {
    const findings = Object.keys(snapshotConfig(spec))
      .filter((key) => key in spec.serverConfig)
      .map((key) =>
        refusal({
          code: "snapshot-key-twice",
          key: `serverConfig.${key}`,
          cause: `\`snapshots\` sets it too.`,
          remedy: "Take one of them out.",
        }),
      );
    if (spec.snapshots.s3?.endpoint?.includes("/")) {
      findings.push(
        refusal({
          code: "unfit-s3-endpoint",
          key: "snapshots.s3.endpoint",
          cause: `${spec.distribution} takes a host, or host:port, with no https:// and no path.`,
        }),
      );
    }
    if (spec.restore.snapshot?.endsWith(".zip")) {
      findings.push(
        refusal({
          code: "zipped-snapshot",
          key: "restore.snapshot",
          cause: `some ${spec.distribution} releases cannot restore a .zip by its path.`,
          remedy: "Unzip it, and name the file inside.",
        }),
      );
    }
    return findings;
  },

  files(spec, node) {
    const config = snapshotConfig(spec);
    if (!isServer(node) || Object.keys(config).length === 0) return [];
    const path = `${configFolder(spec)}/config.yaml.d/30-bramble-snapshots.yaml`;
    const secret = spec.snapshots.s3 !== undefined;
    return [configFile(spec, node, { path, text: formatConfig(config), secret, restarts: true })];
  },

  masks: (spec, node) =>
    isServer(node) && spec.snapshots.s3?.secretKey ? [spec.snapshots.s3.secretKey] : [],
};
