import { Failure } from "../findings";
import { isServer } from "../spec/schema";
import { describe, type Target } from "../ssh/target";
import { visit } from "../ssh/visit";
import { type Jobs, uninstallSettings } from "./jobs";
import { progress } from "./progress";
import { release } from "./release";
import { parseRoster } from "./roster";
import { forgetNode, kubectl, removeMember, workingServer } from "./servers";

/** Takes the nodes that are no longer declared out of the cluster, singly. */
export async function retire({ servers, roster, uninstall, drainSeconds }: Jobs["retire"]): Promise<void> {
  for (const target of parseRoster(roster).departed) {
    const { server, nodes } = await workingServer(servers);
    progress(`retiring ${target.name}`);
    if (nodes.some((node) => node.name === target.name && node.ready))
      await drain(server, target, drainSeconds);
    if (isServer(target)) await removeMember(server, target.name);
    if (await release(target)) {
      // The cluster lives on, so its token must not stay behind with the host's snapshots.
      await visit(target, "clean", { settings: { ...uninstallSettings(uninstall), KEEP_TOKEN: false } });
    }
    await forgetNode(server, target.name);
  }
}

async function drain(server: Target, target: Target, seconds: number): Promise<void> {
  const flags = [
    "--ignore-daemonsets",
    "--delete-emptydir-data",
    "--force",
    "--skip-wait-for-delete-timeout=60",
  ];
  try {
    await kubectl(server, "drain", target.name, ...flags, `--timeout=${seconds}s`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    await kubectl(server, "uncordon", target.name);
    throw new Failure(
      [
        `${describe(target)} could not be drained within timeouts.drainSeconds (${seconds}), and stays as it is.`,
        ...[...new Set(error.message.split("\n"))].slice(-6),
        "Move those pods, or relax their disruption budget, and run `pulumi up` again.",
      ].join("\n"),
    );
  }
}
