// Secrets' encryption in etcd. scripts/family/lib/secrets-key.sh turns it on, and runs k3s's stages.
import type { Encryption } from "../../model/distribution";
import type { Member } from "./member";

export const encryptionOf = ({ name, alwaysEncrypts }: Member): Encryption => ({
  key: alwaysEncrypts ? undefined : "serverConfig.secrets-encryption",
  isOn: ({ serverConfig }) => alwaysEncrypts || String(serverConfig["secrets-encryption"]) === "true",
  obstacle({ serverConfig }) {
    if (serverConfig["secrets-encryption-provider"] === "secretbox")
      return `${name} cannot bring a secretbox key to every server before it uses it.`;
    if (/\bencryption-provider-config=/.test(String(serverConfig["kube-apiserver-arg"])))
      return "the API server has an `encryption-provider-config` of your own, whose keys Bramble does not know.";
    return undefined;
  },
  restarts: name,
  restartsEtcd: true,
});
