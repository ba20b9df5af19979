// A lab host as the NAS that takes a cluster's backups.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import * as lab from "../../lab/client";
import { on } from "./hosts";

/** Runs SeaweedFS's S3 gateway on the host, for those `clients` alone. Resolves to its URL. */
export async function serveS3(host, clients, { accessKey, secretKey }) {
  const { stdout } = await promisify(execFile)(path.join(lab.checkout, "test/lab/tools/install"), [
    "seaweedfs",
  ]);
  const link = path.join(lab.www, `weed-${host}`);
  fs.rmSync(link, { force: true });
  fs.symlinkSync(path.join(stdout.trim(), "bin/weed"), link);
  const identities = [
    { name: "backups", credentials: [{ accessKey, secretKey }], actions: ["Admin", "Read", "Write", "List"] },
  ];
  const allowed = [host, ...clients].map(lab.address).join(", ");
  await on(
    host,
    `mkdir -p /srv/s3 && cat >/srv/s3.json
    curl -fsS -o /usr/local/bin/weed http://10.77.0.1/www/weed-${host} && chmod +x /usr/local/bin/weed
    nft 'add table ip s3; add chain ip s3 input { type filter hook input priority 0; }'
    nft 'add rule ip s3 input iifname != lo tcp dport != 22 ct state new ip saddr != { ${allowed} } drop'
    systemd-run --quiet --unit s3 weed server -dir /srv/s3 -ip 127.0.0.1 -master.telemetry=false \\
      -master.volumeSizeLimitMB 256 -volume.max 30 -volume.minFreeSpace 100MiB -s3 -s3.ip.bind 0.0.0.0 -s3.config /srv/s3.json`,
    JSON.stringify({ identities }),
  );
  const url = `http://${lab.address(host)}:8333`;
  await lab.eventually("SeaweedFS", () => on(host, `curl -sS -o /dev/null --max-time 5 ${url}`), 120);
  return url;
}

/** Gives the host an account for SFTP. Resolves to `backup.repository` and `backup.sftp`. */
export async function serveSftp(host) {
  await on(
    host,
    `useradd --create-home --password '*' keeper
    ssh-keygen -q -t ed25519 -N '' -f /root/key
    install -D -m 644 /root/key.pub /home/keeper/.ssh/authorized_keys`,
  );
  return {
    repository: `sftp:keeper@${lab.address(host)}:/home/keeper/my backups`,
    privateKey: await on(host, "cat /root/key"),
    hostKey: await on(host, "cat /etc/ssh/ssh_host_ed25519_key.pub"),
  };
}
