import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../lab/client";
import { offerChart } from "./support/chart";
import { member } from "./support/family";
import { existing, on, reimage, useHosts, withRole } from "./support/hosts";
import { kubeadmStack, vipFor } from "./support/kubeadm";
import { assertSecretsKept } from "./support/secrets";
import { agent, server, Stack } from "./support/stack";
import { problemsIn } from "./support/status";
import { serveS3, serveSftp } from "./support/storage";
import { example, inBroker, offerMosquitto } from "./support/workloads";
import { whileWriting } from "./support/writer";

const password = `it's: "$(a)" #Backup7Zebra\\1`;

const localVolume = (name, folder, node, claim) =>
  JSON.stringify({
    apiVersion: "v1",
    kind: "PersistentVolume",
    metadata: { name },
    spec: {
      capacity: { storage: "1Gi" },
      accessModes: ["ReadWriteOnce"],
      claimRef: claim,
      local: { path: folder },
      nodeAffinity: {
        required: {
          nodeSelectorTerms: [
            { matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values: [node] }] },
          ],
        },
      },
    },
  });

async function backUp(stack, ...flags) {
  const { status, stdout, stderr } = await stack.bramble("backup", "--json", ...flags);
  console.log(stderr);
  assert.equal(status, 0, stdout + stderr);
  return { backups: JSON.parse(stdout).backups, stderr };
}

const backupProblems = async (stack) =>
  problemsIn(JSON.parse((await stack.bramble("status", "--json")).stdout)).filter((code) =>
    code.startsWith("backup"),
  );

/** By the recipe in the manual. */
function passwordOfNode(node) {
  const manual = fs.readFileSync(path.join(lab.checkout, "docs/backups.md"), "utf8");
  const [, program] = /node -p '([^']+)'/.exec(manual);
  const env = { ...process.env, RESTIC_PASSWORD: password };
  return execFileSync("node", ["-p", program, node], { env, encoding: "utf8" }).trim();
}

function printJournalsOnFailure(hosts) {
  afterEach(async function () {
    if (this.currentTest.state !== "failed") return;
    for (const host of hosts)
      console.log(
        host,
        (await lab.ssh(host, "journalctl -n 40 -t bramble-backup -t k3s-bootstrap -t weed", { root: true }))
          .stdout,
      );
  });
}

