import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { textOf, textsOf } from "../../components/base/findings";
import { library, script } from "../../components/base/scripts";
import { assess } from "../../components/model/situation";
import { parseSpec } from "../../components/plan/parse";
import { renderBundle } from "../../components/render/bundle";
import { bootServerSpec } from "../../components/render/netboot/boot-server";
import { renderPayload } from "../../components/render/netboot/payload";
import { image, memoryFindings, memoryText } from "../../components/software/bootserver/image";
import { imageName, imagePackages } from "../../components/software/bootserver/image-inputs";
import { useFolders } from "./support/files";
import { blankHost, entries, materials, specOf } from "./support/world";

const configOf = ({ netboot = {}, ...rest } = {}) => ({
  nodes: entries("b1"),
  netboot: { candidates: ["192.0.2.21"], machines: ["dc:a6:32:00:00:01"], ...netboot },
  ...rest,
});
const served = (config) => bootServerSpec(specOf(configOf(config)));
const withImage = (keys) => ({ netboot: { image: keys } });
const disk = { label: "data" };

function situationOf(spec, facts) {
  const survey = new Map([["b1", blankHost("b1", { imageRoomMebibytes: 9000, ...facts })]]);
  return assess(spec, survey, materials.owner.id, (node) => renderBundle(spec, node, materials));
}

describe("an image's name", () => {
  const nameOf = (config, architecture = "arm64") => imageName(served(config), architecture);

  for (const change of [
    { version: "v1.33.4+k3s1" },
    { packages: ["nfs-common"] },
    { api: { vip: "192.0.2.100" } },
    { netboot: { agentDisk: { ...disk, filesystem: "xfs" } } },
    withImage({ kernel: "debian" }),
    withImage({ raspberryPiMirror: "http://192.0.2.9/pi" }),
    withImage({ revision: 2 }),
    withImage({ securityMirror: false }),
  ]) {
    it(`changes with ${JSON.stringify(change)}`, () => assert.notEqual(nameOf(change), nameOf()));
  }

  it("stays for what only the seed or the boot server has", () => {
    const netboot = {
      agentDisk: disk,
      anyPi: true,
      image: { architectures: ["amd64", "arm64"], memoryGB: 8 },
    };
    assert.equal(nameOf({ netboot, timezone: "Europe/Paris", releaseUrl: "http://192.0.2.9" }), nameOf());
    assert.equal(nameOf({ packages: ["b", "a", "b"] }), nameOf({ packages: ["a", "b"] }));
    assert.equal(nameOf(withImage({ kernel: "debian" }), "amd64"), nameOf({}, "amd64"));
  });
});

describe("an image's config", () => {
  it("brings what the steps would download, and not the boot server's own packages", () => {
    const nodes = { b1: { ...entries("b1").b1, packages: ["vim"] } };
    const netboot = { candidateDisk: { ...disk, filesystem: "btrfs" } };
    const spec = served({ nodes, netboot, packages: ["tree"], api: { vip: "192.0.2.100" } });
    assert.deepEqual(imagePackages(spec), ["btrfs-progs", "keepalived", "tree"]);
  });

  it("leaves bootstrap-http out, whose image would be downloaded, unless it is asked for", () => {
    assert.equal(served().bootstrapHttp, false);
    assert.ok(served({ bootstrapHttp: {} }).bootstrapHttp);
    assert.ok(specOf({ netboot: { candidates: ["192.0.2.21"] } }).bootstrapHttp);
    assert.equal(
      image.check(served({ bootstrapHttp: { serveToken: true } }))[0].code,
      "token-needs-registry",
    );
  });

  it("keeps the kubelet from giving the image's memory to pods, unless the user has said how much", () => {
    const configFor = (config) => {
      const given = { ...materials, authorities: {}, manifests: [] };
      return renderPayload(specOf(config), "agent", given)["agent/root/etc/rancher/k3s/config.yaml"];
    };
    assert.match(
      configFor(configOf()),
      /system-reserved=memory=700Mi[^]*eviction-hard=memory.available<100Mi/,
    );
    assert.doesNotMatch(
      configFor(configOf({ agentConfig: { "kubelet-arg": ["system-reserved=memory=1Gi"] } })),
      /700Mi/,
    );
    assert.doesNotMatch(configFor({ netboot: { candidates: ["192.0.2.21"] } }), /system-reserved|eviction/);
  });

  for (const [mirror, message] of [
    ["http://me:hunter2@192.0.2.9/debian", /must have no login/],
    ["http://192.0.2.9/debian sid main #", /must have no space/],
  ]) {
    it(`refuses the mirror ${mirror}`, () => {
      const { findings } = parseSpec({ version: "v1.34.3+k3s1", ...configOf(withImage({ mirror })) });
      assert.match(textsOf(findings, "refusal").join(), message);
      assert.doesNotMatch(textsOf(findings, "refusal").join(), /hunter2/);
    });
  }
});

