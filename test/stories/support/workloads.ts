import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import * as lab from "../../lab/client";
import { member } from "./family";
import { on } from "./hosts";

export const example = (name) =>
  fs.readFileSync(path.join(lab.checkout, `examples/workloads/${name}.yaml`), "utf8");

/** Leaves Mosquitto's image where k3s imports it from, on a host that has yet to start it. */
export async function offerMosquitto(host) {
  const { stdout } = await promisify(execFile)(path.join(lab.checkout, "test/lab/k3s/build"));
  fs.copyFileSync(path.join(stdout.trim(), "mosquitto.tar"), path.join(lab.www, `mosquitto-${host}.tar`));
  await on(
    host,
    `curl -fsS --create-dirs -o ${member.data}/agent/images/mosquitto.tar http://10.77.0.1/www/mosquitto-${host}.tar`,
  );
}

/** For the example's claim: the stand-in has no storage provisioner. With one, as in k3s, a claim takes this too. */
export const volume = `
apiVersion: v1
kind: PersistentVolume
metadata: { name: mosquitto }
spec:
  capacity: { storage: 1Gi }
  accessModes: [ReadWriteOnce]
  claimRef: { namespace: mosquitto, name: data }
  hostPath: { path: /srv/mosquitto }
`;

/** Runs a script in the broker's pod, with $1 as the password. Resolves to { status, stdout, stderr }. */
export const inBroker = (stack, password, script) =>
  lab.run(
    [
      ...[
        "kubectl",
        "--kubeconfig",
        stack.kubeconfig,
        "exec",
        "-i",
        "-n",
        "mosquitto",
        "deployment/mosquitto",
      ],
      ...["--", "sh", "-ec", `set -- "$(cat)"; ${script}`],
    ],
    { input: password },
  );
