// Finds a netboot stack's running nodes, and logs in to them.
//
// A host that keeps no disk has new SSH host keys at each boot, so the user's known_hosts cannot vouch for it, and is
// neither read nor written. The API can: it is reached with the stack's own authority, and knows each node's random boot
// id. A host's first visit sends no secret, and asks for that id. Only if the two agree is the key that the host showed
// kept, for that boot and this run, and every later visit must meet it.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Failure } from "../base/findings";
import { clusterView, parseNodes } from "../model/cluster-view";
import type { Shelf, ShelfNode } from "../model/shelf";
import { disconnect } from "./connect";
import { readApi } from "./kube-api";
import type { Target } from "./target";
import { questionSeconds, visit } from "./visit";

export interface ShelfAccess {
  kubeconfig: string;
  /** Where an API may answer. */
  endpoints: string[];
  login: Pick<Target, "user" | "privateKeyPath" | "owner" | "stepSeconds">;
}

/** No API of the stack answers. */
export class NoApi extends Failure {}

async function listAt(kubeconfig: string, server: string): Promise<Shelf> {
  try {
    const read = (path: string) => readApi(kubeconfig, `/api/v1/${path}`, { server });
    const [namespace, list] = await Promise.all([read("namespaces/kube-system"), read("nodes")]);
    const nodes = parseNodes(list).flatMap((node): ShelfNode[] => {
      const role = node.labels["bramble/role"];
      return role === "server" || role === "agent" ? [{ ...node, role }] : [];
    });
    return { cluster: JSON.parse(namespace).metadata.uid, nodes };
  } catch (error) {
    throw new Error(`${server}: ${(error as Error).message}`);
  }
}

function causeOf(error: unknown): string {
  if (!(error instanceof Failure)) throw error;
  return error.problem.cause.replaceAll("\n", " ");
}

export class ShelfReader {
  private readonly folder = mkdtempSync(join(tmpdir(), "bramble-keys-"));
  private attempts = 0;
  /** By boot id. */
  private readonly proven = new Map<string | undefined, { target: Target; report: ShelfNode["report"] }>();

  constructor(private readonly access: ShelfAccess) {}

  /** What the API alone says. Throws NoApi. */
  async list(): Promise<Shelf> {
    const { kubeconfig, endpoints } = this.access;
    return Promise.any(endpoints.map((server) => listAt(kubeconfig, server))).catch(
      ({ errors }: AggregateError) => {
        const causes = errors.map(({ message }: Error) => `  ${message}`);
        throw new NoApi(["no API of this stack answers:", ...causes].join("\n"));
      },
    );
  }

  /** Adds what the hosts say. */
  async visit(listed: Shelf): Promise<Shelf> {
    const nodes = await Promise.all(listed.nodes.map((node) => this.ask(node)));
    for (const server of nodes.filter(({ role, ready, report }) => role === "server" && ready && report)) {
      try {
        const facts = await visit(this.targetOf(server), "read-cluster", {}, { seconds: questionSeconds });
        return { ...listed, nodes, members: clusterView([facts])?.members };
      } catch (error) {
        Object.assign(server, { report: undefined, problem: causeOf(error) });
      }
    }
    return { ...listed, nodes };
  }

  /** For a node that has a report. */
  targetOf({ name, bootId }: ShelfNode): Target {
    const known = this.proven.get(bootId);
    if (!known) throw new Error(`${name} has not shown that it is the node of that name.`);
    return known.target;
  }

  private async ask(node: ShelfNode): Promise<ShelfNode> {
    const known = this.proven.get(node.bootId);
    if (node.ready && known?.report?.stepsDone) return { ...node, report: known.report };
    if (!node.address) return { ...node, problem: `${node.name} has told the cluster no address.` };
    const target = known?.target ?? {
      ...this.access.login,
      name: node.name,
      host: node.address,
      role: node.role,
      distribution: "k3s",
      knownHosts: join(this.folder, `${this.attempts++}`),
    };
    let problem = `The host at ${node.address} is not in the boot that the cluster knows of ${node.name}.`;
    try {
      const report = await visit(target, "read-boot", {}, { seconds: questionSeconds });
      if (report.bootId === node.bootId) {
        this.proven.set(node.bootId, { target, report });
        return { ...node, report };
      }
    } catch (error) {
      problem = causeOf(error);
    }
    await disconnect(target);
    return { ...node, problem };
  }

  async close(): Promise<void> {
    await Promise.all([...this.proven.values()].map(({ target }) => disconnect(target)));
    rmSync(this.folder, { recursive: true });
  }
}

export async function withShelf<T>(
  access: ShelfAccess,
  use: (reader: ShelfReader) => Promise<T>,
): Promise<T> {
  const reader = new ShelfReader(access);
  try {
    return await use(reader);
  } finally {
    await reader.close();
  }
}