describe("the preview of an image", () => {
  const spec = served(withImage({ architectures: ["arm64", "amd64"] }));
  const built = (...architectures) => ({
    images: architectures.map((each) => `${imageName(spec, each)}=${300 * 2 ** 20}`),
  });
  const actions = (situation) => image.actions(situation, situation.reachable[0]).map(({ words }) => words);
  const refusals = (facts) => image.checkHosts(situationOf(spec, facts)).map(({ code }) => code);

  it("names the images that are yet to be built", () => {
    assert.match(actions(situationOf(spec, {})).join(), /builds the amd64 and arm64 images/);
    assert.match(actions(situationOf(spec, built("amd64"))).join(), /builds the arm64 image,/);
    assert.deepEqual(actions(situationOf(spec, built("amd64", "arm64"))), []);
  });

  it("builds none while an earlier generation is served", () => {
    assert.deepEqual(actions(situationOf(served({ netboot: { generation: `g${"0".repeat(15)}` } }), {})), []);
  });

  it("refuses a host that cannot build them, unless it has them", () => {
    assert.deepEqual(refusals({ imageRoomMebibytes: 3000 }), ["no-room-for-image"]);
    assert.deepEqual(refusals({ imageRoomMebibytes: 3000, ...built("amd64") }), []);
    assert.deepEqual(refusals({ hasApt: false }), ["no-apt"]);
    assert.deepEqual(refusals({ hasApt: false, imageRoomMebibytes: 1, ...built("amd64", "arm64") }), []);
  });

  it("gives the memory that is left on each size of Pi, by the real size once there is one", () => {
    assert.match(memoryText(spec), /will take about 500 MB/);
    const text = memoryText(spec, situationOf(spec, built("amd64", "arm64")).reachable[0]);
    assert.match(text, /takes 300 MB/);
    assert.deepEqual(
      text
        .split("\n")
        .slice(2)
        .map((row) => row.trim().split(/ {2,}/)),
      [
        ["1 GB", "0.4 GB", "too small", "too small"],
        ["2 GB", "1.3 GB", "too small", "needs a data disk"],
        ["4 GB", "3.2 GB", "needs a data disk", "fits"],
        ["8 GB", "7.0 GB", "fits", "fits"],
        ["16 GB", "14.6 GB", "fits", "fits"],
      ],
    );
  });

  it("warns where a data disk is needed, and of machines that are too small even with one", () => {
    const warnings = (netboot) => memoryFindings(served({ netboot })).map(textOf).join("\n");
    assert.match(
      warnings({}),
      /candidates with less than 8 GB and agents with less than 4 GB need a data disk/,
    );
    assert.match(
      warnings({ candidateDisk: disk, agentDisk: disk }),
      /^\S+ candidates with less than 4 GB and agents with less than 2 GB have too little/,
    );
    assert.match(warnings({ image: { memoryGB: 4 } }), /set netboot.candidateDisk\.$/);
    assert.equal(warnings({ image: { memoryGB: 4 }, candidateDisk: disk }), "");
    assert.equal(warnings({ image: { memoryGB: 8 } }), "");
    assert.match(warnings({ image: { memoryGB: 2 } }), /set netboot.agentDisk\.\n.*4 GB have too little/);
  });
});

