// Runs scripts/runner.sh and a visit in a folder that stands for a host. Its one secret is "hunter2".
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { library, script } from "../../../components/base/scripts";
import { addFact, readFacts } from "../../../components/model/facts";
import { visits } from "../../../components/remote/visits";
import { useFolders } from "./files";
import { runBash } from "./shell";

const libraryIn = (folder) =>
  `${library(["k3s", "family"])}\nsync() { :; }\n`
    .replace("STATE=/var/lib/bramble", `STATE=${folder}/state`)
    .replace("RUN=/run/k3s-bootstrap", `RUN=${folder}/run`);

function hostIn(folder) {
  const at = (name) => path.join(folder, name);
  fs.writeFileSync(at("state/active/lib.sh"), libraryIn(folder));
  return {
    at,
    read: (name) => fs.readFileSync(at(name), "utf8"),
    /** The runner's exit status. */
    run: (...mode) => spawnSync("bash", [at("state/active/runner.sh"), ...mode], { stdio: "ignore" }).status,
    reboot: () => fs.rmSync(at("run"), { recursive: true }),

    /** The facts of a visit, after `mocks`, which is shell text. */
    visit(name, settings, mocks) {
      const output = runBash(`${libraryIn(folder)}\n${script(`remote/${name}.sh`)}\n${mocks}\nmain`, {
        env: { OWNER: "owner", NODE_NAME: "pi", ...settings },
      });
      const facts = {};
      for (const line of output.trimEnd().split(/[\r\n]/)) addFact(facts, line.replace("::fact ", ""));
      return readFacts(visits[name].facts, facts);
    },
  };
}

/** Gives the suite that calls it a function that makes a host from its steps, by their paths in the bundle. */
export function useRunner() {
  const folderOf = useFolders();
  return (steps) => {
    const bundle = {
      "runner.sh": script("runner.sh"),
      settings: "NODE_NAME=pi\nROLE=server\nSERVERS=192.0.2.11\nSTEP_SECONDS=60\n",
      owner: "OWNER=owner\n",
      masks: "hunter2\n",
      ...Object.fromEntries(
        Object.entries(steps).map(([name, text]) => [name, `source "$BRAMBLE_LIB"\n${text}\n`]),
      ),
    };
    return hostIn(
      folderOf({
        "run/attended": "",
        "state/mark": "OWNER=owner\nNODE_NAME=pi\n",
        ...Object.fromEntries(Object.entries(bundle).map(([name, text]) => [`state/active/${name}`, text])),
      }),
    );
  };
}
