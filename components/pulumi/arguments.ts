import * as pulumi from "@pulumi/pulumi";
import { Failure } from "../base/findings";
import type { Config } from "../config/schema";

type WithInputs<T, K extends keyof T> = Omit<T, K> & { [P in keyof Pick<T, K>]: pulumi.Input<T[P] & {}> };
type NativeKey = "serverConfig" | "agentConfig";
type SshArgs = WithInputs<NonNullable<Config["ssh"]>, "user" | "privateKeyPath" | "sudoPassword">;
type NodeArgs = WithInputs<Omit<NonNullable<Config["nodes"]>[string], "ssh">, "host" | "address"> & {
  ssh?: SshArgs;
};

/** The stack config's keys. Hosts and credentials may be other resources' outputs. */
export type ClusterArgs = WithInputs<Omit<Config, "ssh" | "nodes" | NativeKey>, "token" | "agentToken"> & {
  [Key in NativeKey]?: Config[Key] | string;
} & {
  ssh?: SshArgs;
  nodes?: Record<string, NodeArgs>;
};

/** An output's value, or undefined at a preview that cannot know it yet. */
export async function valueOf<T>(output: pulumi.Output<T>): Promise<T | undefined> {
  // `apply` is simply not called for an unknown value, so the SDK's public side cannot tell.
  const inside = output as unknown as { isKnown: Promise<boolean>; promise(): Promise<T> };
  if (!(inside.isKnown instanceof Promise) || typeof inside.promise !== "function") {
    throw new Failure(
      "This release of @pulumi/pulumi has changed how an Output holds its value, and Bramble cannot read it.",
      "Upgrade pulumi-bramble, or go back to the earlier @pulumi/pulumi.",
    );
  }
  return (await inside.isKnown) ? inside.promise() : undefined;
}

export interface Resolved {
  /** The arguments as plain data, with placeholders for what preview cannot know. */
  config: unknown;
  secretKeys: string[];
  /** Has the outputs' dependencies, and is unknown while any of them is. */
  settled: pulumi.Output<true>;
  /** An argument is an output, other than a secret. */
  hasOutputs: boolean;
}

export async function resolveArguments(args: ClusterArgs): Promise<Resolved> {
  const outputs: pulumi.Output<unknown>[] = [];
  const secretKeys: string[] = [];

  async function resolve(value: unknown, path: string[]): Promise<unknown> {
    if (value instanceof Promise) return resolve(await value, path);
    if (pulumi.Output.isInstance(value)) {
      const index = outputs.push(value);
      if (await pulumi.isSecret(value)) secretKeys.push(path.join("."));
      return (await valueOf(value)) ?? placeholder(path, index);
    }
    if (Array.isArray(value)) return Promise.all(value.map((item, i) => resolve(item, [...path, `${i}`])));
    if (typeof value !== "object" || value === null) return value;
    const entries = Object.entries(value).map(async ([key, item]) => [
      key,
      await resolve(item, [...path, key]),
    ]);
    return Object.fromEntries(await Promise.all(entries));
  }

  const config = await resolve(args, []);
  const settled = pulumi.unsecret(pulumi.all(outputs).apply(() => true as const));
  return { config, secretKeys, settled, hasOutputs: outputs.length > secretKeys.length };
}

function placeholder(path: string[], index: number): string | undefined {
  const key = path.at(-1) ?? "";
  if (key === "host") return `unknown-${index}.invalid`;
  if (["address", "user", "privateKeyPath", "sudoPassword", "token", "agentToken"].includes(key))
    return undefined;
  throw new Failure(`${path.join(".")} is not known at preview. Only hosts and credentials may be outputs.`);
}
