// The operations on a VM, against the stand-in for Multipass. Its VMs are folders, in which the real scripts run.
import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { mock } from "node:test";
import { isReady } from "../../components/model/machines";
import { surveyVms } from "../../components/operator/survey-vms";
import { checkDriver, destroyVm, startVm } from "../../components/operator/vms";
import { markFor } from "../../components/plan/machines/config";
import { Off } from "../../components/remote/diagnose";
import { findAgain } from "../../components/remote/machines/find-again";
import { look } from "../../components/remote/machines/look";
import { multipass as driver } from "../../components/remote/machines/multipass";
import { vmUserData } from "../../components/render/vm-user-data";
import { useMultipass } from "../lab/multipass/control";
import { seenVms, specWith, vmNamed } from "./support/vms";

describe("a VM of Multipass", function () {
  this.timeout("2m");
  const multipass = useMultipass(
    { vms: { theirs: { name: "theirs", state: "Deleted" } } },
    beforeEach,
    afterEach,
  );
  const spec = specWith({});
  const vm = vmNamed("a");
  const keys = () => path.join(process.env.LAB_MULTIPASS, ".ssh/bramble-vms", vm.name);
  const changes = () => multipass.changes().map(([command]) => command);
  const setState = (state) => multipass.edit((daemon) => (daemon.vms[vm.name].state = state));

  function start(which = vm, mayPurge = false) {
    const mark = markFor(spec.machines, spec.nodes[0], which);
    const launch = { name: which.name, image: "24.04", size: mark.size, userData: vmUserData(mark) };
    return startVm({ vm: which, launch, mayPurge, seconds: 30 });
  }
  const destroy = () => destroyVm({ node: "a", vm, seconds: 30 });

  let mocks;
  beforeEach(() => {
    mocks = [
      mock.method(os, "userInfo", () => ({ homedir: process.env.LAB_MULTIPASS })),
      mock.method(console, "error", () => {}),
    ];
  });
  afterEach(() => mocks.forEach((each) => each.mock.restore()));

  it("is launched once, found at a new address, started, and purged by its name", async () => {
    await start();
    assert.match(
      multipass.changes().join(" "),
      /^launch,24.04,.*--cpus,2,--memory,2G,--disk,10G,--cloud-init,-$/,
    );
    assert.equal(fs.readFileSync(path.join(keys(), "known_hosts"), "utf8"), "test-a ssh-ed25519 AAAAhost1\n");

    const target = { name: "a", host: "192.0.2.101", vm };
    multipass.edit((daemon) => (daemon.vms[vm.name].address = "192.0.2.7"));
    assert.equal(await findAgain(target, vm), "192.0.2.7");

    setState("Suspended");
    await assert.rejects(findAgain(target, vm), Off);
    await surveyVms(spec, spec.machines, seenVms(spec));
    assert.equal(multipass.states()[vm.name], "Suspended");

    fs.rmSync(keys(), { recursive: true });
    // This boot waits for etcd's other members, which are started next.
    const bootFinished = path.join(
      process.env.LAB_MULTIPASS,
      vm.name,
      "var/lib/cloud/instance/boot-finished",
    );
    fs.rmSync(bootFinished);
    await start();
    assert.deepEqual(changes(), ["start"]);
    assert.deepEqual([isReady(await look(vm)), fs.existsSync(bootFinished)], [true, false]);

    await destroy();
    await destroy();
    assert.deepEqual(multipass.changes(), [["delete", "--purge", vm.name]]);
    assert.deepEqual([multipass.states(), fs.existsSync(keys())], [{ theirs: "Deleted" }, false]);
  });

  it("is taken up after a launch that was killed, and one that timed out", async () => {
    multipass.edit((daemon) => (daemon.nextLaunches = ["slow-download", "being-prepared", "slow-boot"]));
    await assert.rejects(start(), /Timed out waiting for instance launch[^]*machines.launchSeconds/);
    await start();
    assert.deepEqual(changes(), ["launch", "launch", "launch", "start"]);
  });

  it("is replaced after a deletion only if the plan allows that", async () => {
    multipass.edit((daemon) => (daemon.vms[vm.name] = { name: vm.name, state: "Deleted" }));
    await assert.rejects(start(), /was deleted during this run/);
    await start(vm, true);
    assert.deepEqual(changes(), ["delete", "launch"]);
  });

  it("is neither taken up nor purged if it only has the name", async () => {
    await start({ ...vm, owner: "another stack" });
    setState("Stopped");
    multipass.calls();
    await assert.rejects(start(), /this stack did not launch it/);
    await destroy();
    assert.deepEqual(changes(), ["start", "stop", "start", "stop"]);
  });

  for (const [fault, words] of [
    [{ down: true }, /cannot connect to the multipass socket\nStart its daemon/],
    [{ garbled: "{}" }, /cannot read/],
    [{ vms: { [vm.name]: { name: vm.name, state: "Unknown" } } }, /multipass stop --force test-a/],
  ]) {
    it(`does not count as missing with ${JSON.stringify(fault)}`, async () => {
      multipass.edit((daemon) => Object.assign(daemon, fault));
      await assert.rejects(start(), words);
      await assert.rejects(destroy(), words);
      assert.deepEqual(changes(), []);
    });
  }

  it("names the Local Network first if it runs and cannot be reached", async () => {
    await start();
    multipass.edit((daemon) => (daemon.noRoute = true));
    await assert.rejects(start(), /No route to host'\nOn macOS, .* Local Network/);
  });

  it("can be given up by the commands that the errors name, if it never gets an address", async () => {
    multipass.edit((daemon) => (daemon.nextLaunches = ["no-address"]));
    const words = /stop --force test-a[^]*firewall of macOS[^]*delete --purge test-a/;
    await assert.rejects(start());
    await assert.rejects(start(), words);
    setState("Stopped");
    await assert.rejects(destroy(), words);
    await driver.purge(vm.name);
    await destroy();
  });

  it("does not count as missing on another computer, unless it is given up", async () => {
    const theirs = { ...vm, computer: "first-laptop" };
    const survey = () => surveyVms(spec, spec.machines, [{ node: spec.nodes[0], vm: theirs }]);
    await assert.rejects(survey(), /launched on first-laptop[^]*BRAMBLE_GIVE_UP=a pulumi up/);
    await assert.rejects(checkDriver([{ name: "a", vm: theirs }]), /BRAMBLE_GIVE_UP=a pulumi destroy/);
    process.env.BRAMBLE_GIVE_UP = "a";
    await survey().finally(() => delete process.env.BRAMBLE_GIVE_UP);
    // So it is with a computer that has only changed its name.
    await start();
    await Promise.all([survey(), checkDriver([{ name: "a", vm: theirs }])]);
  });

  it("can join a bridge, of which one with a real port leads to a router", async () => {
    const lan = { name: "br1", type: "bridge", description: "Network bridge with eth0" };
    multipass.edit(({ networks }) =>
      networks.push({ name: "br0", type: "bridge" }, lan, { name: "eth0", type: "ethernet" }),
    );
    assert.deepEqual(
      (await driver.networks()).map(({ kind }) => kind),
      ["own", "bridge", "physical", process.platform === "linux" ? "unbridged" : "physical"],
    );
  });

  it("needs the multipass command, unless it is given up", async () => {
    process.env.PATH = process.env.LAB_MULTIPASS;
    await assert.rejects(destroy(), /has no `multipass` command[^]*BRAMBLE_GIVE_UP=a/);
    process.env.BRAMBLE_GIVE_UP = "a";
    await destroy().finally(() => delete process.env.BRAMBLE_GIVE_UP);
  });
});
