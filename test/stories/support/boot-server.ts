// What stories ask of a boot server, as the machines that boot from it.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import * as lab from "../../lab/client";
import { on } from "./hosts";

const client = fs.readFileSync(path.join(lab.checkout, "test/lab/boot-client.py"), "utf8");

export const macOf = (host) => `02:77:00:00:01:${Number(host.slice(3)).toString(16).padStart(2, "0")}`;

export const serial = "0a1b2c3d";
/** The MAC address of a Pi 3 with that serial number. */
export const pi3Mac = "b8:27:eb:1b:2c:3d";

/** What `host` gets when it boots as that model. */
export const bootAs = async (host, model) =>
  JSON.parse(await on(host, `python3 - ${model} ${serial}`, client));

/** The answers to its DHCP request. */
export const offersTo = async (host, model) =>
  JSON.parse(await on(host, `python3 - ${model} ${serial} ask`, client)).offers;

/** The servers that give them. */
export const answersTo = async (host, model) =>
  (await offersTo(host, model)).map(({ server }) => server).sort();

/** The value of a word such as `bramble.root=` in what the machine was given. */
export const argument = ({ commandLine }, name) => commandLine.split(` ${name}=`)[1].split(/\s/)[0];

/** Boots `host` as a Pi 3B+, 4 and 5 in turn. Each must get the image's own files, and a root with the promised hash. */
export async function assertPisBoot(host, server) {
  const sums = await on(
    server,
    "cd /srv/bramble/images/arm64-*/firmware; sha256sum -- kernel8.img initramfs8 *.elf *.dat *.bin *.dtb",
  );
  for (const [model, count] of Object.entries({ pi3: 8, pi4: 7, pi5: 5 })) {
    const got = await bootAs(host, model);
    assert.equal(Object.keys(got.files).length, count, JSON.stringify(got));
    const generation = argument(got, "bramble.generation");
    assert.ok(got.files[`${generation}/kernel8.img`], JSON.stringify(got));
    for (const [name, sum] of Object.entries(got.files).filter(([name]) => !name.endsWith(".txt")))
      assert.ok(sums.includes(`${sum}  ${path.basename(name)}`), name);
    const root = await on(host, `curl -fsS ${argument(got, "bramble.root")} | sha256sum`);
    assert.equal(root, `${argument(got, "bramble.sha256")}  -`);
  }
}
