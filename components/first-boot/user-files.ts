import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { Failure } from "../findings";

export type ReadFile = (path: string) => string;

/** Only `bramble cards` reads these files, so `pulumi up` works on a machine that lacks them. */
export const readUserFile: ReadFile = (path) => {
  try {
    const bytes = readFileSync(path.replace(/^~(?=\/)/, homedir));
    if (bytes.includes(0)) throw new Error("it is not UTF-8 text");
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll("\r\n", "\n");
  } catch (error) {
    throw new Failure(`cannot use ${path}: ${(error as Error).message}.`);
  }
};
