import type { local } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { Jobs, Shown } from "../operator/jobs";
import { command } from "./command";

/** Where a cluster's resources go. */
export interface Scope {
  name: string;
  parent: pulumi.Resource;
  /** Passes a value on once the tokens and every host are known, and depends on what makes them. */
  whenSettled<T>(value: pulumi.Input<T>): pulumi.Output<T>;
}

export interface Operation<Verb extends keyof Jobs> {
  verb: Verb;
  /** The node that it is for, if one. */
  node?: string;
  /** Secret as a whole. */
  job: pulumi.Input<Jobs[Verb]>;
  /** What preview may show. A change to this or to the job runs the operation again. */
  shown?: { [Key in keyof Shown[Verb]]: pulumi.Input<Shown[Verb][Key]> };
  after: pulumi.Resource[];
  /** The inputs that keep their saved values. */
  keep?: string[];
  /**
   * For a preview alone. `hides` are inputs that say nothing to a user, so that their change makes no row.
   * `does` says in words what the operation will do, if anything, and makes the row instead.
   */
  preview?: { hides: string[]; does?: string };
  secretResult?: boolean;
  /** Runs when the resource is deleted. Both it and the operation then see the last result. */
  undo?: keyof Jobs;
  /** The operation sees its last result, although it has no `undo`. */
  remembers?: boolean;
}

/** By package name, so that no input holds a path of the operator's machine. */
export const interpreter = ["node", "-e", 'require("pulumi-bramble/operator")'];

/** Every input that an operation's job and its shown values are in. */
export const allInputs = ["environment", "stdin"];

export const shownAs = (...keys: string[]): string[] => keys.map((key) => `environment.${key}`);

/** A resource that runs one operation of components/operator. */
export function operation<Verb extends keyof Jobs>(scope: Scope, op: Operation<Verb>): local.Command {
  const words = [op.verb, ...(op.node ? [op.node] : [])];
  const { hides = [], does } = (pulumi.runtime.isDryRun() && op.preview) || {};
  const shown = does ? { ...op.shown, does } : op.shown;
  return command(
    [scope.name, ...words].join("-"),
    {
      interpreter,
      create: words.join(" "),
      delete: op.undo,
      environment: shown as Record<string, pulumi.Input<string>> | undefined,
      stdin: pulumi.secret(scope.whenSettled(op.job).apply((job) => JSON.stringify(job))),
      logging: "stderr",
      addPreviousOutputInEnv: op.undo !== undefined || op.remembers === true,
    },
    {
      parent: scope.parent,
      dependsOn: op.after,
      ignoreChanges: [...new Set([...(op.keep ?? []), ...hides])],
      additionalSecretOutputs: op.secretResult ? ["stdout"] : [],
    },
  );
}
