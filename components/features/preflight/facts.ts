import { z } from "zod";
import type { Seen } from "../../plan/situation";
import { list, text } from "../../survey/report";

/** What `survey_system` in scripts/lib/host.sh says. */
const schema = z.object({
  /** The ID in os-release. */
  system: text,
  systemName: text,
  missingTools: list,
  timeSync: text,
  /** Seconds ahead of the operator's clock. The survey works it out on arrival. */
  skew: text.transform(Number),
  /** As "protocol port program". */
  listeners: list,
  /** As `ip route` prints them. */
  routes: list,
  /** From `survey_folders`. */
  occupiedFolders: list,
});

export const factsOf = (node: Seen): z.output<typeof schema> => schema.parse(node.report.facts);
