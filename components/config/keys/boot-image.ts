import { z } from "zod";
import { hasLogin, mirrorUrl, plainUrl } from "../mirror-url";
import { line } from "../values";

/** It becomes a line of apt's sources, in an image that anyone on the boot network can read. */
const aptMirror = mirrorUrl
  .refine((url) => !hasLogin(url), "must have no login, since anyone on the boot network can read the image")
  .refine((url) => !/[\s#"[\]]/.test(url), "must have no space, quote, bracket or #")
  .overwrite(plainUrl);

const image = z.strictObject({
  architectures: z
    .array(z.enum(["arm64", "amd64"]))
    .min(1)
    .default(["arm64"])
    .describe("The images to build: `arm64` for Pis, and `amd64` for PCs."),
  kernel: z
    .enum(["raspberrypi", "debian"])
    .default("raspberrypi")
    .describe("Whose kernel and firmware the `arm64` image has. Debian's has no Ethernet on a Pi 5."),
  mirror: aptMirror.default("http://deb.debian.org/debian").describe("Where Debian's packages come from."),
  securityMirror: z
    .union([z.literal(false), aptMirror])
    .default("http://deb.debian.org/debian-security")
    .describe("Where Debian's security updates come from, or `false` to go without."),
  raspberryPiMirror: aptMirror
    .default("http://archive.raspberrypi.com/debian")
    .describe("Where Raspberry Pi's kernel and firmware come from."),
  revision: z
    .union([line, z.number()])
    .optional()
    .describe(
      "Any text, such as today's date. A new value builds the image again, with the latest packages.",
    ),
  memoryGB: z
    .number()
    .min(1)
    .optional()
    .describe("The memory of the smallest machine. Preview then warns of that size only."),
});

export type ImageSpec = z.output<typeof image>;
export type Architecture = ImageSpec["architectures"][number];

/** The keys under `netboot` that only a boot server reads. */
export const netbootKeys = {
  image: image.prefault({}).describe("The image that the boot server builds."),
};
