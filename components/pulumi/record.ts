import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { valueOf } from "./arguments";
import { command } from "./command";

/** A resource that runs nothing, and keeps a secret value in the state. */
export const record = (
  name: string,
  given: pulumi.Output<unknown>,
  options: pulumi.CustomResourceOptions,
): local.Command =>
  command(name, { stdin: pulumi.secret(given.apply((value) => JSON.stringify(value))) }, options);

/**
 * A record that keeps the first value that it was given, unless `overwrite` is set. The `value` that it resolves to is
 * missing while Pulumi cannot know it.
 */
export async function keepRecord<T>(
  name: string,
  parent: pulumi.Resource,
  given: pulumi.Output<T>,
  { overwrite = false } = {},
): Promise<{ resource: pulumi.Resource; value?: T }> {
  const resource = record(name, given, { parent, ignoreChanges: overwrite ? [] : ["stdin"] });
  const saved = await valueOf(resource.stdin);
  return { resource, value: saved === undefined ? undefined : JSON.parse(saved) };
}
