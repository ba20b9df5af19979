import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { useTool } from "./tools";

/** Puts the real sops on the PATH, with a new age key, for the suite that calls this. Returns a function that encrypts. */
export function useSops() {
  let folder, recipient;
  useTool("sops");
  before(() => {
    folder = fs.mkdtempSync(path.join(os.tmpdir(), "sops-"));
    process.env.SOPS_AGE_KEY_FILE = path.join(folder, "key");
    execFileSync("age-keygen", ["-o", process.env.SOPS_AGE_KEY_FILE], { stdio: "ignore" });
    recipient = execFileSync("age-keygen", ["-y", process.env.SOPS_AGE_KEY_FILE], {
      encoding: "utf8",
    }).trim();
  });
  after(() => {
    delete process.env.SOPS_AGE_KEY_FILE;
    fs.rmSync(folder, { recursive: true });
  });

  /** `only` is a pattern for the keys to encrypt. Without it, sops encrypts every value. */
  return (text, { only, ending = "yaml" } = {}) => {
    const file = path.join(folder, `plain.${ending}`);
    fs.writeFileSync(file, text);
    const args = ["--encrypt", "--age", recipient, ...(only ? ["--encrypted-regex", only] : []), file];
    return execFileSync("sops", args, { encoding: "utf8" });
  };
}
