import ipaddr from "ipaddr.js";
import { isIP } from "node:net";
import { z } from "zod";

/** Text for a data file that holds one value a line. */
export const line = z
  .string()
  .min(1)
  .regex(/^\P{Cc}*$/u, "must be one line, with no control characters");

export const address = z.string().refine((text) => isIP(text) !== 0, "must be an IP address");

const label = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";

export const dnsName = z
  .string()
  .regex(new RegExp(`^${label}(\\.${label})*$`), "must be lower-case letters, digits, - and .")
  .max(253);

/** Also the value of the node's kubernetes.io/hostname label, hence the shorter limit. */
export const nodeName = dnsName.max(63);

/** A leading - would reach ssh as an option. */
export const host = z
  .string()
  .regex(/^[\w:][\w.:%-]*$/, "must be an address, a host name or an SSH alias, with no user or port");

export const ranges = z
  .string()
  .refine(
    (text) => text.split(",").every((range) => ipaddr.isValidCIDR(range)),
    "must be a range such as 10.42.0.0/16",
  );

export const port = z.int().min(1).max(65535);
export const seconds = z.int().min(1).max(86400);
