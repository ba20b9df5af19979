import { z } from "zod";
import { familyOf, isRange } from "../ranges";
import { mebibytes } from "../sizes";
import { seconds } from "../values";

function size(least: string) {
  const advice = `must be a size with its unit, such as 4G or 4608M, and at least ${least}`;
  return z
    .string(advice)
    .trim()
    .refine((text) => mebibytes(text) >= mebibytes(least), advice);
}

const sizes = { cpus: z.int().min(1, "must be at least 1"), memory: size("512M"), disk: size("4G") };

const network = z.strictObject({
  name: z
    .string()
    .trim()
    .regex(/^\w[\w.:-]*$/, "must be a name that `multipass networks` lists")
    .describe("A bridge or interface that `multipass networks` lists."),
  range: z
    .string()
    .trim()
    .refine((text) => isRange(text) && familyOf(text) === 4, "must be an IPv4 range such as 10.13.31.0/24")
    .describe("That network's addresses, such as `10.13.31.0/24`."),
});

const machines = z.strictObject({
  driver: z.enum(["multipass"]).describe("The program that runs the VMs."),
  image: z
    .string()
    .trim()
    .regex(/^\w\S*$/, "must be an image that `multipass find` lists, or a URL")
    .default("24.04")
    .describe("The system of a new VM: a name that `multipass find` lists, or a URL."),
  cpus: sizes.cpus.default(2).describe("Each VM's processors."),
  memory: sizes.memory.default("2G").describe("Each VM's memory."),
  disk: sizes.disk.default("10G").describe("Each VM's disk."),
  network: network.optional().describe("A second network, on which each VM has its node's `address`."),
  launchSeconds: seconds.default(900).describe("For one VM to come up, with the download of its image."),
});

export const clusterKeys = {
  machines: machines.optional().describe("Makes each node that has no `host` a VM on this machine."),
};

export const nodeKeys = {
  machine: z
    .strictObject({
      cpus: sizes.cpus.optional().describe("Overrides `machines.cpus`."),
      memory: sizes.memory.optional().describe("Overrides `machines.memory`."),
      disk: sizes.disk.optional().describe("Overrides `machines.disk`."),
    })
    .optional()
    .describe("The size of this node's VM."),
};

export type MachinesSpec = z.output<typeof machines>;

/** One VM of one stack. Stacks keep these in their state, so the fields stay. */
export interface Vm {
  driver: MachinesSpec["driver"];
  name: string;
  /** The stack's id, which the VM's mark must have. */
  owner: string;
  /** The host name of the computer that first ran the stack's VMs. */
  computer: string;
}
