import * as pulumi from "@pulumi/pulumi";
import { Cluster } from "../../../components";
import { valueOf } from "../../../components/spec/arguments";

const signature = "4dabf18193072939515e22adb298388d";
export const isSecret = (value) => value?.[signature] !== undefined;
export const reveal = (value) => (isSecret(value) ? value.value : value);

export const tokens = { "c-server-token": "GeneratedServerToken", "c-agent-token": "GeneratedAgentToken" };

const results = { enrol: "{}", found: '{"authority":"x"}', kubeconfig: "kubeconfig" };

/** Previews a Cluster named "c" from its config alone. Resolves to its resources' inputs, by "Type name". */
export async function previewCluster(args) {
  const resources = {};
  const newResource = ({ type, name, inputs }) => {
    resources[`${type.split(":").at(-1)} ${name}`] = inputs;
    return { id: name, state: { ...inputs, result: tokens[name], stdout: results[inputs.create] ?? "" } };
  };
  await pulumi.runtime.setMocks({ newResource, call: () => ({}) }, "bramble", "test", true);
  const cluster = new Cluster("c", { version: "v1.34.3+k3s1", survey: false, ...args });
  const userData = await valueOf(cluster.userData);
  await pulumi.runtime.waitForRPCs();
  return { cluster, resources, userData };
}
