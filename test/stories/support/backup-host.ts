// A folder that stands for a node, on which the backups' scripts run with real restic. The API and systemd are mocks.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { library } from "../../../components/base/scripts";
import { renderBundle } from "../../../components/render/bundle";
import * as lab from "../../lab/client";
import { specOf } from "../../unit/support/world";

/** The system's restic, or the one in the folder that BRAMBLE_RESTIC names. */
export function resticFolder() {
  if (process.env.BRAMBLE_RESTIC) return process.env.BRAMBLE_RESTIC;
  execFileSync(path.join(lab.checkout, "test/lab/tools/install"), ["apt", "restic", "jq"]);
  return "/usr/bin";
}

const mocks = (folder) => `
PATH=${resticFolder()}:$PATH
ETC=${folder}/etc BACKUP_CACHE=${folder}/cache
sync() { :; }
install_packages() { :; }
cluster_id() { echo "\${CLUSTER:-ours}"; }
cluster_data() { echo none; }
cluster_running() { false; }
as_node() {
  local file=${folder}/api/\${1##*/}
  case \${3:-} in
    PATCH) jq -c --argjson patch "$7" '. * $patch | .spec.taints = [select(.spec.unschedulable) | {key: "node.kubernetes.io/unschedulable"}]' "$file" >"$file.new" && mv "$file.new" "$file" ;;
    DELETE) echo '{"items":[]}' >${folder}/api/pods ;;
    *) cat "$file" ;;
  esac
}
`;

export function hostIn(folder, config) {
  const at = (name) => path.join(folder, name);
  const spec = specOf({
    nodes: { s1: { host: "192.0.2.11", role: "server" }, a2: { host: "192.0.2.12" } },
    ...config,
  });
  const identity = {
    owner: { id: "owner", stack: "s" },
    digestKey: "key",
    tokens: { server: "S-token", agent: "A-token" },
  };
  const bundle = renderBundle(spec, spec.nodes[0], {
    ...identity,
    local: { steps: [], texts: {}, artifacts: [] },
  });
  const lib =
    library(["k3s", "family"])
      .replace("STATE=/var/lib/bramble", `STATE=${at("state")}`)
      .replace("RUN=/run/k3s-bootstrap", `RUN=${at("run")}`) + mocks(folder);

  function write(name, text) {
    fs.mkdirSync(path.dirname(at(name)), { recursive: true });
    fs.writeFileSync(at(name), text);
  }
  for (const [name, text] of Object.entries({ ...bundle.plain, ...bundle.secret, "lib.sh": lib }))
    write(`state/active/${name}`, text);
  write("run/attended", "");
  write("api/a2", JSON.stringify({ metadata: { name: "a2", labels: {} } }));
  for (const kind of ["pods", "persistentvolumeclaims"]) write(`api/${kind}`, '{"items":[]}');

  /** Runs shell text after the libraries, with no network. */
  function shell(text, env = {}) {
    const prelude = `source "$BRAMBLE_LIB"; load_bundle "$ACTIVE"; source "$BUNDLE/backup/lib.sh"; load_backup_access`;
    const rights = env.FAILING_DISK ? ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] : [];
    const { status, stdout, stderr } = spawnSync(
      "unshare",
      ["--net", "--mount", ...rights, "bash", "-c", `${prelude}\n${text}`],
      {
        env: { PATH: process.env.PATH, BRAMBLE_LIB: at("state/active/lib.sh"), VISIT_SETTINGS: " ", ...env },
        encoding: "utf8",
        stdio: ["ignore", "pipe", "pipe"],
      },
    );
    return { status, stdout, output: stdout + stderr };
  }
  const step = (name, env) => shell(`bash "$BUNDLE"/steps/k3s-${name}.sh`, env);

  return {
    at,
    write,
    shell,
    open: (env) => step("48-open-repositories", env),
    restore: (env) => step("49-restore-volumes", env),
    /** `time` is the host's clock. The shell text `first` may mount something, for this backup alone. */
    take: (time, env, first = "") =>
      shell(
        `${first}\ndate() { if [[ $* == +%s ]]; then command date -ud '${time}' +%s; else command date "$@"; fi; }; take_backup`,
        env,
      ),
    /** The folders of the volumes that the API lists, each tied to this node. */
    declare(...names) {
      const nodeAffinity = {
        required: { nodeSelectorTerms: [{ matchFields: [{ operator: "In", values: ["a2"] }] }] },
      };
      const items = names.map((name) => ({
        metadata: {},
        spec: {
          local: { path: at(name) },
          nodeAffinity,
          claimRef: { namespace: "n", name: path.basename(name) },
        },
      }));
      write("api/persistentvolumes", JSON.stringify({ items }));
    },
    /** Each volume's backups, as "DAY NAME". */
    saved: () =>
      JSON.parse(shell("backups_in node").stdout)
        .filter(({ kind }) => kind === "volume")
        .map(({ time, path: folder }) => `${time.slice(8, 10)} ${path.basename(folder)}`)
        .sort(),
  };
}
