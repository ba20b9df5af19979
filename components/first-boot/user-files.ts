import { homedir } from "node:os";
import { readText } from "../bundle/text-file";
import { Failure } from "../findings";

export type ReadFile = (path: string) => string;

/** Only `bramble cards` reads these files, so `pulumi up` works on a machine that lacks them. */
export const readUserFile: ReadFile = (path) => {
  try {
    return readText(path.replace(/^~(?=\/)/, homedir));
  } catch (error) {
    throw new Failure(`cannot use ${path}: ${(error as Error).message}.`);
  }
};
