// One read-only visit to each of the stack's hosts, all at once.
import { Failure } from "../../base/findings";
import { progress } from "../../base/progress";
import { describe } from "../../model/describe";
import { identify } from "../../operator/identify";
import { lookForRemoved } from "../../operator/returned";
import { reportSighting } from "../../plan/returned";
import { Unreachable } from "../../remote/diagnose";
import { readReport } from "../../remote/survey";
import { explainSwappedKey, type Unanswered } from "../../remote/swapped-keys";
import type { Target } from "../../remote/target";
import { type Absence, type Answer, type Observation, observe } from "./observation";
import type { SavedHosts, SavedNode } from "./saved";

/** How long a host may make no progress. A sound server says nothing for 20 s while it asks a member that hangs. */
const hostSeconds = 30;

/** How long it takes before the user hears which hosts are slow. */
const quietSeconds = 6;

/** The script stops at once on a host that is not the node. Only then does it take a second visit to say what is there. */
export async function explain(target: Target, failure: Failure): Promise<Absence> {
  if (failure instanceof Unreachable) return { code: "unreachable", ...failure.problem };
  const { presence, problem = failure.problem } = await identify(target);
  const correctHost = `correct nodes.${target.name}.host and run \`pulumi up\``;
  switch (presence) {
    case "other":
      return {
        code: "other-machine",
        remedy: `Give ${target.name} its address back, for example with a DHCP reservation. Or ${correctHost}.`,
        ...problem,
      };
    case "blank":
      return {
        code: "blank-host",
        cause: `The host at the address of ${describe(target)} holds no cluster.`,
        remedy: `If it is new or re-imaged, \`pulumi up\` sets it up. If it is another machine, ${correctHost}.`,
      };
    case "node":
      return {
        code: "unreadable",
        cause: failure.problem.cause,
        remedy:
          "Run `pulumi up`. If that fails in the same way, see `sudo dmesg` on the host for a failing card or disk.",
      };
    default:
      return { code: "unreachable", ...problem };
  }
}

async function ask(node: SavedNode, unanswered: Unanswered[]): Promise<Answer> {
  const { name, host, role } = node.target;
  try {
    return { name, host, role, report: await readReport(node, "health", hostSeconds), digest: node.digest };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    unanswered.push({ target: node.target, error });
    return { name, host, role, absence: await explain(node.target, error) };
  }
}

async function withSwappedKey(answer: Answer, unanswered: Unanswered[]): Promise<Answer> {
  const { name, host, role } = answer;
  const own = unanswered.find(({ target }) => target.name === name);
  const problem = own && (await explainSwappedKey(own, unanswered));
  return problem ? { name, host, role, absence: { code: "other-machine", ...problem } } : answer;
}

export async function askHosts({ nodes, roster }: SavedHosts): Promise<Observation> {
  const awaited = new Set(nodes.map(({ target }) => target.name));
  const notice = setTimeout(() => progress(`Waiting for ${[...awaited].join(", ")}.`), quietSeconds * 1000);
  try {
    const unanswered: Unanswered[] = [];
    const answers = await Promise.all(
      nodes.map((node) => ask(node, unanswered).finally(() => awaited.delete(node.target.name))),
    );
    const explained = await Promise.all(answers.map((answer) => withSwappedKey(answer, unanswered)));
    const departed = roster.departed.map(({ name }) => name);
    const seen = observe(explained, departed);
    clearTimeout(notice);
    const records = seen.reporting.flatMap(({ report }) => report.removals);
    const found = await lookForRemoved({ roster, records, cluster: seen.cluster });
    return { ...seen, returned: found.flatMap(reportSighting) };
  } finally {
    clearTimeout(notice);
  }
}
