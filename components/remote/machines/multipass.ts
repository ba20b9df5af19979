// The driver for Canonical's Multipass, through its command line.
import { execFile } from "node:child_process";
import { setTimeout as pause } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { Failure } from "../../base/findings";
import { progress } from "../../base/progress";
import { formatSize, mebibytes } from "../../config/sizes";
import type { Driver, Launch, Network, Power, Size } from "../../model/machines";

interface Result {
  /** Missing if the client was ended at the deadline. */
  status?: number;
  stdout: string;
  stderr: string;
}

/** For the commands that have no --timeout. Those that have one get this long on top of it. */
const answerSeconds = 120;

/** The client's exit status when its --timeout has run out. The daemon's own time-out is a plain failure. */
const timedOut = 5;

const call = (args: string[], seconds: number, input = ""): Promise<Result> =>
  new Promise((resolve, reject) => {
    const client = execFile(
      "multipass",
      args,
      { timeout: seconds * 1000, maxBuffer: Infinity },
      (error, stdout, stderr) => {
        if (error?.code === "ENOENT") {
          const remedy = "Install it from https://canonical.com/multipass, and put it on PATH.";
          reject(new Failure("This machine has no `multipass` command, which `machines` needs.", remedy));
        } else if (typeof error?.code === "string") {
          reject(
            new Failure(`Cannot run multipass: ${error.message}.`, "Mend it until `multipass list` works."),
          );
        } else {
          resolve({ status: error ? (error.code ?? undefined) : 0, stdout, stderr });
        }
      },
    );
    // A command that fails early does not read its input.
    client.stdin?.on("error", () => {}).end(input);
  });

const remedies: [said: RegExp, remedy: string][] = [
  [
    /cannot connect to the multipass socket/,
    "Start its daemon, and run the command again. On Linux: sudo snap start multipass\n" +
      "On macOS: sudo launchctl kickstart system/com.canonical.multipassd",
  ],
  [/socket access denied/, "Join the group that owns that socket, and log in again."],
  [/not authenticated/, "Run `multipass authenticate`, and then this command again."],
  [
    // The client logs in by itself for `exec`, so this can fail although the daemon has launched the VM.
    /No route to host|ssh connection failed/,
    "On macOS, allow your terminal under System Settings > Privacy & Security > Local Network. Turn off any VPN.\n" +
      "Then run the command again.",
  ],
  [
    /timed out/i,
    "Run the command again: it goes on with a VM that has come up meanwhile. On a slow machine or line, raise\n" +
      "machines.launchSeconds. A VPN, or the firewall of macOS, can keep a VM from getting an address.",
  ],
];

function failure(words: string, { status, stderr }: Result, otherwise: string): Failure {
  const said = stripVTControlCharacters(stderr).trim();
  const outcome = status === undefined ? "did not end in time." : `failed: ${said || `status ${status}.`}`;
  const [, remedy = otherwise] = remedies.find(([pattern]) => pattern.test(said)) ?? [];
  return new Failure(`\`multipass ${words}\` ${outcome}`, remedy);
}

const runAgain = "Mend what Multipass complains of, or restart its daemon. Then run the command again.";

/** `shown` is how many of the arguments an error repeats. */
async function succeed(args: string[], seconds = answerSeconds, shown = 3): Promise<string> {
  const result = await call(args, seconds);
  if (result.status !== 0) throw failure(args.slice(0, shown).join(" "), result, runAgain);
  return result.stdout;
}

/** Output that cannot be read must not pass for an empty list. */
async function entriesOf<Field extends string>(command: string, fields: Field[], ...flags: string[]) {
  const output = await succeed([command, "--format", "json", ...flags]);
  try {
    const { list } = JSON.parse(output) as { list: Record<"name" | Field, string>[] };
    if (
      list.every((entry) => ["name" as const, ...fields].every((field) => typeof entry[field] === "string"))
    )
      return list;
  } catch {
    // Reported below.
  }
  throw new Failure(
    `\`multipass ${command} --format json\` printed something that Bramble cannot read.`,
    "Bramble is written for Multipass 1.16. Compare that with `multipass version`.",
  );
}