describe(`backups of ${member.name} to S3`, function () {
  this.bail(true);
  this.timeout("20m");
  const hosts = useHosts(3);
  const [one, two, nas] = hosts;
  const login = { accessKey: "backups", secretKey: "S3secretGiraffe42" };
  const broker = `${member.data}/storage/pvc-1_mosquitto_data`;
  const photos = "/srv/our [photos], 2027";
  const describePhotos = () =>
    on(
      one,
      `cd '${photos}'; find . -printf '%p %U:%G %m %y %l\\n' | sort; cat cat
      python3 -c 'import os; print(os.getxattr("cat", "user.rating"), os.getxattr(".", "user.album"))'`,
    );
  const stacks = [];
  let stack, repository, photosBefore;
  printJournalsOnFailure(hosts);

  async function mqtt(script) {
    const { status, stdout, stderr } = await inBroker(stack, "mqtt-password", `${script} -u mqtt -P "$1"`);
    assert.equal(status, 0, stderr);
    return stdout.trim();
  }
  const publish = (message) =>
    lab.eventually("the broker", () => mqtt(`mosquitto_pub -q 1 -r -t door -m ${message}`), 180);
  const retained = () => lab.eventually("the broker", () => mqtt("mosquitto_sub -t door -C 1 -W 5"), 180);

  async function newStack(config) {
    const dataDisk = { path: "/dev/sda", format: true, filesystem: "btrfs" };
    stack = await Stack.create({
      nodes: { one: server(one), two: agent(two, { dataDisk, packages: ["btrfs-progs"] }) },
      bootstrapHttp: false,
      serverConfig: { ...member.withoutIngress, ...member.withServiceLb },
      ...config,
    });
    stacks.push(stack);
    stack.config.backup = {
      repository,
      password: await stack.secret(password),
      s3: { ...login, secretKey: await stack.secret(login.secretKey) },
    };
  }

  async function replaceAgent() {
    await lab.disk(two, member.diskSize);
    await reimage(two);
    await offerMosquitto(two);
  }

  before(async () => {
    const [url] = await Promise.all([serveS3(nas, [one, two], login), replaceAgent()]);
    repository = `s3:${url}/home/bramble`;
    await on(two, `install -d -o 1883 ${broker}`);
    await on(
      one,
      `install -d -o 1234 -g 4321 -m 2750 '${photos}'; cd '${photos}'
      echo purr >cat; chown 77:88 cat; chmod 640 cat; ln -s cat .link; mkdir -m 711 empty
      python3 -c 'import os; os.setxattr("cat", "user.rating", b"5"); os.setxattr(".", "user.album", b"pets")'`,
    );
    photosBefore = await describePhotos();
    await newStack();
    stack.config.secrets = { mqttPassword: await stack.secret("mqtt-password") };
    stack.config.charts = { sample: { chart: offerChart(stack).folder, wait: false } };
    stack.config.manifests = [path.dirname(stack.write("manifests/mosquitto.yaml", example("mosquitto")))];
    stack.write(
      "manifests/broker.yaml",
      localVolume("broker", broker, "two", { namespace: "mosquitto", name: "data" }),
    );
    stack.write("manifests/photos.yaml", localVolume("photos", photos, "one"));
    await stack.up();
    await stack.connect();
  });
  after(() => stacks.forEach((each) => each.discard()));

  it("saves etcd and each volume while the API takes writes, and stops the broker for its btrfs snapshot", async () => {
    // Mosquitto writes this to its volume only when it is stopped.
    await publish("open");
    let taken;
    await whileWriting(stack, [lab.address(one)], async () => (taken = await backUp(stack)));
    assert.deepEqual(taken.backups.map(({ node, etcd, volumes }) => [node, etcd, volumes]).sort(), [
      ["one", true, [photos]],
      ["two", false, [broker]],
    ]);
    assert.match(taken.stderr, /two: stopping mosquitto\/[^]*may start again[^]*from a btrfs snapshot/);
    assert.equal(await retained(), "open");
    assert.doesNotMatch(await on(two, `btrfs subvolume list ${member.data}`), /bramble-backup/);
  });

  it("keeps the password and the server token from the agent, and opens with plain restic", async () => {
    await assertSecretsKept(stack, [one], [two], [password, login.secretKey, passwordOfNode("two")]);
    assert.equal(
      await on(two, "grep -rlsD skip -F -f - /etc /var/lib/bramble /run/k3s-bootstrap || true", password),
      "",
    );
    const restic = (below, key, words) =>
      on(
        two,
        `export RESTIC_PASSWORD=$(cat) AWS_ACCESS_KEY_ID=${login.accessKey} AWS_SECRET_ACCESS_KEY=${login.secretKey}
        restic --no-cache -r ${repository}/${below} ${words}`,
        key,
      );
    await assert.rejects(restic("cluster", passwordOfNode("two"), "snapshots"), /wrong password/);
    assert.equal(
      await restic("cluster", password, "dump latest /token"),
      await on(one, `cat ${member.etc}/server-token`),
    );
    assert.match(await restic("nodes/two", passwordOfNode("two"), "ls --tag volume latest"), /mosquitto\.db/);
  });

  it("starts the broker again when the backup is killed, and `status` says so until the next one", async () => {
    await publish("shut");
    await on(
      two,
      `: >/run/k3s-bootstrap/backup-progress; systemctl start --no-block bramble-backup
      timeout 120 sh -c 'until grep -q stopping /run/k3s-bootstrap/backup-progress; do sleep 0.05; done'
      systemctl kill --signal KILL bramble-backup`,
    );
    await lab.eventually(
      "the cordon to go",
      async () => !(await stack.get("node", "two")).spec.unschedulable,
    );
    assert.equal(await retained(), "shut");
    assert.deepEqual(await backupProblems(stack), ["backup-failed two"]);
    await backUp(stack);
    assert.deepEqual(await backupProblems(stack), []);
  });

  it("gives a re-imaged agent with a new disk its volume back", async () => {
    await replaceAgent();
    assert.match(await stack.preview(), /two [^]*volumes that it lacks are restored from the latest backup/);
    await whileWriting(stack, [lab.address(one)], async () =>
      assert.match(await stack.up(), /two: restoring \/var\/lib/),
    );
    assert.equal(await retained(), "shut");
  });

  it("brings all back from the repository and its password, once every host and the state are lost", async () => {
    const claimOfChart = async () => (await stack.get("pvc", "sample")).metadata.uid;
    const [clusterId, claim] = [await stack.clusterId(), await claimOfChart()];
    await reimage(one);
    await replaceAgent();
    const { manifests, secrets, charts } = stack.config;
    await newStack({ manifests, secrets, charts, restore: { backup: "latest" } });
    const preview = await stack.preview();
    assert.match(preview, /restores the cluster from the latest backup/);
    assert.deepEqual(await existing(one, "/usr/bin/restic", "/var/lib/bramble"), []);

    await stack.up();
    await stack.connect();
    assert.deepEqual([await stack.clusterId(), await claimOfChart()], [clusterId, claim]);
    assert.equal(await retained(), "shut");
    assert.equal(await describePhotos(), photosBefore);
    await stack.up("--expect-no-changes");
    await backUp(stack);
  });
});

