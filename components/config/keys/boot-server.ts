import { z } from "zod";
import { port } from "../values";

const macAddress = z
  .string()
  .trim()
  .toLowerCase()
  .overwrite((text) => text.replaceAll("-", ":"))
  .regex(/^[0-9a-f]{2}(:[0-9a-f]{2}){5}$/, "must be a MAC address such as dc:a6:32:01:02:03");

/** It goes into an iPXE script too, which would act on $, # or ||. */
const kernelArgument = z
  .string()
  .regex(/^\w[\w.,:=/@+-]*$/, "must be one word of letters, digits and . , : = / @ + - _")
  .refine(
    (word) => !/^(bramble\.|ds=|BOOTIF=|initrd=)/.test(word),
    "is one that the boot server sets itself",
  );

/** The keys under `netboot` that only a boot server reads. */
export const netbootKeys = {
  machines: z
    .array(macAddress)
    .max(1000)
    .default([])
    .describe("The MAC addresses of the machines that the boot server answers, candidates included."),
  anyPi: z.boolean().default(false).describe("The boot server also answers every Raspberry Pi that asks."),
  httpPort: port.default(6480).describe("The port on which the boot server serves images and seeds."),
  kernelArguments: z
    .array(kernelArgument)
    .refine(
      (words) => words.join(" ").length <= 450,
      "must come to at most 450 characters, or a Pi may cut the line off",
    )
    .default([])
    .describe("More words for the machines' kernel command line, such as `usb-storage.quirks=152d:0578:u`."),
  generation: z
    .string()
    .trim()
    .regex(/^g[0-9a-f]{15}$/, "must be a generation's id, as `bramble status` shows it")
    .optional()
    .describe("Go back to this generation of image and seeds, and publish no new one while it is set."),
};
