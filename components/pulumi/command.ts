import { local } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";
import { withoutStackTraces } from "./stack-traces";

export const command = (
  name: string,
  args: local.CommandArgs,
  options: pulumi.CustomResourceOptions,
): local.Command => withoutStackTraces(() => new local.Command(name, args, options));
