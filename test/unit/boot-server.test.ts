// A boot server's config, bundle, plan and status. boot-generations.test.ts has its scripts.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { formatBootServer, judgeBootServer } from "../../components/cli/status/boot-server";
import { settingsOf } from "../../components/model/applied";
import { checkLeftFolder } from "../../components/render/netboot/folder";
import { signature } from "../../components/render/netboot/seed";
import { renderPayload } from "../../components/render/netboot/payload";
import { blankBootServer, bootBundleOf, bootPlanOf, builtBootServer, seedsOf } from "./support/boot-server";
import { judge } from "./support/config";
import { useFolders } from "./support/files";
import { entries, materials, silentHost, specOf } from "./support/world";

const candidates = ["192.0.2.11"];
const [pi, other, laptop] = ["dc:a6:32:00:00:01", "2c:cf:67:00:00:02", "02:00:00:00:00:03"];
const [current, earlier] = ["g111111111111111", "g000000000000000"];
const configWith = (netboot, config) => ({
  nodes: entries("b9"),
  firstBoot: { authorizedKeys: ["~/.ssh/id_ed25519.pub"] },
  netboot: { candidates, machines: [pi], ...netboot },
  ...config,
});
const specWith = (...args) => specOf(configWith(...args));
const spec = specWith();

