import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { library } from "../../components/base/scripts";
import { renderBundle } from "../../components/render/bundle";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";
import { entries, materials, specOf } from "./support/world";

const login = "ci:correct%40horse";

function bundleOf(config) {
  const spec = specOf({ nodes: entries("s1"), ...config });
  return renderBundle(spec, spec.nodes[0], materials);
}

describe("a login in a mirror's URL", () => {
  const folderOf = useFolders();
  const url = `https://${login}@mirror.example/files/`;
  const kubeadm = (keys) => ({
    distribution: "kubeadm",
    version: "v1.34.3",
    api: { vip: "192.0.2.100" },
    kubeadm: keys,
  });

  it("is in no plain file, and is masked", () => {
    const configs = [
      { releaseUrl: url },
      ...["aptRepository", "aptKeyUrl", "etcdUrl"].map((key) => kubeadm({ [key]: url })),
    ];
    for (const { plain, secret } of configs.map(bundleOf)) {
      assert.doesNotMatch(JSON.stringify(plain), /horse/);
      assert.match(plain.settings, /=https:\/\/mirror.example\/files$/m);
      assert.match(secret.masks, /^correct@horse$/m);
    }
  });

  it("is refused, and not repeated, if a character in its password would end the URL's host", () => {
    const keys = ["aptRepository", "aptKeyUrl", "etcdUrl"];
    for (const password of [
      "12/horse",
      "/horse",
      "12?horse",
      "12#horse",
      "12\\horse",
      "a@b/horse",
      "a/horse",
    ]) {
      const url = `https://ci:${password}@mirror.example/files`;
      for (const config of [{ releaseUrl: url }, ...keys.map((key) => kubeadm({ [key]: url }))])
        assert.throws(
          () => bundleOf(config),
          ({ message }) => /%2F/.test(message) && !/horse/.test(message),
          url,
        );
    }
  });

  it("is not seen in a path that has an @", () => {
    for (const releaseUrl of ["https://mirror.example/k3s@v1", "https://mirror.example:8443/k3s@v1.34"])
      assert.ok(bundleOf({ releaseUrl }).plain.settings.includes(`RELEASE_URL=${releaseUrl}\n`));
  });

  it("is given to apt for that mirror alone", () => {
    const script =
      "STATE=/var/lib/bramble; with_login https://mirror.example/files/deb/; with_login https://mirror.example/files2";
    const folder = folderOf(bundleOf(kubeadm({ aptRepository: url })).secret);
    assert.equal(inLibrary(folder, script), `${url}deb/\nhttps://mirror.example/files2`);
  });

  it("is sent with a download from that mirror, and with no other", async () => {
    const server = http.createServer((request, response) =>
      response.end(request.headers.authorization ?? "none"),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const place = `127.0.0.1:${server.address().port}`;
    const cwd = folderOf(bundleOf({ releaseUrl: `http://${login}@${place}/k3s` }).secret);
    const bash = spawn("bash", { cwd, env: { BUNDLE: cwd }, stdio: ["pipe", "inherit", "inherit"] });
    bash.stdin.end(
      `${library(["k3s", "family"])}\nfetch_url http://${place}/k3s/file ours; fetch_url http://${place}/file other`,
    );
    await once(bash, "close").finally(() => server.close());
    const got = ["ours", "other"].map((file) => fs.readFileSync(`${cwd}/${file}`, "utf8"));
    assert.deepEqual(got, [`Basic ${btoa("ci:correct@horse")}`, "none"]);
  });
});
