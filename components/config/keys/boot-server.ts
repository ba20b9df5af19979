import { z } from "zod";
import { port } from "../values";

const macAddress = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite((text) => text.replaceAll("-", ":"))
  .regex(/^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/, "must be a MAC address such as dc:a6:32:01:02:03");

/** The keys under `netboot` that only a boot server reads. */
export const netbootKeys = {
  machines: z
    .array(macAddress)
    .max(1000)
    .default([])
    .describe("The MAC addresses of the machines that the boot server answers, candidates included."),
  anyPi: z.boolean().default(false).describe("The boot server also answers every Raspberry Pi that asks."),
  httpPort: port.default(6480).describe("The port on which the boot server serves images and seeds."),
  generation: z
    .string()
    .trim()
    .regex(/^g[0-9a-f]{15}$/, "must be a generation's id, as `bramble status` shows it")
    .optional()
    .describe("Go back to this generation of image and seeds, and publish no new one while it is set."),
};