describe("backups of kubeadm to SFTP", function () {
  // The run for k3s has had it.
  if (member.name !== "k3s") return;
  this.bail(true);
  this.timeout("30m");
  const hosts = useHosts(4);
  const [etcd, one, two, nas] = hosts;
  const stacks = [];
  let stack, sftp;
  printJournalsOnFailure(hosts);

  const labels = { app: "diary" };
  const script =
    "[ -s /data/log ] || echo empty >>/data/log; trap 'echo stopped >>/data/log; exit' TERM; busybox sleep 9999 & wait";
  const diary = [
    {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "diary" },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "diary" },
      spec: {
        selector: { matchLabels: labels },
        template: {
          metadata: { labels, annotations: { "bramble/backup": "stop" } },
          spec: {
            containers: [
              {
                name: "diary",
                image: "10.77.0.1/k8s/busybox:1.37.0",
                args: ["sh", "-c", script],
                volumeMounts: [{ name: "data", mountPath: "/data" }],
              },
            ],
            volumes: [{ name: "data", persistentVolumeClaim: { claimName: "diary" } }],
          },
        },
      },
    },
  ];
  const readDiary = () =>
    lab.eventually(
      "the pod",
      () => stack.kubectl("exec", "deployment/diary", "--", "busybox", "cat", "/data/log"),
      240,
    );

  async function newStack(config) {
    const nodes = { etcd: withRole("etcd", etcd), one: withRole("server", one), two: agent(two) };
    stack = await kubeadmStack({ nodes, api: { vip: vipFor(hosts) }, ...config });
    stacks.push(stack);
    const { repository, privateKey, hostKey } = sftp;
    stack.config.backup = {
      repository,
      password: await stack.secret(password),
      sftp: { privateKey: await stack.secret(privateKey), hostKey },
    };
  }

  before(async () => {
    sftp = await serveSftp(nas);
    await on(two, "mkdir /srv/diary");
    await newStack();
    const volume = localVolume("diary", "/srv/diary", "two", { namespace: "default", name: "diary" });
    stack.config.manifests = [
      stack.write("diary.yaml", [volume, ...diary.map((each) => JSON.stringify(each))].join("\n---\n")),
    ];
    await stack.up();
    await stack.connect();
  });
  after(() => stacks.forEach((each) => each.discard()));

  it("stops the pod for its volume's copy, while the API takes writes, and starts it again", async () => {
    assert.equal(await readDiary(), "empty");
    await whileWriting(stack, [vipFor(hosts)], () => backUp(stack));
    assert.equal(await readDiary(), "empty\nstopped");
    assert.deepEqual(await existing(etcd, "/var/lib/bramble/backup-access", "/usr/bin/restic"), []);
  });

  it("gives a re-imaged agent its volume back, before the pod starts", async () => {
    await reimage(two);
    await whileWriting(stack, [vipFor(hosts)], async () =>
      assert.match(await stack.up(), /two: restoring \/srv\/diary/),
    );
    assert.equal(await readDiary(), "empty\nstopped");
  });

  it("refuses a server with another host key, and a wrong password, before it marks a blank host", async () => {
    for (const host of [etcd, one, two]) await reimage(host);
    await newStack({ restore: { backup: "latest" } });
    const { backup } = stack.config;
    stack.config.backup = {
      ...backup,
      sftp: { ...backup.sftp, hostKey: await on(one, "cat /etc/ssh/ssh_host_ed25519_key.pub") },
    };
    assert.match(await stack.upFails(), /Could not reach the repository[^]*Host key verification failed/);
    stack.config.backup = { ...backup, password: "another" };
    assert.match(await stack.refused(), /backup.password does not open/);
    assert.deepEqual(await existing(one, "/var/lib/bramble"), []);
    stack.config.backup = backup;
  });

  it("brings the cluster and the volume back into a new stack, before the pod starts", async () => {
    await stack.up();
    await stack.connect();
    assert.equal(await readDiary(), "empty\nstopped");
    await backUp(stack);
  });

  it("leaves the backups through a destroy", async () => {
    const listing = () => on(nas, "find /home/keeper -type f | sort");
    const before = await listing();
    await stack.destroy();
    assert.equal(await listing(), before);
    assert.deepEqual(
      await existing(
        one,
        "/var/lib/bramble",
        "/var/cache/bramble-backup",
        "/etc/systemd/system/{,*/}bramble-backup*",
      ),
      [],
    );
  });
});