describe("the step that builds an image", () => {
  const folderOf = useFolders();
  const succeeds = `echo run >>"$STATE/../builds"; echo packing >"$2/phase"; mkdir "$2/image"; cd "$2/image"
    for file in root.squashfs vmlinuz initrd.img; do echo whole >$file; done
    sha256sum <root.squashfs | cut -d' ' -f1 >root.sha256`;

  /** A host whose build is the script `build`, and whose clock goes 100 s further at each look. */
  function hostWith(build) {
    const mocks = `STATE=$HOST/state RUN=$HOST BOOT_ROOT=$HOST/srv BUNDLE=$HOST/bundle
      install_packages() { :; }
      use_proxy() { :; }
      sync() { :; }
      setsid() { exec perl -e 'setpgrp; exec @ARGV' "$@"; }
      sleep() { command sleep 0.02; }
      uptime_seconds() { echo >>"$HOST/clock"; echo $(($(wc -l <"$HOST/clock") * 100)); }`;
    const host = folderOf({ "lib.sh": `${library(["bootserver"])}\n${mocks}`, builds: "", cause: "" });
    const recipe = path.join(host, "bundle/root", host, "state/image-recipe");
    fs.mkdirSync(recipe, { recursive: true });
    fs.writeFileSync(path.join(recipe, "build.sh"), build);
    const read = (name) => fs.readFileSync(path.join(host, name), "utf8");
    const run = (settings = {}) =>
      spawnSync("bash", ["-c", script("bootserver/steps/k3s-29-build-image.sh")], {
        encoding: "utf8",
        env: {
          ...{
            PATH: process.env.PATH,
            HOST: host,
            BRAMBLE_LIB: `${host}/lib.sh`,
            CAUSE_FILE: `${host}/cause`,
          },
          ...{ IMAGE_NAMES: "arm64-abc", IMAGE_WORK_MEBIBYTES: "1", STEP_SECONDS: "999999", ...settings },
        },
      });
    const left = () => fs.readdirSync(path.join(host, "srv"), { recursive: true }).sort();
    return { host, read, run, left };
  }

  before(function () {
    if (process.platform !== "linux") this.skip();
  });

  it("builds once, and again only if the image has been damaged", () => {
    const { host, read, run } = hostWith(succeeds);
    assert.equal(run().status, 0);
    assert.equal(run().status, 0);
    assert.equal(read("builds"), "run\n");

    const root = "srv/images/arm64-abc/root.squashfs";
    fs.writeFileSync(path.join(host, root), "damaged");
    fs.utimesSync(path.join(host, root), 2 ** 31 - 1, 2 ** 31 - 1);
    assert.equal(run().status, 0);
    assert.deepEqual([read("builds"), read(root)], ["run\nrun\n", "whole\n"]);
  });

  it("leaves no image after a failure, and says where that came", () => {
    const { read, run, left } = hostWith(`${succeeds}; echo 'E: broken'; exit 1`);
    assert.match(run().stderr, /E: broken/);
    assert.match(read("cause"), /arm64 image failed while packing/);
    assert.deepEqual(left(), ["images"]);
  });

  it("ends a build that has stopped getting further", () => {
    const { read, run, left } = hostWith("exec sleep 60");
    assert.equal(run({ STEP_SECONDS: "500" }).status, 1);
    assert.match(read("cause"), /did nothing for timeouts.stepSeconds \(500\)/);
    assert.deepEqual(left(), ["images"]);
  });

  it("does not start without room", () => {
    const { read, run } = hostWith(succeeds);
    assert.equal(run({ IMAGE_WORK_MEBIBYTES: "999999999" }).status, 1);
    assert.match(read("cause"), /MB free, and building the image takes/);
    assert.equal(read("builds"), "");
  });
});
