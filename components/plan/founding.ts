import { Failure } from "../findings";
import { namesOf } from "../lists";
import type { HostReport } from "../survey/report";

export interface Candidate {
  name: string;
  /** Missing if the host did not answer. */
  report?: Pick<HostReport, "data" | "permit" | "running">;
}

/**
 * Who carries the cluster, and whether it must found one. A server that an interrupted run began to found
 * on goes on; a new permit needs every declared server to say that it is blank.
 */
export function decideFounding(servers: Candidate[], preferred: string): { name: string; permit: boolean } {
  const holder = servers.find(({ report }) => report?.data === "etcd");
  if (holder) return { name: holder.name, permit: false };

  const doubtful = servers.filter(({ report }) => report?.data !== "none" || report.running);
  if (doubtful.length > 0) {
    throw new Failure(
      `No cluster was founded, because ${namesOf(doubtful)} did not answer that it is blank.\n` +
        "Check that host, and run `pulumi up` again.",
    );
  }
  return { name: servers.find(({ report }) => report?.permit)?.name ?? preferred, permit: true };
}
