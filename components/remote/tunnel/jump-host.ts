import { Failure } from "../../base/findings";
import { describe } from "../../model/describe";
import { type Target, usersConfigFor } from "../target";

/** Whether the user's SSH config reaches the host by way of another. Nothing is dialled. */
export function hasJumpHost(target: Target): boolean {
  const { error, status, stdout, stderr } = usersConfigFor(target);
  if (status === 0) return /^proxy(jump|command) (?!none$)/m.test(stdout);
  throw new Failure(
    `Cannot tell whether ${describe(target)} lies behind a jump host: ${error?.message ?? stderr.trim()}\n` +
      `Mend your SSH config until \`ssh -G ${target.host}\` works, or set api.tunnel to true or false.`,
  );
}
