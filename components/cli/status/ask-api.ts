// A netboot stack lists none of its nodes. Its kubeconfig opens the API, so that is asked instead.
import { parse } from "yaml";
import { parseNodes } from "../../model/cluster-view";
import { readApi } from "../../remote/kube-api";
import { type Observation, observe } from "./observation";

export async function askApi(kubeconfig: string, seconds?: number): Promise<Observation> {
  const { cluster } = parse(kubeconfig).clusters[0];
  try {
    const nodes = parseNodes(await readApi(kubeconfig, "/api/v1/nodes", { seconds }));
    return { ...observe([]), netboot: {}, cluster: { nodes, members: [] } };
  } catch (error) {
    const problem = {
      cause: `The API at ${cluster.server} does not work: ${(error as Error).message}.`,
      remedy: [
        "Check that the candidates are on, and that this machine reaches their network. On a candidate, this says where it stands:",
        "sudo journalctl -t bramble-netboot -t bramble-election -t k3s-bootstrap",
        "Without api.vip, that address is the first candidate's, and works only while that host is a server.",
      ].join("\n"),
    };
    return { ...observe([]), netboot: { problem } };
  }
}