describe("a boot server's config", () => {
  const folderOf = useFolders();

  it("takes a MAC address as a label or a router prints it", () => {
    assert.deepEqual(specWith({ machines: [" DC-A6-32-00-00-01"] }).netboot.machines, [pi]);
  });

  for (const [netboot, config, message] of [
    [{ machines: [`${pi},set:pi`] }, {}, /^netboot.machines.0: must be a MAC address/],
    [{ machines: ["dc:a6:32:*:*:*"] }, {}, /^netboot.machines.0: must be a MAC address/],
    [{ kernelArguments: ["quiet || shell"] }, {}, /^netboot.kernelArguments.0: must be one word/],
    [{ kernelArguments: ["ds=nocloud"] }, {}, /^netboot.kernelArguments.0: is one that the boot server sets/],
    [{ generation: "../images" }, {}, /^netboot.generation: must be a generation's id/],
    [{}, { nodes: entries("b8", "b9") }, /^nodes: .*\n.*Only one host/],
    [{}, { nodes: entries("b9", "a2") }, /^nodes: .*\n.*Only one host/],
    [{}, { nodes: { b9: { ...entries("b9").b9, labels: { a: "b" } } } }, /role bootserver has no use for it/],
    [{}, { nodes: { b9: { ...entries("b9").b9, firstBoot: { gateway: "192.0.2.1" } } } }, /has no cards/],
  ]) {
    it(`is refused with ${message}`, () => {
      const { refusals } = judge(configWith(netboot, config));
      assert.equal(refusals.length, 1, refusals.join("\n"));
      assert.match(refusals[0], message);
    });
  }

  it("warns that the nodes would have no login", () => {
    assert.match(judge(configWith({}, { firstBoot: {} })).warnings.join(), /nobody can log in to a node/);
  });

  it("warns of the seeds that it wrote to this machine before", () => {
    const folder = folderOf({ "candidate/meta-data": signature("bramble/test") });
    const codes = (stack) => checkLeftFolder(folder, stack).map(({ code }) => code);
    assert.deepEqual([codes("bramble/test"), codes("bramble/other")], [["seeds-left"], []]);
  });

  it("says how to learn the MAC addresses, while the list is short", () => {
    assert.match(judge(configWith({ machines: [] })).warnings.join(), /`bramble status` then shows/);
    assert.deepEqual(judge(configWith({ machines: [], anyPi: true })).warnings, []);
  });

  it("warns of a list that no boot server reads", () => {
    assert.match(
      judge(configWith({}, { nodes: undefined })).warnings.join(),
      /netboot.machines: only a boot/,
    );
  });

  it("leaves the seeds as they are, whatever machines are listed", () => {
    const payload = (config) =>
      renderPayload(specOf(config), "agent", { ...materials, authorities: {}, manifests: [] });
    assert.deepEqual(payload(configWith({ machines: [other], anyPi: true })), payload(configWith()));
  });
});

describe("a boot server's bundle", () => {
  it("keeps the seeds secret, and has no token beside them", () => {
    const { plain, secret, hostFiles } = bootBundleOf(spec);
    assert.doesNotMatch(JSON.stringify(plain), /candidate one/);
    assert.equal(secret["root/var/lib/bramble/seed/candidate/user-data"], "candidate one");
    assert.ok(hostFiles.filter((file) => file.secret).every(({ mode = "600" }) => mode === "600"));
    assert.doesNotMatch(JSON.stringify([plain, secret]), /the-server-token|the-agent-token/);
  });

  it("has its own packages, files and time zone, and not the cluster's", () => {
    const own = { ...entries("b9").b9, packages: ["jq"], files: [{ path: "/etc/own", content: "" }] };
    const cluster = { packages: ["tree"], files: [{ path: "/etc/all", content: "" }], timezone: "UTC" };
    const bundle = bootBundleOf(specWith({}, { ...cluster, hostname: true, nodes: { b9: own } }));
    const { EXTRA_PACKAGES, TIME_ZONE, HOST_NAME, FIREWALL_RANGES } = settingsOf(bundle);
    assert.deepEqual([EXTRA_PACKAGES, TIME_ZONE, HOST_NAME, FIREWALL_RANGES], ["jq", "", "", ""]);
    assert.match(bundle.plain["root/var/lib/bramble/files/list"], /^[^\n]* \/etc\/own\n$/);
  });
});

describe("a boot server's plan", () => {
  const built = builtBootServer(spec, { generation: current, generations: [earlier, current] });
  const wordsFor = (netboot, seeds) => bootPlanOf(specWith(netboot), built, seeds).words;

  it("sets a blank host up", () => {
    const { words, refusals } = bootPlanOf(spec, blankBootServer());
    assert.equal(refusals, "");
    assert.match(words, new RegExp(`^the boot service is set up; .*begins to answer ${pi}`));
  });

  it("does nothing if nothing has changed", () => assert.equal(wordsFor({}), ""));

  it("restarts and publishes nothing for another machine", () => {
    assert.equal(
      wordsFor({ machines: [other] }),
      `begins to answer ${other}; no longer lists ${pi}; the list of machines changes; nothing restarts`,
    );
  });

  it("publishes new seeds, and restarts nothing", () => {
    assert.match(wordsFor({}, seedsOf("two")), /^publishes a new generation.*seed change; nothing restarts$/);
  });

  it("names the generation that it no longer keeps, unless a machine still runs that", () => {
    const facts = { generation: current, previousGeneration: earlier, generations: [earlier, current] };
    const words = (more) =>
      bootPlanOf(spec, builtBootServer(spec, { ...facts, ...more }), seedsOf("two")).words;
    assert.match(words(), new RegExp(`no longer keeps ${earlier}`));
    assert.doesNotMatch(words({ generationsInUse: [earlier] }), /no longer keeps/);
  });

  it("warns of Wi-Fi, and names the wired address", () => {
    const interfaces = ["wlan0 192.0.2.19/24", "docker0 172.17.0.1/16", "eth0 192.0.2.20/24"];
    const warningsAt = (address) =>
      bootPlanOf(spec, blankBootServer({ address, interfaces, wirelessInterfaces: "wlan0" })).warnings;
    assert.match(warningsAt("192.0.2.19"), /Wi-Fi \(wlan0\)[^]*Set nodes.b9.address: 192.0.2.20,/);
    assert.doesNotMatch(warningsAt("192.0.2.20"), /Wi-Fi/);
  });

  it("says that it opens to any Pi, and restarts for that", () => {
    assert.match(wordsFor({ anyPi: true }), /^begins to answer any Pi; .*the boot service restarts$/);
  });

  it("goes back, and warns for as long as it is held there", () => {
    const { words, warnings } = bootPlanOf(specWith({ generation: earlier }), built, seedsOf("two"));
    assert.match(words, new RegExp(`^goes back to ${earlier}`));
    assert.doesNotMatch(words, /publishes/);
    assert.match(warnings, /get no change of the image or the seeds/);
  });

  it("publishes and restarts for a new address", () => {
    const moved = builtBootServer(spec, { address: "192.0.2.99", interfaces: "eth0 192.0.2.99/24" });
    assert.match(bootPlanOf(spec, moved).words, /^publishes a new generation.*the boot service restarts/);
  });

  for (const [what, host, message] of [
    ["is off", silentHost("b9"), /does not answer/],
    [
      "hands out addresses",
      blankBootServer({ bootPortsTaken: "67/udp pihole-FTL" }),
      /67\/udp \(pihole-FTL\)[^]*router/,
    ],
    [
      "has files of its own in the way",
      blankBootServer({ bootRootTaken: true }),
      /has files in \/srv\/bramble/,
    ],
    ["is another cluster's", blankBootServer({ inUse: true, owner: "other", name: "a" }), /another cluster/],
  ]) {
    it(`refuses a host that ${what}`, () => assert.match(bootPlanOf(spec, host).refusals, message));
  }
});

describe("a boot server's status", () => {
  const bootRequests = [`${pi} pi4 0000000a 5`, `${other} pi5 0000000b 200`, `${laptop} uefi - 61`];
  const statusOf = (netboot, facts, inCluster = candidates) => {
    const all = {
      bootRequests,
      previousGeneration: earlier,
      generation: current,
      generations: [earlier, current],
      ...facts,
    };
    return judgeBootServer(
      { target: spec.bootServer },
      builtBootServer(specWith(netboot), all).report,
      inCluster,
    );
  };

  it("shows the machines that were ignored, which are no problem", () => {
    const { row, problems } = statusOf();
    assert.deepEqual(problems, []);
    const [summary, table] = formatBootServer(row);
    assert.match(summary, new RegExp(`serves generation ${current}, and keeps ${earlier}`));
    assert.deepEqual(table.split("\n"), [
      "MAC                SERIAL    MODEL     ASKED",
      "02:00:00:00:00:03  -         PC, UEFI  1m ago",
      "2c:cf:67:00:00:02  0000000b  Pi 5      3m ago",
    ]);
  });

  it("still shows a laptop while any Pi is answered", () => {
    assert.deepEqual(
      statusOf({ anyPi: true }).row.ignored.map(({ mac }) => mac),
      [laptop],
    );
  });

  it("names a listed machine for which there is no image", () => {
    const [problem] = statusOf({ machines: [laptop] }).problems;
    assert.match(problem.remedy, /Add amd64 to netboot.image.architectures/);
  });

  it("offers no generation that was never published, and says who runs an earlier one", () => {
    assert.deepEqual(statusOf({}, { previousGeneration: "" }).row.kept, []);
    const facts = {
      previousGeneration: "",
      generationsInUse: earlier,
      seedFetches: `192.0.2.11 candidate ${earlier}`,
    };
    assert.match(
      formatBootServer(statusOf({}, facts).row)[0],
      new RegExp(`192.0.2.11 last booted ${earlier}`),
    );
  });

  it("names a candidate whose address has fetched no seed", () => {
    const causes = (seedFetches) => statusOf({}, { seedFetches }, []).problems.map(({ cause }) => cause);
    assert.deepEqual(causes(`192.0.2.57 agent ${current}`), [
      "No machine at 192.0.2.11 has fetched the candidates' seed from b9. The agents' seed went to 192.0.2.57.",
    ]);
    assert.deepEqual(causes(`192.0.2.11 candidate ${current}`), []);
  });

  it("names a Pi 5 that gets Debian's kernel", () => {
    const codes = (kernel) => statusOf({ anyPi: true, image: { kernel } }).problems.map(({ code }) => code);
    assert.deepEqual([codes("debian"), codes("raspberrypi")], [["kernel-lacks-pi5"], []]);
  });

  it("names drift, and a run that did not finish", () => {
    const codes = (facts) => statusOf({}, facts).problems.map(({ code }) => code);
    assert.deepEqual([codes({ drift: "a" }), codes({ applied: false })], [["drift"], ["changes-pending"]]);
  });
});

describe("the watcher of requests", () => {
  const watcher = path.join(__dirname, "../../scripts/bootserver/watch-requests.py");
  const python = (code, input) =>
    JSON.parse(
      execFileSync(
        "python3",
        ["-B", "-c", `import json, runpy, sys\nw = runpy.run_path(sys.argv[1])\n${code}`, watcher],
        {
          input,
          encoding: "utf8",
        },
      ),
    );
  const read = (...packets) =>
    python(
      'print(json.dumps([w["read_request"](bytes.fromhex(line)) for line in sys.stdin]))',
      packets.join("\n"),
    );
  const option = (code, bytes) => Buffer.from([code, bytes.length, ...bytes]).toString("hex");
  const request = (mac, { vendor = "PXEClient:Arch:00000", architecture = 0, id = [] }) =>
    `010106${"00".repeat(25)}${mac.replaceAll(":", "")}${"00".repeat(202)}63825363` +
    `${option(60, Buffer.from(vendor))}00${option(93, [0, architecture])}${option(97, [0, ...id])}ff`;
  const serial = [0x78, 0x56, 0x34, 0x12];
  const named = (name) => [...Buffer.from(name), 0x12, 0x31, 0xc0, 0, 1, 2, 3, 4, ...serial];

  it("tells the model and the serial number", () => {
    const answers = read(
      request(other, { id: named("RPi5") }),
      request(other, { id: named("4iPR") }),
      request("b8:27:eb:34:56:78", { id: [serial, serial, serial, serial].flat() }),
      request(laptop, { architecture: 7, id: [...Array(16).keys()] }),
      request(laptop, {}),
    );
    assert.deepEqual(answers, [
      [other, "pi5", "12345678"],
      [other, "pi4", "12345678"],
      ["b8:27:eb:34:56:78", "pi3", "12345678"],
      [laptop, "uefi", "03020100-0504-0706-0809-0a0b0c0d0e0f"],
      [laptop, "bios", "-"],
    ]);
  });

  it("passes over a request for an address alone, and survives a packet that breaks off anywhere", () => {
    assert.deepEqual(read(request(pi, { vendor: "dhcpcd" })), [null]);
    const whole = request(other, { id: named("RPi\n") });
    const cuts = Array.from({ length: whole.length / 2 }, (_, bytes) => whole.slice(0, 2 * bytes + 2));
    for (const answer of read(...cuts).filter(Boolean)) assert.match(answer.join(" "), /^[\w:]+ \w+ [\w-]+$/);
  });

  it("forgets the machine that has been silent for longest", () => {
    const code =
      'm = {}\nfor n in [*range(200), 0, 200]: w["remember"](m, (str(n), "bios", "-"), 1)\nprint(json.dumps(list(m)))';
    const kept = python(code);
    assert.deepEqual([kept.length, kept[0], ...kept.slice(-2)], [200, "2", "0", "200"]);
  });
});

describe("the check of a seed's client", () => {
  it("goes by the MAC address that the kernel has found at its address", () => {
    const arp = [
      "IP address HW type Flags HW address Mask Device",
      `192.0.2.11 0x1 0x2 ${pi} * eth0`,
      `192.0.2.1 0x1 0x2 ${laptop} * eth0`,
      `192.0.2.12 0x1 0x0 ${pi} * eth0`,
    ].join("\n");
    const code = `import runpy, sys
a = runpy.run_path("scripts/bootserver/admit.py")
print(*(a["is_listed"](a["macs_at"](f"192.0.2.{n}", sys.argv[1]), sys.argv[2]) for n in (11, 1, 12, 13)))`;
    const machines = bootBundleOf(spec).plain["root/srv/bramble/machines"];
    const options = { cwd: path.join(__dirname, "../.."), encoding: "utf8" };
    assert.equal(
      execFileSync("python3", ["-B", "-c", code, arp, machines], options),
      "True False False False\n",
    );
  });
});
