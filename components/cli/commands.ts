// Every command, in the order of `bramble --help`.
/* eslint-disable @typescript-eslint/no-require-imports -- a command's code is loaded only when it runs */
import type { Command, Flag } from "./command";

const stackFlags: Record<string, Flag> = {
  stack: { value: "STACK", short: "s", help: "the stack, if not the selected one" },
  "config-file": { value: "FILE", help: "the stack's config, if not Pulumi.STACK.yaml" },
};
const json: Flag = { help: "print the result as JSON" };
const sudoPasswordFile: Flag = {
  value: "FILE",
  help: "a file with the password, for hosts whose sudo wants one",
};

export const commands: Record<string, Command> = {
  init: {
    operands: ["NAME", "[USER@]HOST..."],
    summary: "Make a stack for these hosts, with a commented stack file",
    details:
      "It logs in to each host as `ssh` would, and changes none of them. It overwrites nothing.\n" +
      "Without a terminal, set PULUMI_CONFIG_PASSPHRASE to a passphrase for the stack's secrets.",
    flags: {
      servers: { value: "COUNT", help: "how many of the first hosts become servers, if not one" },
      "sudo-password-file": sudoPasswordFile,
      json,
    },
    load: () => require("./init"),
  },

  check: {
    operands: ["FILE"],
    summary: "Check a stack file and its manifests, with no state, passphrase or host",
    details:
      "Secrets stay encrypted, so their values are not checked. Warnings alone leave the exit code at 0.",
    flags: { json },
    load: () => require("./check"),
  },

  logs: {
    operands: ["NODE"],
    summary: "Show the steps of a node's last runs, and the end of its services' logs",
    details:
      "It changes nothing. It exits with 0 if it could read the logs, also those of a run that failed.",
    flags: {
      lines: { value: "COUNT", short: "n", help: "how many lines of each service's log, if not 20" },
      json,
      ...stackFlags,
    },
    load: () => require("./logs"),
  },

  status: {
    operands: [],
    summary: "Show how each node is doing, and each problem with its remedy",
    details:
      "It asks the hosts that the last `pulumi up` recorded, and changes nothing. It exits with 1 if it finds a problem.\n" +
      "In the table, ? is what could not be found out, and - is what does not apply to the node.",
    flags: { json, ...stackFlags },
    load: () => require("./status"),
  },

  kubeconfig: {
    operands: [],
    summary: "Merge the cluster's kubeconfig into ~/.kube/config",
    flags: { name: { value: "NAME", help: "the context's name, if not the stack's" }, ...stackFlags },
    load: () => require("./kubeconfig"),
  },

  snapshot: {
    operands: ["FOLDER"],
    summary: "Take an etcd snapshot, and fetch it with the tokens that a restore needs",
    flags: { json, ...stackFlags },
    load: () => require("./snapshot"),
  },

  backup: {
    operands: [],
    summary: "Back up every node now, and list the backups",
    details:
      "It needs `backup` in the config of the last `pulumi up`. It exits with 1 if any part of it failed.",
    flags: { list: { help: "only list them" }, json, ...stackFlags },
    load: () => require("./backup"),
  },

  cards: {
    operands: ["FOLDER"],
    summary: "Write each node's cloud-init files, for its boot partition or for Multipass",
    flags: { json, ...stackFlags },
    load: () => require("./cards"),
  },

  eeprom: {
    operands: ["[USER@]HOST..."],
    summary: "Set each Pi 4 or 5 to boot from the network, and print its MAC address",
    details:
      "It shows the change, and asks before it writes. The card stays in the boot order, and no Pi is rebooted.\n" +
      "Writing also installs the bootloader of the Pi's rpi-eeprom package.",
    flags: {
      yes: { short: "y", help: "write without asking" },
      "network-first": { help: "try the network before the card and the other devices, and not after them" },
      "sudo-password-file": sudoPasswordFile,
      json,
    },
    load: () => require("./eeprom"),
  },
};
