import { z } from "zod";
import { line } from "../values";

const name = z
  .string()
  .regex(/^(\*|[\w[][\w.:[\]-]*)$/, "must be a registry's host, with any port but no scheme or path, or *");

/** k3s's manual names Docker Hub by the URL of its endpoint. */
const endpointName = z
  .string()
  .regex(
    /^(\*|[\w[][\w.:[\]-]*|https?:\/\/[\w[][\w.:[\]-]*(\/\S*)?)$/,
    "must be a registry's host with any port, its URL, or *",
  );

const mirror = z.strictObject({
  endpoint: z.array(line).optional().describe("URLs to pull from, tried in order."),
  rewrite: z.record(line, line).optional().describe("New image names, by regular expression."),
});

const auth = z.strictObject({
  username: line.optional().describe("The login."),
  password: z.string().min(1).optional().describe("Secret."),
  auth: line.optional().describe("Secret. `username:password` in base64."),
  identity_token: line.optional().describe("Secret. A token in place of a login."),
});

const tls = z.strictObject({
  ca_file: line.optional().describe("The registry's authority: a PEM file on this machine."),
  cert_file: line.optional().describe("A client certificate: a PEM file on this machine."),
  key_file: line.optional().describe("The client certificate's key: a PEM file on this machine."),
  insecure_skip_verify: z.boolean().optional().describe("Accept any certificate."),
});

const config = z.strictObject({
  auth: auth.optional().describe("How to log in."),
  tls: tls.optional().describe("Certificates, which are copied to the nodes."),
});

export const clusterKeys = {
  registries: z
    .strictObject({
      // k3s's embedded registry is switched on for a name by an entry with nothing in it.
      mirrors: z.record(name, mirror.nullable()).default({}).describe("Where to pull from, by registry."),
      configs: z
        .record(endpointName, config)
        .default({})
        .describe("Logins and certificates, by endpoint host."),
    })
    .optional()
    .describe("A k3s or RKE2 registries.yaml for every node."),
};
