import { when } from "../../model/actions";
import { list, readFacts } from "../../model/facts";
import type { Feature } from "../../model/feature";

/** The files that the host's owner has written in config.yaml.d since k3s last started. */
const facts = { newDropIns: list };

export const dropIns: Feature = {
  facts,
  sideEffects({ spec }, { report }) {
    const { newDropIns } = readFacts(facts, report.facts);
    return when(
      newDropIns.length > 0,
      "may-restart",
      `${spec.distribution} may restart, to read ${newDropIns.join(" and ")}`,
    );
  },
};
