import { Failure, type Finding, refusal, refuseIfAny } from "../../base/findings";
import type { Target } from "../../remote/target";
import { visit } from "../../remote/visit";
import { exitCodes, printJson, type Run, typedPath } from "../command";
import { readLogins, type VisitedHost } from "../init/hosts";
import { sudoPasswords } from "../init/passwords";
import { visitHosts } from "../init/visit";
import { confirm, hasTerminal } from "../terminal";
import { boardOf, type Bootloader, type Change, changeFor } from "./change";

interface Pi {
  target: Target;
  bootloader: Bootloader;
  change: Change;
}

/** rpi-eeprom-config gives up on a write after three minutes, and this visit may have to wait for an earlier one. */
const seconds = 420;

const targetOf = ({ host, user, hostname, sudoPassword }: VisitedHost): Target => ({
  name: hostname,
  host,
  user,
  sudoPassword,
  role: "agent",
  distribution: "k3s",
  owner: "",
});

/** Throws the faults of all hosts as one message. */
async function inspect(targets: Target[], networkFirst: boolean): Promise<Pi[]> {
  const findings: Finding[] = [];
  const refuse = (error: unknown, subject = "") => {
    if (!(error instanceof Failure)) throw error;
    const { cause, remedy } = error.problem;
    findings.push(refusal({ code: "eeprom-refused", cause: subject + cause, remedy }));
    return undefined;
  };
  const reports = await Promise.all(
    targets.map((target) => visit(target, "eeprom", { SHOWN: "" }, { seconds }).catch(refuse)),
  );
  const pis = targets.flatMap((target, index) => {
    const bootloader = reports[index];
    try {
      return bootloader ? [{ target, bootloader, change: changeFor(bootloader, networkFirst) }] : [];
    } catch (error) {
      return refuse(error, `${target.host} `) ?? [];
    }
  });
  refuseIfAny(findings);
  return pis;
}

function show({ target, bootloader, change }: Pi): void {
  const lines = [...change.lines, ...change.warnings.map((text) => `warning: ${text}`)];
  console.error([`${target.host}, a ${bootloader.model}:`, ...lines].join("\n  ") + "\n");
}

async function isAgreed(count: number): Promise<boolean> {
  if (hasTerminal())
    return confirm(`Write the bootloader of ${count === 1 ? "this Pi" : `${count} Pis`}? [y/N] `);
  console.error("There is no terminal to ask on. To make this change, add --yes.");
  return false;
}

async function write(pi: Pi, networkFirst: boolean): Promise<void> {
  const input = `${pi.change.config}::end\n`;
  const target = { ...pi.target, name: pi.target.host };
  pi.bootloader = await visit(target, "eeprom", { SHOWN: pi.bootloader.state }, { input, seconds });
  if (changeFor(pi.bootloader, networkFirst).config === undefined) return;
  throw new Failure(
    `${target.host} does not have the new boot order, although rpi-eeprom-config reported no fault.`,
    "Read /run/bramble-eeprom.log on it.",
  );
}

const nextStep: Record<Bootloader["held"], string> = {
  pending: "takes the update from its boot partition at the next boot, so reboot it once with its card in",
  written: "has the new order from its next boot on",
  running: "has the network in its boot order",
  unread: "was not read",
};

export const run: Run = async (words, _, flags) => {
  const logins = readLogins(words);
  const passwordFile = flags["sudo-password-file"] as string | undefined;
  const hosts = await visitHosts(logins, sudoPasswords(passwordFile && typedPath(passwordFile)));
  const networkFirst = flags["network-first"] === true;
  const pis = await inspect(hosts.map(targetOf), networkFirst);
  pis.forEach(show);

  const changing = pis.filter(({ change }) => change.config !== undefined);
  const goesOn = changing.length === 0 || flags.yes === true || (await isAgreed(changing.length));
  if (goesOn) {
    // One at a time, so that a fault that they share stops at the first.
    for (const pi of changing) await write(pi, networkFirst);
    for (const { target, bootloader } of pis) console.error(`${target.host} ${nextStep[bootloader.held]}.`);
    console.error("A Pi boots from the network if nothing before that in its order can boot.");
  } else {
    console.error("Nothing was changed.");
  }

  const listed = pis.map((pi) => ({
    host: pi.target.host,
    ...boardOf(pi.bootloader),
    mac: pi.bootloader.mac,
    bootOrder: pi.change.order,
    changed: goesOn && changing.includes(pi),
  }));
  if (flags.json) {
    printJson({ machines: listed });
  } else {
    console.error("\nFor the list netboot.machines:");
    for (const { host, mac, serial } of listed)
      console.log(
        mac ? `- "${mac}" # ${host}, serial ${serial}` : `# ${host}, serial ${serial}, has no eth0 or end0`,
      );
  }
  return goesOn ? exitCodes.fine : exitCodes.problem;
};
