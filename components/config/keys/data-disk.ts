import { z } from "zod";
import { line } from "../values";

const dataDisk = z.strictObject({
  uuid: z
    .string()
    .regex(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i, "must be a filesystem's UUID, as `blkid` shows it")
    .optional()
    .describe("The filesystem's UUID. Give one of `uuid`, `label` and `path`."),
  label: line.optional().describe("The filesystem's label."),
  path: line
    .regex(/^\/dev\/./, "must be a device, such as /dev/disk/by-id/usb-...")
    .optional()
    .describe("The device, best under `/dev/disk/by-id`. Once in use, it is found by its UUID."),
  filesystem: z
    .enum(["ext4", "xfs", "btrfs"])
    .optional()
    .describe("What the disk must hold. By default any of these, and ext4 for `format`."),
  options: z
    .string()
    .regex(/^[\w@=:./+-]+(,[\w@=:./+-]+)*$/, "must be mount options with commas and no spaces, as in fstab")
    .optional()
    .describe("Mount options, such as `noatime,subvol=@k3s`. A missing btrfs subvolume is created."),
  kubelet: z.boolean().default(false).describe("Keep the kubelet's folder on the disk too."),
  format: z
    .boolean()
    .default(false)
    .describe("Format the disk at `path` if it is blank. No other disk is ever formatted."),
});

export type DataDisk = z.output<typeof dataDisk>;

export const nodeKeys = {
  dataDisk: dataDisk.optional().describe("A disk for the node's data, which spares the SD card."),
};