const powers: Record<string, Power> = {
  Running: "running",
  Stopped: "stopped",
  Suspended: "stopped",
  // `start` waits for these two, and calls a delayed shutdown off.
  Starting: "stopped",
  Restarting: "stopped",
  "Delayed Shutdown": "stopped",
  Deleted: "deleted",
};

/** Without --no-ipv4, the daemon logs in to every running VM, and one that hangs holds up the answer. */
async function list(): Promise<Map<string, Power>> {
  const entries = await entriesOf("list", ["state"], "--no-ipv4");
  return new Map(entries.map(({ name, state }) => [name, powers[state] ?? "stuck"]));
}

function kindOf({
  name,
  type,
  description,
}: Record<"name" | "type" | "description", string>): Network["kind"] {
  if (/^mp\w*br\d+$/.test(name)) return "own";
  // A bridge's description lists the real interfaces among its ports.
  if (type === "bridge") return /bridge with /.test(description) ? "physical" : "bridge";
  // On Linux a launch would ask for consent to make a bridge, and fails without a terminal.
  return process.platform === "linux" ? "unbridged" : "physical";
}

const networks = async (): Promise<Network[]> =>
  (await entriesOf("networks", ["type", "description"])).map((each) => ({
    name: each.name,
    kind: kindOf(each),
  }));

async function start(name: string, seconds: number): Promise<void> {
  await succeed(["start", name, "--timeout", `${seconds}`], seconds + answerSeconds, 2);
}

async function launch({ name, image, size, userData, network }: Launch, seconds: number): Promise<void> {
  const args = [
    ...["launch", image, "--name", name, "--timeout", `${seconds}`, "--cpus", `${size.cpus}`],
    ...["--memory", formatSize(size.memory), "--disk", formatSize(size.disk)],
    ...(network ? ["--network", `name=${network.name},mode=manual,mac=${network.mac}`] : []),
    // The snap's client has a /tmp of its own, and cannot read every folder. It can always read its input.
    ...["--cloud-init", "-"],
  ];
  const deadline = Date.now() + seconds * 1000;
  let result = await call(args, seconds + answerSeconds, userData);
  // The daemon may still be at a launch whose client was killed, and does not list that VM yet.
  while (/is being prepared/.test(result.stderr) && Date.now() < deadline) {
    await pause(1000);
    result = await call(args, seconds + answerSeconds, userData);
  }
  if (result.status === 0) return;

  const mayLive =
    [timedOut, undefined].includes(result.status) || /timed out|already exists/i.test(result.stderr);
  if (!mayLive || !(await list()).has(name)) throw failure(`launch --name ${name}`, result, runAgain);
  progress(`the launch did not finish, but ${name} is there: waiting for it`);
  await start(name, seconds);
}

async function sizeOf(name: string): Promise<Size> {
  const get = (key: keyof Size) => succeed(["get", `local.${name}.${key}`]);
  const [cpus, memory, disk] = await Promise.all([get("cpus"), get("memory"), get("disk")]);
  return { cpus: Number(cpus), memory: mebibytes(memory), disk: mebibytes(disk) };
}

export const multipass: Driver = {
  title: "Multipass",
  user: "ubuntu",
  list,
  networks,
  launch,
  start,
  sizeOf,
  stop: async (name) => void (await succeed(["stop", name])),
  // Never `multipass purge`, which takes everybody's deleted VMs.
  purge: async (name) => void (await succeed(["delete", "--purge", name])),
  run: (name, argv, seconds) =>
    succeed(["exec", name, "--no-map-working-directory", "--", ...argv], seconds, 2),
  commands: {
    purge: (name) => `multipass delete --purge ${name}`,
    recover: (name) => `multipass recover ${name}`,
    powerOff: (name) => `multipass stop --force ${name}`,
    resize: (name, size) =>
      [
        `multipass stop ${name}`,
        ...Object.entries(size).map(
          ([key, value]) =>
            `multipass set local.${name}.${key}=${key === "cpus" ? value : formatSize(value)}`,
        ),
      ].join(" && "),
  },
};
