import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { Jobs } from "../operator/jobs";
import { command } from "./command";
import { interpreter, type Scope } from "./operation";
import { onceMade } from "./unknown";

/**
 * The destroy is the delete of `enrol`, which Pulumi runs after it has dropped the rest from the state. So this resource
 * comes after all others, and is deleted first. Its delete refuses whatever the destroy would refuse. It runs nothing else.
 */
export function checkBeforeDestroy(
  { name, parent }: Scope,
  roster: local.Command,
  after: pulumi.Resource[],
): void {
  command(
    `${name}-destroy-check`,
    {
      interpreter,
      delete: "check-destroy" satisfies keyof Jobs,
      stdin: pulumi.secret(onceMade(roster.stdout)),
      logging: "stderr",
    },
    { parent, dependsOn: after },
  );
}
