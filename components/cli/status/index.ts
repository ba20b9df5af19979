import { exitCodes, printJson, type Run } from "../command";
import { readState } from "../state";
import { askApi } from "./ask-api";
import { askHosts } from "./ask-hosts";
import { askBootServer, formatBootServer } from "./boot-server";
import { problemsOf } from "./problems";
import { rowsOf } from "./rows";
import { savedCluster } from "./saved";
import { formatStatus } from "./table";

export const run: Run = async (_, choice, flags) => {
  const saved = savedCluster(await readState(choice));
  const asked = "hosts" in saved ? askHosts(saved.hosts) : askApi(saved.netbootKubeconfig);
  const [seen, server] = await Promise.all([
    asked,
    saved.bootServer && askBootServer(saved.bootServer, asked),
  ]);
  const [nodes, problems] = [rowsOf(seen), [...(server?.problems ?? []), ...problemsOf(seen)]];

  if (flags.json) {
    const fields = problems.map(({ code, node, cause, remedy }) => ({ code, node, cause, remedy }));
    printJson({
      stack: saved.stack,
      healthy: problems.length === 0,
      nodes,
      bootServer: server?.row,
      problems: fields,
    });
  } else {
    console.log(
      formatStatus(nodes, problems, seen.netboot !== undefined, server && formatBootServer(server.row)),
    );
  }
  return problems.length > 0 ? exitCodes.problem : exitCodes.fine;
};
