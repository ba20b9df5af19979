import { z } from "zod";
import { line } from "../values";

const occasion = z.union([line, z.number()]).optional();

export const clusterKeys = {
  rotate: z
    .strictObject({
      token: occasion.describe("A new value replaces the generated server token."),
      agentToken: occasion.describe("A new value replaces the generated agent token."),
      secretsKey: occasion.describe(
        "A new value replaces the key that encrypts Secrets, or makes the first one.",
      ),
    })
    .prefault({})
    .describe("Replaces what has leaked. Each key takes any text, such as today's date."),
};
