import { stringify } from "yaml";
import { sortedEntries } from "../lists";
import { shippedFiles } from "../scripts";
import type { Bundle } from "./types";

const staged = "/var/lib/bramble/staged";

/** The bundle as cloud-init's instructions. */
export function cloudConfig(distribution: string, bundle: Bundle) {
  const files = { ...shippedFiles(distribution), ...bundle.plain, ...bundle.secret };
  return {
    // Multipass drops the quotes from "0600", which then is a number. 0o600 is text to cloud-init either way.
    write_files: sortedEntries(files).map(([path, content]) => ({
      path: `${staged}/${path}`,
      permissions: "0o600",
      content,
    })),
    runcmd: [["bash", `${staged}/first-boot.sh`]],
  };
}

export function formatUserData(config: object): string {
  return `#cloud-config\n${stringify(config, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false })}`;
}
