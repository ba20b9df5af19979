import type { Spec } from "../../config/schema";

export const ownFixed = ({ serverConfig }: Spec): Record<string, string> => ({
  "serverConfig.secrets-encryption": String(serverConfig["secrets-encryption"] ?? false),
});
