// Refusals that a living cluster brings about. `cause` acts on a healthy one, and each remedy is followed to the letter.
import assert from "node:assert/strict";
import { backupConfig, takeBackups } from "../simulation/backups";
import { emptyState } from "../simulation/engine";
import { uninstallByHand } from "../simulation/remedies";
import { snapshotFile } from "../simulation/story";
import { emptyDisk } from "../support/facts";

const lone = { n1: "server", n4: "agent" };
const all = (story, fault, ...names) => names.forEach((name) => story.befall(fault, name));
const set = (story, config) => Object.assign(story.config, config);
const mend = (story) => story.befall("mend");

export async function succeed(story) {
  const run = await story.up();
  assert.ok(run.succeeded, run.output);
}

/** "Delete its entry and run `pulumi up`; then add it as NAME". */
const rejoin = (listed, name = listed) =>
  async function (story) {
    const entry = story.config.nodes[listed];
    story.unlist(listed);
    await succeed(story);
    story.config.nodes[name] = entry;
  };

const withN3Off = (edit, change, code = "quorum-at-risk") => ({
  code,
  cause: (story) => [story.befall("off", "n3"), edit(story)],
  refusal: new RegExp(`${change}[^]*Bring that server back first, or delete its entry`),
  remedies: { "bring it back": mend, "delete its entry": (story) => story.unlist("n3") },
});

const withBadCard = (code, facts) => ({
  code,
  cause(story) {
    story.world.host("n4").moreFacts = () => facts;
    set(story, { version: "v1.34.4+k3s1" });
  },
  refusal: /To take the node out of the cluster instead, delete nodes.n4/,
  remedies: { "delete it": (story) => story.unlist("n4") },
});

/** The cluster is backed up, and then every host and the state are lost. */
const afterTotalLoss = (code, spoil, refusal, follow) => ({
  code,
  roles: lone,
  async cause(story) {
    set(story, { backup: backupConfig });
    await succeed(story);
    takeBackups(story.world);
    all(story, "reimage", "n1", "n4");
    story.state = emptyState();
    set(story, { restore: { backup: "latest" } });
    spoil(story);
  },
  refusal,
  remedies: { "do that": follow },
});

const withUnfitPatch = (code, facts, refusal) => ({
  code,
  roles: lone,
  cause(story) {
    story.world.host("n4").moreFacts = () => facts;
    set(story, { patch: "january" });
  },
  refusal,
  remedies: {
    "patch the others singly"(story) {
      delete story.config.patch;
      story.config.nodes.n1.patch = "january";
    },
  },
});

const encrypting = { serverConfig: { "secrets-encryption": true }, rotate: { secretsKey: 1 } };

const demoteInNextRun = (name) => async (story) => {
  story.list(name, "server");
  await succeed(story);
  story.list(name, "agent");
};

