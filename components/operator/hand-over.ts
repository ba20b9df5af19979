import { disowningPatch } from "../workloads/hand-over";
import type { Jobs } from "./jobs";
import { findObjects, patchObjects } from "./objects";
import { tryAgainOnFailure } from "./patience";
import { workingServer } from "./servers";

/** Gives up Bramble's claim to the objects' fields, so that another manager can change them without a conflict. */
export async function handOver({ servers, objects }: Jobs["hand-over"]): Promise<void> {
  // Each attempt reads the objects afresh, since a patch also fails when its object has changed meanwhile.
  await tryAgainOnFailure(
    async () => {
      const { server } = await workingServer(servers);
      const patches = (await findObjects(server, objects)).flatMap((live): [string, object][] => {
        const patch = live && disowningPatch(live.metadata);
        return patch ? [[live.path, patch]] : [];
      });
      await patchObjects(server, patches);
    },
    { attempts: 10, seconds: Infinity },
  );
}
