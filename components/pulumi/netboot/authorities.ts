import { local } from "@pulumi/command";
import type * as pulumi from "@pulumi/pulumi";
import { formatKubeconfig } from "../../base/kubeconfig";
import { script } from "../../base/scripts";
import { type Authorities, authorityFiles } from "../../render/netboot/authorities";
import { onceMade } from "../unknown";

export function readAuthorities(text: string): Authorities {
  const blocks = text.match(/-----BEGIN [^]*?-----END [A-Z ]+-----/g) ?? [];
  if (blocks.length !== authorityFiles.length)
    throw new Error(`openssl made ${blocks.length} of ${authorityFiles.length} files.`);
  return Object.fromEntries(authorityFiles.map((name, index) => [name, `${blocks[index]}\n`])) as Authorities;
}

/**
 * Made once: a later release's script must not replace them. They are as old as the stack, so they also keep the value
 * of `reboot` with which it began.
 */
export function makeAuthorities(name: string, parent: pulumi.Resource, reboot: string | undefined) {
  const made = new local.Command(
    `${name}-authorities`,
    {
      create: "bash -s",
      stdin: script("netboot/make-authorities.sh"),
      environment: reboot === undefined ? undefined : { reboot },
      logging: "stderr",
    },
    { parent, ignoreChanges: ["stdin", "environment"], additionalSecretOutputs: ["stdout"] },
  );
  return {
    authorities: onceMade(made.stdout).apply(readAuthorities),
    firstReboot: made.environment.apply((saved) => saved?.reboot),
  };
}

export function adminKubeconfig(name: string, server: string, authorities: Authorities): string {
  const encoded = (file: keyof Authorities) => Buffer.from(authorities[file]).toString("base64");
  // "kubernetes" is in every server's certificate, by whatever name the server is reached.
  const cluster = {
    server,
    "certificate-authority-data": encoded("server-ca.crt"),
    "tls-server-name": "kubernetes",
  };
  const user = { "client-certificate-data": encoded("admin.crt"), "client-key-data": encoded("admin.key") };
  return formatKubeconfig(name, cluster, user);
}
