// A package source of a story's own, in which it publishes new versions of small packages.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import * as lab from "../../lab/client";
import { on } from "./hosts";

const sha256 = (content) => createHash("sha256").update(content).digest("hex");

export class AptSource {
  folder = fs.mkdtempSync(path.join(lab.www, "apt-"));
  #entries = new Map();

  addTo(host) {
    fs.chmodSync(this.folder, 0o755);
    const line = `deb [trusted=yes] http://10.77.0.1/www/${path.basename(this.folder)}/ ./`;
    return on(host, "cat >/etc/apt/sources.list.d/story.list", `${line}\n`);
  }

  /** `files` are by their path on the host. Those in /etc are config files, and those in a bin folder are programs. */
  publish(name, version, { files = {}, postinst = "" } = {}) {
    const control = `Package: ${name}\nVersion: ${version}\nArchitecture: all\nMaintainer: nobody\nDescription: a test\n`;
    const conffiles = Object.keys(files).filter((file) => file.startsWith("/etc/"));
    const all = {
      ...files,
      "/DEBIAN/control": control,
      "/DEBIAN/conffiles": conffiles.map((file) => `${file}\n`).join(""),
      "/DEBIAN/postinst": `#!/bin/sh -e\n${postinst}\n`,
    };
    const root = fs.mkdtempSync(path.join(os.tmpdir(), "deb-"));
    fs.chmodSync(root, 0o755);
    for (const [file, content] of Object.entries(all)) {
      fs.mkdirSync(path.dirname(root + file), { recursive: true });
      fs.writeFileSync(root + file, content, { mode: /\/bin\/|postinst/.test(file) ? 0o755 : 0o644 });
    }
    const file = `${name}_${version}.deb`;
    execFileSync("dpkg-deb", ["--root-owner-group", "--build", root, path.join(this.folder, file)]);
    fs.rmSync(root, { recursive: true });

    const deb = fs.readFileSync(path.join(this.folder, file));
    this.#entries.set(name, `${control}Filename: ./${file}\nSize: ${deb.length}\nSHA256: ${sha256(deb)}\n\n`);
    const index = [...this.#entries.values()].join("");
    fs.writeFileSync(path.join(this.folder, "Packages"), index);
    fs.writeFileSync(
      path.join(this.folder, "Release"),
      `Date: ${new Date().toUTCString()}\nSHA256:\n ${sha256(index)} ${index.length} Packages\n`,
    );
  }

  discard() {
    fs.rmSync(this.folder, { recursive: true, force: true });
  }
}
