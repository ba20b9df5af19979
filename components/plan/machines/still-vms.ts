import { type Finding, refusal } from "../../base/findings";

interface Entry {
  name: string;
  vm?: unknown;
}

/** A VM whose entry got a `host` would be purged at the end of the run, although nothing has retired its node. */
export const checkStillVms = (before: Entry[], now: Entry[]): Finding[] =>
  now
    .filter(({ name, vm }) => !vm && before.some((old) => old.name === name && old.vm))
    .map(({ name }) =>
      refusal({
        code: "vm-given-a-host",
        node: name,
        key: `nodes.${name}.host`,
        cause: `${name} is a VM, and cannot become another host.`,
        remedy: `Take \`host\` out. Add that host under another name, and delete ${name}'s entry once the host has joined.`,
      }),
    );
