import { local } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";

/**
 * For its own debugging, Pulumi's SDK takes several stack traces for each input of a resource. In a run with nothing
 * to do, those would cost more than all of Bramble's own work.
 */
export function command(
  name: string,
  args: local.CommandArgs,
  options: pulumi.CustomResourceOptions,
): local.Command {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return new local.Command(name, args, options);
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
