// The real engine on a scratch copy of ./program, in a network namespace with no way out.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const install = (name) =>
  execFileSync(path.join(__dirname, "../lab/tools/install"), [name], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  }).trim();

function linkPlugins(home, sources) {
  const folders = sources.flatMap((source) =>
    fs
      .readdirSync(source, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map((entry) => [entry.name, path.resolve(source, entry.name)] as const),
  );
  for (const [name, folder] of new Map(folders)) {
    // Pulumi skips a plugin folder that is itself a link.
    const target = path.join(home, "plugins", name);
    fs.mkdirSync(target, { recursive: true });
    for (const file of fs.readdirSync(folder))
      fs.symlinkSync(path.join(folder, file), path.join(target, file));
  }
}

/** `replacements` is a folder of plugins that take the place of the tool set's own. */
export function scratchProject(replacements = "") {
  const tools = install("pulumi");
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "bramble-contract-")));
  const home = path.join(folder, ".home");
  const journal = path.join(folder, "journal");
  fs.cpSync(path.join(__dirname, "program"), folder, { recursive: true });
  fs.symlinkSync(install("node-modules"), path.join(folder, "node_modules"));
  linkPlugins(home, [path.join(tools, "plugins"), replacements].filter(Boolean));

  const env = {
    PATH: `${tools}/bin:${process.env.PATH}:/usr/sbin:/sbin`,
    HOME: home,
    PULUMI_HOME: home,
    PULUMI_BACKEND_URL: `file://${folder}`,
    PULUMI_CONFIG_PASSPHRASE: "contract",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
  };
  const isolated = [
    ...(process.getuid() === 0 ? [] : ["--map-root-user"]),
    ...["--net", "sh", "-c", 'ip link set lo up && exec pulumi --non-interactive "$@"', "sh"],
  ];

  /** Resolves to the exit status, all output, and the lines that the program and its commands noted. */
  async function pulumi(words, edition = "", watch = undefined) {
    fs.writeFileSync(journal, "");
    const child = spawn("unshare", [...isolated, ...words.split(" ")], {
      cwd: folder,
      env: { ...env, EDITION: edition },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: 180_000,
    });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text) => {
        output += text;
        watch?.(output);
      });
    }
    const [status] = await once(child, "close");
    return { status, output, journal: fs.readFileSync(journal, "utf8").split("\n").filter(Boolean) };
  }

  /** The stack's resources by name, as they are on disk. */
  function state() {
    const file = fs.readFileSync(path.join(folder, ".pulumi/stacks/contract/test.json"), "utf8");
    const { resources = [] } = JSON.parse(file).checkpoint.latest;
    return Object.fromEntries(resources.map((resource) => [resource.urn.split("::").at(-1), resource]));
  }

  return { folder, pulumi, state };
}
