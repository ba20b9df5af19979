// The boot server's own steps 45 and 65, on a folder that stands for its disk. The images are a few bytes each.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { script } from "../../components/base/scripts";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");

const imageFiles = (name) =>
  Object.fromEntries(
    Object.entries({
      "root.squashfs": name,
      "root.sha256": `${sha256(name)}\n`,
      vmlinuz: "kernel",
      "initrd.img": "initramfs",
      "firmware/config.txt": "kernel=kernel8.img\n",
      "firmware/kernel8.img": `kernel of ${name}`,
      "firmware/pieeprom.upd": "",
    }).map(([file, text]) => [`srv/images/${name}/${file}`, text]),
  );

const step = (name) => script(`bootserver/steps/${name}`).replace('source "$BRAMBLE_LIB"', "");
const [make, publish] = [step("k3s-45-make-generation.sh"), step("k3s-65-publish.sh")];

describe("a boot server's generations", () => {
  const folderOf = useFolders();

  function server() {
    const folder = folderOf({ ...imageFiles("arm64-1"), "state/address": "NODE_IP=192.0.2.2\n" });
    const at = (file) => path.join(folder, file);
    function write(files) {
      for (const [file, text] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(at(file)), { recursive: true });
        fs.writeFileSync(at(file), text);
      }
    }
    const seed = (text) => write({ [`root${folder}/state/seed/agent/user-data`]: text });
    const settings = { IMAGE_NAMES: "arm64-1", BOOT_GENERATION: "", BOOT_HTTP_PORT: "6480" };
    const run = (text) =>
      inLibrary(
        folder,
        `BOOT_ROOT=$PWD/srv BOOT_USER=$(id -g) IMAGE_ARCHITECTURES=arm64
        GENERATIONS=$BOOT_ROOT/generations CURRENT_LINK=$BOOT_ROOT/current PREVIOUS_LINK=$BOOT_ROOT/previous
        ${Object.entries(settings)
          .map((pair) => pair.join("="))
          .join(" ")}
        chown() { :; }
        ${text}`,
        "bootserver",
      );
    const linked = (name) => path.basename(fs.readlinkSync(at(`srv/${name}`)));
    const up = () => (run(make + publish), linked("current"));
    seed("first");
    return { at, write, seed, settings, run, linked, up, read: (file) => fs.readFileSync(at(file), "utf8") };
  }

  it("name their own root and seed on the kernel's command line, and offer no EEPROM", () => {
    const { up, read, at } = server();
    const id = up();
    const url = `http://192.0.2.2:6480/${id}`;
    assert.equal(read("srv/current/tftp/config.txt"), `os_prefix=${id}/\nkernel=kernel8.img\n`);
    assert.ok(
      read(`srv/current/tftp/${id}/cmdline.txt`).endsWith(
        `bramble.generation=${id} bramble.root=${url}/arm64/root.squashfs bramble.sha256=${sha256("arm64-1")} ds=nocloud;s=${url}/seed/\n`,
      ),
    );
    assert.equal(fs.existsSync(at("srv/current/tftp/pieeprom.upd")), false);
    assert.equal(read("srv/images/arm64-1/firmware/config.txt"), "kernel=kernel8.img\n");
    assert.equal(fs.statSync(at("srv/current/seed/agent/user-data")).mode & 0o777, 0o600);
  });

  it("are new for other kernel arguments of the user's", () => {
    const { up, read, settings } = server();
    const first = up();
    settings.BOOT_KERNEL_ARGUMENTS = "'quiet a=b'";
    assert.notEqual(up(), first);
    assert.match(read("srv/current/tftp/cmdline.txt"), / quiet a=b bramble.generation=/);
  });

  it("keep the one before, for a Pi that has begun to boot it, and no older one", () => {
    const { up, write, settings, linked, read, at } = server();
    const withImage = (name) => (write(imageFiles(name)), (settings.IMAGE_NAMES = name), up());
    up();
    const [second, third] = [withImage("arm64-2"), withImage("arm64-3")];
    assert.deepEqual([up(), linked("previous")], [third, second]);
    assert.equal(read(`srv/current/tftp/${second}/kernel8.img`), "kernel of arm64-2");
    assert.deepEqual(fs.readdirSync(at("srv/generations")), [second, third].sort());
    assert.deepEqual(fs.readdirSync(at("srv/images")), ["arm64-2", "arm64-3"]);
  });

  it("go back, stay there while the seed changes, and go on", () => {
    const { up, seed, settings, linked, read, run } = server();
    const first = up();
    seed("second");
    const second = up();
    settings.BOOT_GENERATION = first;
    seed("third");
    assert.deepEqual([up(), linked("previous"), run("drift_generation")], [first, second, ""]);
    assert.equal(read("srv/current/seed/agent/user-data"), "first");
    settings.BOOT_GENERATION = "";
    up();
    assert.deepEqual([read("srv/current/seed/agent/user-data"), linked("previous")], ["third", first]);
  });

  it("keep a sound one to go back to, and not one whose root was damaged", () => {
    const { up, write, settings, linked, run } = server();
    const withImage = (name) => (write(imageFiles(name)), (settings.IMAGE_NAMES = name), up());
    const first = up();
    withImage("arm64-2");
    const root = "srv/current/arm64/root.squashfs";
    assert.equal(run(`echo >>${root}; touch -d tomorrow ${root}; usable_generations`), first);
    withImage("arm64-3");
    assert.equal(linked("previous"), first);
  });

  it("keep the one that a machine still runs, through several attempts at a mend", () => {
    const { up, seed, write, at, read } = server();
    const good = up();
    let fetches = `192.0.2.11 candidate ${good}\n192.0.2.12 candidate ${good}\n`;
    const attempts = ["b", "c", "d"].map((text) => {
      seed(text);
      write({ "state/boot/fetches": fetches });
      const id = up();
      fetches += `192.0.2.11 candidate ${id}\n`;
      return id;
    });
    assert.deepEqual(fs.readdirSync(at("srv/generations")), [good, ...attempts.slice(1)].sort());
    assert.equal(
      read("state/boot/fetches"),
      `192.0.2.12 candidate ${good}\n192.0.2.11 candidate ${attempts[1]}\n`,
    );
  });

  it("do not go back to one that names another port", () => {
    const { up, settings } = server();
    Object.assign(settings, { BOOT_GENERATION: up(), BOOT_HTTP_PORT: "80" });
    assert.throws(up, /cannot go back to generation/);
  });

  it("publish nothing of an image that does not match its hash", () => {
    const { up, write, settings, linked } = server();
    const first = up();
    write({ ...imageFiles("arm64-2"), "srv/images/arm64-2/root.squashfs": "damaged" });
    settings.IMAGE_NAMES = "arm64-2";
    assert.throws(up, /does not match its hash/);
    assert.equal(linked("current"), first);
  });

  // A copy fills the generation, and renames are all that a machine can see.
  for (const command of ["cp", "mv"]) {
    it(`are whole wherever ${command} fails, and the next run finishes`, () => {
      const { up, seed, run, linked, read } = server();
      let [before, failed] = [up(), true];
      for (let turn = 1; failed; turn++) {
        assert.ok(turn < 20);
        seed(`seed ${turn}`);
        const failing = `: >"$STATE/calls"
          ${command}() { echo >>"$STATE/calls"; (($(wc -l <"$STATE/calls") != ${turn})) || return 1; command ${command} "$@"; }`;
        try {
          run(`${failing}\n${make}${publish}`);
          failed = false;
        } catch {
          run(`is_whole ${linked("current")}`);
        }
        const now = up();
        assert.deepEqual(
          [read("srv/current/seed/agent/user-data"), linked("previous")],
          [`seed ${turn}`, before],
        );
        before = now;
      }
    });
  }

  for (const [what, damage] of Object.entries({
    "an edited file": "echo >>srv/current/tftp/cmdline.txt",
    "a missing root": "rm srv/current/arm64/root.squashfs",
    "a seed that others can read": "chmod a+r srv/current/seed/agent/user-data",
    "an EEPROM": "touch srv/current/tftp/pieeprom.upd",
    "a missing link": "rm srv/current",
  })) {
    it(`report ${what} as drift, and mend it`, () => {
      const { up, run } = server();
      const id = up();
      assert.notEqual(run(`${damage}; drift_generation`), "");
      assert.deepEqual([up(), run("drift_generation")], [id, ""]);
    });
  }
});