export const clusterCases = {
  "a restore with no `backup`": afterTotalLoss(
    "restore-needs-backup",
    (story) => delete story.config.backup,
    /Set `backup`/,
    (story) => set(story, { backup: backupConfig }),
  ),
  "a restore while the storage is off": afterTotalLoss(
    "backup-unreadable",
    ({ world }) => (world.storage.down = true),
    /Check that the storage is on/,
    ({ world }) => (world.storage.down = false),
  ),
  "a restore onto another minor version": afterTotalLoss(
    "backup-of-other-version",
    (story) => set(story, { version: "v1.33.4+k3s1" }),
    /Set distribution: k3s and version: v1.34.3\+k3s1/,
    (story) => set(story, { version: "v1.34.3+k3s1" }),
  ),
  "a patch with a full /boot": withUnfitPatch("boot-full", { bootShortage: "3 MB free" }, /take `patch` out/),
  "a patch with no package manager": withUnfitPatch(
    "cannot-patch",
    { cannotPatch: true },
    /each of the other/,
  ),
  "a reboot of a half-upgraded host": {
    code: "half-upgraded",
    roles: lone,
    cause(story) {
      const host = story.world.host("n4");
      host.moreFacts = () => ({ halfUpgraded: !host.packagesOf });
      set(story, { reboot: "january" });
    },
    refusal: /Give nodes.n4.patch a new value/,
    remedies: { "patch it": (story) => (story.config.nodes.n4.patch = "again") },
  },
  "a patch that has silenced a node": {
    code: "patch-stopped",
    roles: { n1: "server", n3: "agent", n4: "agent" },
    async cause(story) {
      story.world.host("n3").kernelIsBad = true;
      set(story, { patch: "january" });
      await story.up();
    },
    refusal: /bring it back[^]*delete its entry/,
    remedies: {
      "bring it back"(story) {
        story.world.host("n3").kernelIsBad = false;
        mend(story);
      },
      "delete its entry": (story) => story.unlist("n3"),
    },
  },
  "a restart while a server is off": withN3Off((story) => story.configure(50), "restarts n1, n2"),
  "a new server while one is off": withN3Off((story) => story.list("n5", "server"), "adds n5 to etcd"),
  "a demotion while a server is off": withN3Off((story) => story.list("n2", "agent"), "takes n2 out of etcd"),
  "an upgrade while a server is off": withN3Off(
    (story) => set(story, { version: "v1.34.4+k3s1" }),
    "n3 is down",
    "upgrade-while-server-down",
  ),
  "a restart while a server that is to become an agent is stopped": {
    code: "stopped-server-leaves",
    cause: (story) => [story.befall("stop", "n3"), story.list("n3", "agent"), story.configure(50)],
    refusal: /Leave n3 a server for this run, which starts it, and change its role in the next/,
    remedies: { "two runs": demoteInNextRun("n3") },
  },
  "a restart during a partition": {
    code: "quorum-at-risk",
    cause: (story) => [story.befall("partition", "n2", "n3"), story.configure(50)],
    refusal: /Let the servers reach each other/,
    remedies: { "let them": mend },
  },
  "a new host that is off": {
    code: "unreachable",
    cause: (story) => [story.befall("off", "n5"), story.list("n5", "agent")],
    refusal: /n5 .* does not answer[^]*Check that it is on/,
    remedies: { "turn it on": mend },
  },
  "a lost quorum": {
    code: "no-quorum",
    cause: (story) => all(story, "off", "n2", "n3"),
    refusal: /Bring the others back. If they are lost, set restore.survivor: n1/,
    remedies: {
      "bring them back": mend,
      async "name the survivor, and then delete the others' entries"(story) {
        set(story, { restore: { survivor: "n1" } });
        assert.match((await story.up()).output, /n2, n3 may come back[^]*delete their entries/);
        story.unlist("n2", "n3");
      },
    },
  },
  "a reset while a listed server is silent": {
    code: "silent-member",
    cause: (story) => [all(story, "off", "n2", "n3"), set(story, { restore: { survivor: "n1" } })],
    refusal: /n2, n3 may come back[^]*delete their entries/,
    remedies: { "delete them": (story) => story.unlist("n2", "n3") },
  },
  "a survivor while no listed server holds the data": {
    code: "survivor-has-no-data",
    roles: lone,
    cause: (story) => [
      story.unlist("n1"),
      story.list("n2", "server"),
      set(story, { restore: { survivor: "n2" } }),
    ],
    refusal: /No listed server that answers holds it. Bring one back/,
    remedies: {
      "bring one back": (story) => [
        story.list("n1", "server"),
        story.unlist("n2"),
        delete story.config.restore,
      ],
    },
  },
  "servers in two clusters": {
    code: "split-cluster",
    cause({ world }) {
      world.startEtcd(world.host("n3"));
    },
    refusal: /Run the uninstall script on those that are in the wrong one/,
    remedies: { "run it": (story) => uninstallByHand(story, "n3") },
  },
  "a founding beside a server that was unlisted after a destroy had stopped": {
    roles: lone,
    async cause(story) {
      story.befall("refuse", "n4");
      await story.destroy();
      mend(story);
      story.unlist("n1", "n4");
      story.list("n2", "server");
    },
    refusal: /Put n1 back in `nodes`. To give that cluster up and start anew, run `pulumi destroy`/,
    remedies: { "put it back": (story) => story.list("n1", "server"), destroy: (story) => story.destroy() },
  },
  "a snapshot that is not there": {
    code: "snapshot-missing",
    roles: lone,
    cause: (story) => [
      story.befall("reimage", "n1"),
      set(story, { restore: { snapshot: "no-such-snapshot" } }),
    ],
    refusal: /A relative path starts at the folder of Pulumi.yaml/,
    remedies: { "give its path": (story) => set(story, { restore: { snapshot: snapshotFile } }) },
  },
  "a zipped snapshot": {
    code: "zipped-snapshot",
    roles: lone,
    cause: (story) => [story.befall("reimage", "n1"), set(story, { restore: { snapshot: "snapshot.zip" } })],
    refusal: /Unzip it, and name the file inside/,
    remedies: { "name that file": (story) => set(story, { restore: { snapshot: snapshotFile } }) },
  },
  "a restore into a new stack": {
    code: "restore-needs-tokens",
    roles: lone,
    cause(story) {
      story.tokens = story.world.host("n1").active.tokens;
      story.state = emptyState();
      all(story, "reimage", "n1", "n4");
      set(story, { restore: { snapshot: snapshotFile } });
    },
    refusal: /Set `token` and `agentToken` from the files beside it/,
    remedies: {
      "set them": (story) => set(story, { token: story.tokens.server, agentToken: story.tokens.agent }),
    },
  },
  "another distribution": {
    code: "distribution-changed",
    cause: (story) => set(story, { distribution: "kubeadm", version: "v1.34.3", api: { vip: "192.0.2.9" } }),
    refusal: /distribution: n1 runs k3s[^]*Put the earlier value back/,
    remedies: { "put it back": (story) => set(story, { distribution: "k3s", version: "v1.34.3+k3s1" }) },
  },
  "two entries for one machine": {
    code: "one-machine",
    cause(story) {
      // The host at the address of n5 is n2, by a second interface.
      story.world.host("n5").bootId = story.world.host("n2").bootId;
      story.list("n2", "agent");
      story.list("n5", "agent");
    },
    roles: lone,
    refusal: /n2, n5 are one machine[^]*Give each node a host of its own/,
    remedies: { "use another host": (story) => [story.unlist("n5"), story.list("n3", "agent")] },
  },
  "a full card": withBadCard("storage-full", { storage: "release 179:2 rw 1024 1024 1000 /var/lib" }),
  "a read-only card": withBadCard("storage-read-only", {
    storage: "release 179:2 ro 1024 1024 1000 /var/lib",
  }),
  "an unreadable card": withBadCard("storage-unreadable", { storageUnreadable: "Input/output error" }),
  "a lost data disk": {
    code: "disk-missing",
    cause(story) {
      const host = story.world.host("n4");
      const diskPin = ["NAME=LABEL=ssd", "UUID=lost", "SUBVOLUME=", "FOLDER=/var/lib/rancher/k3s"];
      const newDisk = { ...emptyDisk, diskData: "none", rootData: "none" };
      const { password } = host;
      // An uninstall takes the record of the disk with it, and the node's password too.
      host.moreFacts = () => (host.password === password ? { diskPinned: true, diskPin } : newDisk);
      story.config.nodes.n4.dataDisk = { label: "ssd" };
    },
    refusal: /If it is lost for good, delete the node's entry and run `pulumi up`; then add it again/,
    remedies: { "remove it and add it": rejoin("n4") },
  },
  "a survivor without data": {
    code: "survivor-has-no-data",
    cause: (story) => [story.befall("reimage", "n3"), set(story, { restore: { survivor: "n3" } })],
    refusal: /Name one that is \(n1, n2\), or take the setting out/,
    remedies: {
      "name another": (story) => set(story, { restore: { survivor: "n1" } }),
      "take it out": (story) => delete story.config.restore,
    },
  },
  "servers that are all blank": {
    code: "cluster-is-gone",
    roles: lone,
    cause: (story) => [story.unlist("n1"), story.list("n2", "server")],
    refusal: /Put a server that holds its data back in `nodes`, or name a\s+snapshot[^]*`pulumi destroy`/,
    remedies: {
      "put one back": (story) => story.list("n1", "server"),
      destroy: (story) => story.destroy(),
      async "name a snapshot, and then power the former server off"(story) {
        set(story, { restore: { snapshot: snapshotFile } });
        assert.match((await story.up()).output, /alive on n1[^]*to give it up, power it off/);
        story.befall("off", "n1");
      },
      async "name a snapshot, and then list the former server again"(story) {
        set(story, { restore: { snapshot: snapshotFile } });
        assert.match((await story.up()).output, /Take `restore` out and list that server again/);
        delete story.config.restore;
        story.list("n1", "server");
      },
    },
  },
  "no server that stays one": {
    code: "no-server-stays",
    roles: lone,
    cause: (story) => [story.list("n1", "agent"), story.list("n2", "server")],
    refusal: /Add the new servers in one run, and change the role of the old ones in the next/,
    remedies: { "two runs": demoteInNextRun("n1") },
  },
  "a server that has moved while another is off": {
    code: "server-moved",
    cause: (story) => [story.befall("off", "n2"), story.move({ n3: "192.0.2.205" })],
    refusal:
      /n3 has a new address[^]*Bring the others back[^]*delete their entries and set restore.survivor: n1/,
    remedies: {
      "bring it back": mend,
      "name a survivor": (story) => [story.unlist("n2"), set(story, { restore: { survivor: "n1" } })],
    },
  },
  "a copy of a lone server's card, while the original runs": {
    code: "copy-of-member",
    roles: lone,
    cause(story) {
      const { name, address, lease, bootId } = story.world.host("n5");
      Object.assign(story.world.host("n5"), story.world.host("n1"), { name, address, lease, bootId });
      story.config.nodes.n1.host = address;
    },
    refusal:
      /copy of n1, which still works at 192.0.2.11[^]*set nodes.n1.host to 192.0.2.11, and power the copy off/,
    remedies: { "keep the original": (story) => [story.list("n1", "server"), story.befall("off", "n5")] },
  },
  "the demotion of a server when most have moved": {
    code: "moved-and-demoted",
    cause: (story) => [story.move({ n2: "192.0.2.204", n3: "192.0.2.205" }), story.list("n1", "agent")],
    refusal: /Leave n1 a server for this run, and change its role in the next/,
    remedies: { "two runs": demoteInNextRun("n1") },
  },
  "the upgrade of a server that has moved": {
    code: "moved-and-upgraded",
    cause: (story) => [story.move({ n3: "192.0.2.205" }), set(story, { version: "v1.35.1+k3s1" })],
    refusal: /Put v1.34.3\+k3s1 back for this run, and upgrade in the next/,
    remedies: {
      async "two runs"(story) {
        set(story, { version: "v1.34.3+k3s1" });
        await succeed(story);
        set(story, { version: "v1.35.1+k3s1" });
      },
    },
  },
  "servers that have swapped addresses": {
    code: "addresses-swapped",
    cause: (story) => story.befall("swap", "n1", "n2"),
    refusal: /^(?![^]*survivor)[^]*Set nodes.n2.host to 192.0.2.11[^]*Set nodes.n1.host to 192.0.2.12/,
    remedies: {
      "give them back": mend,
      "correct the entries": (story) => story.move({ n1: "192.0.2.12", n2: "192.0.2.11" }),
    },
  },
  "agents that have swapped addresses": {
    code: "addresses-swapped",
    roles: { ...lone, n5: "agent" },
    cause: (story) => story.befall("swap", "n4", "n5"),
    refusal:
      /n4 .* answers as node n5[^]*Set nodes.n5.host to 192.0.2.14, or give each host its address back/,
    remedies: {
      "give them back": mend,
      "correct the entries": ({ config: { nodes } }) => ([nodes.n4, nodes.n5] = [nodes.n5, nodes.n4]),
    },
  },
  "a renamed node": {
    code: "node-renamed",
    cause: (story) => [(story.config.nodes.n9 = story.config.nodes.n4), story.unlist("n4")],
    refusal: /Call it n4 again. To rename it, delete its entry/,
    remedies: {
      "call it so again": (story) => [story.unlist("n9"), story.list("n4", "agent")],
      "remove it and add it": rejoin("n9"),
    },
  },
  "a living node's name on a new host": {
    code: "name-in-use",
    cause: (story) => (story.config.nodes.n4.host = story.world.host("n5").address),
    refusal: /Put its host back. To move to the new host, add that under another name, and delete the old/,
    remedies: {
      "put it back": (story) => story.list("n4", "agent"),
      "use another name": (story) => [story.list("n5", "agent"), story.unlist("n4")],
    },
  },
  "a downgrade": {
    code: "downgrade",
    cause: (story) => set(story, { version: "v1.34.2+k3s1" }),
    refusal: /Put v1.34.3\+k3s1 back/,
    remedies: { "put it back": (story) => set(story, { version: "v1.34.3+k3s1" }) },
  },
  "a skipped minor version": {
    code: "skipped-minor-version",
    cause: (story) => set(story, { version: "v1.36.0+k3s1" }),
    refusal: /Upgrade to a 1.35 release first/,
    remedies: {
      async "two upgrades"(story) {
        set(story, { version: "v1.35.0+k3s1" });
        await succeed(story);
        set(story, { version: "v1.36.0+k3s1" });
      },
    },
  },
  "a way back to a replaced token": {
    code: "unfit-new-token",
    async cause(story) {
      set(story, { token: "AnotherToken" });
      await succeed(story);
      delete story.config.token;
    },
    refusal: /give rotate.token a new value[^]*a new password of your own, or to the one in/,
    remedies: {
      "ask for a generated one": (story) => story.rotate("token"),
      "set a new one": (story) => set(story, { token: "AThirdToken" }),
      "set the servers' one": (story) => set(story, { token: story.world.host("n1").active.tokens.server }),
    },
  },
  "a new token while a server is off": {
    code: "rotation-needs-all-servers",
    cause(story) {
      story.befall("off", "n3");
      story.rotate("token");
    },
    refusal: /Bring that server back first, or delete its entry/,
    remedies: { "bring it back": mend, "delete its entry": (story) => story.unlist("n3") },
  },
  "a new token while a server has moved": {
    code: "rotation-while-moving",
    cause(story) {
      story.move({ n3: "192.0.2.205" });
      set(story, { token: "AnotherToken" });
    },
    refusal:
      /back for this run, and set another new value in the next[^]*delete the entry of n3 for this run/,
    remedies: {
      async "move first"(story) {
        delete story.config.token;
        await succeed(story);
        set(story, { token: "AThirdToken" });
      },
      async "rotate first"(story) {
        const { n3 } = story.config.nodes;
        story.unlist("n3");
        await succeed(story);
        story.config.nodes.n3 = n3;
      },
    },
  },
  "encryption in a cluster that was made without": {
    code: "encryption-needs-key",
    cause: (story) => set(story, { serverConfig: { "secrets-encryption": true } }),
    refusal: /Give rotate.secretsKey a value too/,
    remedies: { "give it a value": (story) => story.rotate("secretsKey") },
  },
  "encryption while a server has moved": {
    code: "rotation-while-moving",
    cause(story) {
      story.move({ n3: "192.0.2.205" });
      set(story, encrypting);
    },
    refusal: /rotate.secretsKey out for this run[^]*delete the entry of n3 for this run/,
    remedies: {
      async "move first"(story) {
        set(story, { serverConfig: {}, rotate: {} });
        await succeed(story);
        set(story, encrypting);
      },
      async "encrypt first"(story) {
        const { n3 } = story.config.nodes;
        story.unlist("n3");
        await succeed(story);
        story.config.nodes.n3 = n3;
      },
    },
  },
  "a new token while a server leaves": {
    code: "rotation-while-leaving",
    cause(story) {
      story.unlist("n3");
      story.rotate("token");
    },
    refusal: /Keep n3 listed as a server for this run, and make that change in the next/,
    remedies: {
      async "take two runs"(story) {
        story.list("n3", "server");
        await succeed(story);
        story.unlist("n3");
      },
    },
  },
  "another pod range": {
    code: "fixed-value-changed",
    cause: (story) => set(story, { network: { podCidr: "10.50.0.0/16" } }),
    refusal: /network.podCidr[^]*Put the earlier value back/,
    remedies: { "put it back": (story) => set(story, { network: { podCidr: "10.42.0.0/16" } }) },
  },
  "another stack's host": {
    code: "foreign-host",
    cause: (story) => (story.world.host("n4").mark.owner = "other"),
    refusal: /To erase it, set nodes.n4.wipe: true/,
    remedies: { "wipe it": (story) => (story.config.nodes.n4.wipe = true) },
  },
  "an agent that a broken destroy has left": {
    code: "agent-of-earlier-cluster",
    roles: lone,
    async cause(story) {
      await story.destroy({ during: [{ before: "clean", skip: 1, fault: ["off", "n4"] }] });
      mend(story);
      await story.up();
    },
    refusal: /n4 .* of an earlier cluster[^]*Run the uninstall script/,
    remedies: { "run it": (story) => uninstallByHand(story, "n4") },
  },
  "a pod whose budget forbids its eviction": {
    cause: (story) => [(story.world.guardedPodOn = "n4"), story.unlist("n4")],
    refusal: /`manifests` or `charts` would come too late[^]*kubectl drain n4 --disable-eviction/,
    remedies: {
      "drain by hand"({ world }) {
        world.guardedPodOn = undefined;
        world.host("n1").etcd.nodes.get("n4").unschedulable = true;
      },
    },
  },
};
