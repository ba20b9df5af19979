import {
  cordonAnnotation,
  cordonPatch,
  labelPatch,
  type LabelsAndTaints,
  patchingAnnotation,
  patchingPatch,
} from "../model/labels";
import type { Jobs, Shown } from "./jobs";
import { tryAgainOnFailure } from "./patience";
import { patchNode, workingServer } from "./servers";

/** Labels go through the API: a kubelet sets them only when it registers, and may not set them all. */
export async function label({ servers }: Jobs["label"], { nodes }: Shown["label"]): Promise<void> {
  const wanted: Record<string, LabelsAndTaints | undefined> = JSON.parse(nodes);
  // Each attempt reads the Nodes afresh, since a patch also fails when its Node has changed meanwhile.
  await tryAgainOnFailure(
    async () => {
      const { server, cluster } = await workingServer(servers);
      for (const node of cluster.nodes) {
        const wantedHere = wanted[node.name];
        const patch = wantedHere && labelPatch(node, wantedHere);
        if (patch) await patchNode(server, node.name, patch);
        // A node that a patch has left down keeps its cordon, and goes on stopping the patches of the others.
        if (!wantedHere || (node.annotations[patchingAnnotation] && !node.ready)) continue;
        if (node.annotations[patchingAnnotation]) await patchNode(server, node.name, patchingPatch(false));
        if (node.annotations[cordonAnnotation]) await patchNode(server, node.name, cordonPatch(false));
      }
    },
    { attempts: 10, seconds: Infinity },
  );
}