describe("the ports that a boot server finds taken", () => {
  const folderOf = useFolders();

  it("are not its own, nor those of a program that keeps to another network", () => {
    const sockets = [
      ["udp", "0.0.0.0:53", "pihole-FTL", 1],
      ["tcp", "0.0.0.0:80", "nginx", 2],
      ["udp", "0.0.0.0%virbr0:67", "dnsmasq", 3],
      ["udp", "127.0.0.1:69", "atftpd", 4],
      ["udp", "0.0.0.0%eth0:4011", "dnsmasq", 77],
      ["udp", "0.0.0.0:67", "pihole-FTL", 1],
      ["tcp", "*:6480", "caddy", 5],
      ["udp", "192.0.2.2:69", "in.tftpd", 6],
    ].map(
      ([protocol, socket, program, pid]) =>
        `${protocol} UNCONN 0 0 ${socket} *:* users:(("${program}",pid=${pid},fd=4))\n`,
    );
    const mocks = `ss() { cat sockets; }; node_address() { echo 192.0.2.2; }; interface_of() { echo eth0; }
      systemctl() { printf '77\\n\\n0\\n\\n0\\n'; }; BOOT_HTTP_PORT=6480`;
    const taken = inLibrary(folderOf({ sockets: sockets.join("") }), `${mocks}; taken_ports`, "bootserver");
    assert.deepEqual(taken.split("\n"), ["6480/tcp caddy", "67/udp pihole-FTL", "69/udp in.tftpd"]);
  });
});
