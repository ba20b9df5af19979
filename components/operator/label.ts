import { Failure } from "../findings";
import { cordonMark, cordonPatch, labelPatch, type Marks } from "../plan/labels";
import type { Jobs } from "./jobs";
import { patchNode, workingServer } from "./servers";

/** Labels go through the API: a kubelet sets them only when it registers, and may not set them all. */
export async function label({ servers }: Jobs["label"]): Promise<void> {
  const wanted: Record<string, Marks | undefined> = JSON.parse(process.env.nodes ?? "{}");
  for (let attempt = 1; ; attempt++) {
    const { server, cluster } = await workingServer(servers);
    try {
      for (const node of cluster.nodes) {
        const marks = wanted[node.name];
        const patch = marks && labelPatch(node, marks);
        if (patch) await patchNode(server, node.name, patch);
        if (marks && node.annotations[cordonMark]) await patchNode(server, node.name, cordonPatch(false));
      }
      return;
    } catch (error) {
      if (!(error instanceof Failure && error.message.includes("has been modified")) || attempt === 10)
        throw error;
    }
  }
}
