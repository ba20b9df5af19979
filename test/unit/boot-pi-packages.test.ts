// The real apt against a folder that stands in for Raspberry Pi's repository, signed with a key that is made here.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { library, script } from "../../components/base/scripts";
import { useFolders } from "./support/files";

const kernel = "6.12.47+rpt-rpi-v8";
const trees = ["bcm2710-rpi-3-b-plus.dtb", "bcm2711-rpi-4-b.dtb", "bcm2712-rpi-5-b.dtb"];
const firmware = ["bootcode.bin", "fixup.dat", "fixup4.dat", "start.elf", "start4.elf"];

const debian = (name, files, depends) => ({
  [`${name}/DEBIAN/control`]: `Package: ${name}\nVersion: 1:1\nArchitecture: arm64\nMaintainer: none\nDescription: none\n${depends ? `Depends: ${depends}\n` : ""}`,
  ...Object.fromEntries(files.map((file) => [`${name}/${file}`, file])),
});

const packages = {
  ...debian("raspberrypi-archive-keyring", ["usr/share/keyrings/raspberrypi-archive-keyring.pgp"]),
  ...debian(
    "raspi-firmware",
    [...firmware, "pieeprom.upd"].map((file) => `usr/lib/raspi-firmware/${file}`),
  ),
  ...debian("linux-image-rpi-v8", [], `linux-image-${kernel} (= 1:1)`),
  ...debian(
    `linux-image-${kernel}`,
    [...trees.map((tree) => `broadcom/${tree}`), "overlays/README"].map(
      (file) => `usr/lib/linux-image-${kernel}/${file}`,
    ),
    "kmod, linux-base, initramfs-tools | linux-initramfs-tool",
  ),
};

const publish = `set -e; export GNUPGHOME=$PWD/gpg; mkdir -m 700 gpg; trap 'gpgconf --kill all' EXIT
  gpg -q --batch --passphrase '' --quick-generate-key stand-in ed25519 sign never
  gpg --export >raspberrypi-archive-keyring/usr/share/keyrings/raspberrypi-archive-keyring.pgp
  index=main/binary-arm64/Packages; mkdir -p dists/trixie/main/binary-arm64
  for control in */DEBIAN/control; do
    name=\${control%%/*}; chmod 755 $name/DEBIAN; dpkg-deb -Zgzip --build $name >/dev/null
    cat $control; printf 'Filename: %s\\nSize: %s\\nSHA256: %.64s\\n\\n' $name.deb $(stat -c %s $name.deb) "$(sha256sum $name.deb)"
  done >dists/trixie/$index
  (cd dists/trixie; printf 'Suite: trixie\\nDate: %s\\nSHA256:\\n %.64s %s %s\\n' "$(date -Ru)" "$(sha256sum $index)" $(stat -c %s $index) $index |
    gpg --clearsign >InRelease)
  gpg --with-colons --list-keys | awk -F: '$1 == "fpr" { print $10 }'`;

describe("Raspberry Pi's packages", function () {
  this.timeout("1m");
  const folderOf = useFolders();
  let repository, fingerprint;

  before(function () {
    if (spawnSync("sh", ["-c", "command -v apt-get && command -v gpg"]).status !== 0) this.skip();
    repository = folderOf(packages);
    fingerprint = execFileSync("bash", ["-c", publish], {
      cwd: repository,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  });

  function gather(change) {
    const work = folderOf({ "image/vmlinuz": "kernel", "image/initrd.img": "initramfs", "parts/.keep": "" });
    const input = `${library(["bootserver"])}
      ${script("bootserver/image/parts.sh")}
      ${script("bootserver/image/firmware.sh")}
      ARCH=arm64 WORK=$PWD PARTS=$PWD/parts IMAGE=$PWD/image IMAGE_KERNEL=raspberrypi IMAGE_RASPBERRY_PI_MIRROR=copy:${repository}
      export TMPDIR=$PWD
      ${change}
      read_raspberry_pi_lists </dev/null
      unpack raspberrypi kernel $(kernel_packages raspberrypi linux-image-rpi-v8) </dev/null
      unpack raspberrypi firmware raspi-firmware </dev/null
      gather_firmware`;
    return { work, ...spawnSync("bash", { cwd: work, input, encoding: "utf8" }) };
  }

  it("are not used if another key has signed them, even one that the repository offers", () => {
    const { work, status, stderr } = gather("");
    assert.equal(status, 1);
    assert.match(stderr, /not signed by Raspberry Pi's key CF8A1AF502A2AA2D763BAE7E82B129927FA3303E/);
    assert.ok(!fs.existsSync(`${work}/parts/kernel`));
  });

  it("give a Pi's boot files, and none that rewrites an EEPROM, if the known key has", () => {
    const { work, status, stderr } = gather(`RASPBERRY_PI_KEY=${fingerprint}`);
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      fs.readdirSync(`${work}/image/firmware`, { recursive: true }).sort(),
      [
        ...trees,
        ...firmware,
        "config.txt",
        "initramfs8",
        "kernel8.img",
        "overlays",
        "overlays/README",
      ].sort(),
    );
  });
});
