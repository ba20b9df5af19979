// The commands, with the output, messages and exit codes of the real client.
const fs = require("node:fs");
const path = require("node:path");
const { parseArgs } = require("node:util");
const { rewrite } = require("./user-data.js");

const folder = process.env.LAB_MULTIPASS;
const file = path.join(folder, "daemon.json");
const daemon = JSON.parse(fs.readFileSync(file, "utf8"));
const hosts = require(daemon.hosts ? "./lab-hosts.js" : "./no-hosts.js");
const [command, ...args] = process.argv.slice(2);
fs.appendFileSync(path.join(folder, "calls.log"), `${JSON.stringify([command, ...args])}\n`);

function save() {
  fs.writeFileSync(`${file}.${process.pid}`, JSON.stringify(daemon));
  fs.renameSync(`${file}.${process.pid}`, file);
}

function end(status, message) {
  fs.writeSync(2, `${message}\n`);
  process.exit(status);
}

const fail = (message) => end(2, `${command} failed: ${message}`);
const print = (text) => fs.writeSync(1, `${text}\n`);

function parse(strings = [], booleans = []) {
  const options = Object.fromEntries([
    ...strings.map((name) => [name, { type: "string" }]),
    ...booleans.map((name) => [name, { type: "boolean" }]),
  ]);
  let parsed;
  try {
    parsed = parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    end(1, error.message);
  }
  if (daemon.down) fail("cannot connect to the multipass socket");
  return { ...parsed.values, names: parsed.positionals };
}

const existing = (name) =>
  daemon.vms[name] ?? fail(`The following errors occurred:\ninstance "${name}" does not exist`);

const isRunning = ({ state }) => ["Running", "Delayed Shutdown"].includes(state);

function bytesOf(text) {
  const [, amount, unit = ""] = /^\s*(\d+(?:\.\d+(?=[KMG]))?)(?:([KMG])(?:i?B)?|B)?\s*$/i.exec(text) ?? [];
  if (!amount) end(1, `${text} is not a valid memory size`);
  return Number(amount) * 1024 ** (unit ? "KMG".indexOf(unit.toUpperCase()) + 1 : 0);
}

function printList(format, list) {
  if (format !== "json") end(1, "The stand-in prints JSON only.");
  print(daemon.garbled ?? JSON.stringify({ list }, undefined, 4));
}

function powerOn(vm) {
  if (vm.getsNoAddress) {
    vm.state = "Unknown";
    save();
    end(5, `Timed out waiting for instance ${command}.`);
  }
  if (!isRunning(vm)) hosts.on(vm, daemon);
  vm.state = "Running";
  save();
}

function launch() {
  const given = parse(["name", "cpus", "memory", "disk", "timeout", "network", "cloud-init"]);
  const { name, cpus = "1", memory = "1G", disk = "5G" } = given;
  // As under the snap's confinement.
  if (given["cloud-init"] && given["cloud-init"] !== "-") {
    const reason = `bad file: ${given["cloud-init"]}\nPlease ensure that Multipass can read it.`;
    end(1, `Could not load cloud-init configuration: ${reason}`);
  }
  let userData;
  try {
    userData = rewrite(given["cloud-init"] ? fs.readFileSync(0, "utf8") : "", hosts.key());
  } catch (error) {
    end(1, `Could not load cloud-init configuration: ${error.message}`);
  }
  const network =
    given.network && Object.fromEntries(given.network.split(",").map((pair) => pair.split("=")));
  if (network?.mac && !/^([0-9a-f]{2}:){5}[0-9a-f]{2}$/i.test(network.mac))
    end(1, `error: Invalid MAC address: ${network.mac}`);
  if (!/^[a-z]([a-z0-9-]*[a-z0-9])?$/i.test(name))
    fail(`Invalid arguments supplied\nInvalid instance name supplied: ${name}`);
  // On Linux, anything but a bridge takes a consent that the client cannot get without a terminal.
  if (network && !daemon.networks.some(({ name, type }) => name === network.name && type === "bridge"))
    fail("Invalid arguments supplied\nInvalid network options supplied");
  if (daemon.vms[name]) fail(`instance "${name}" already exists`);

  const mishap = daemon.nextLaunches?.shift();
  save();
  if (mishap === "being-prepared") fail(`instance "${name}" is being prepared`);
  if (mishap === "slow-download") end(5, "Timed out waiting for instance launch.");
  const vm = {
    name,
    state: "Starting",
    cpus: Number(cpus),
    memory: bytesOf(memory),
    disk: bytesOf(disk),
    network,
  };
  daemon.vms[name] = vm;
  if (mishap === "no-address") powerOn(Object.assign(vm, { getsNoAddress: true }));
  hosts.create(vm, userData, daemon);
  if (mishap !== "slow-boot") hosts.awaitCloudInit(vm);
  vm.state = "Running";
  save();
  if (mishap === "slow-boot") end(5, "Timed out waiting for instance launch.");
  print(`Launched: ${name}`);
}

function start(name) {
  const vm = daemon.vms[name];
  if (!vm) fail(`instance(s) missing\nInstance '${name}' does not exist.`);
  if (vm.state === "Deleted") fail(`instance(s) missing\nInstance '${name}' is deleted.`);
  if (vm.state === "Unknown") {
    const reason = `Instance '${name}' is already running, but in an unknown state.\nTry to stop it first.`;
    fail(`The following errors occurred:\n${reason}`);
  }
  powerOn(vm);
}

/** Gives each named VM to `change`, once all are known to exist. */
function each(names, change) {
  names.map(existing).forEach(change);
  save();
}

function turnOff(vm, state) {
  hosts.off(vm);
  vm.state = state;
}

function purge(vm) {
  hosts.off(vm);
  delete daemon.vms[vm.name];
}

function setting(key) {
  const [, name, property] = /^local\.(.+)\.(cpus|memory|disk)$/.exec(key) ?? [];
  return [daemon.vms[name] ?? end(1, `Unrecognized settings key: '${key}'`), property];
}

const commands = {
  launch,
  start: () => parse(["timeout"]).names.forEach(start),
  stop: () => each(parse([], ["force"]).names, (vm) => turnOff(vm, "Stopped")),
  recover: () => each(parse().names, (vm) => vm.state === "Deleted" && (vm.state = "Stopped")),
  purge: () => each(Object.keys(daemon.vms), (vm) => vm.state === "Deleted" && purge(vm)),
  delete() {
    const given = parse([], ["purge"]);
    each(given.names, (vm) => (given.purge ? purge(vm) : turnOff(vm, "Deleted")));
  },
  list() {
    const given = parse(["format"], ["no-ipv4"]);
    const entry = (vm) => ({
      ipv4: isRunning(vm) && !given["no-ipv4"] ? [vm.address] : [],
      name: vm.name,
      release: "Ubuntu 24.04 LTS",
      state: vm.state,
    });
    printList(given.format, Object.values(daemon.vms).map(entry));
  },
  networks: () =>
    printList(
      parse(["format"]).format,
      daemon.networks.map(({ name, type, description = "Network bridge" }) => ({ description, name, type })),
    ),
  exec() {
    const [name, ...argv] = parse([], ["no-map-working-directory"]).names;
    const vm = existing(name);
    if (vm.state === "Unknown") fail("Cannot retrieve credentials in unknown state");
    // The real client too starts the VM unasked.
    if (!isRunning(vm)) start(name);
    if (daemon.noRoute) fail("ssh connection failed: 'Failed to connect: No route to host'");
    process.exitCode = hosts.exec(vm, argv);
  },
  get() {
    const [vm, property] = setting(parse().names[0]);
    const [unit, suffix] = vm[property] >= 2 ** 30 ? [2 ** 30, "GiB"] : [2 ** 20, "MiB"];
    print(property === "cpus" ? vm.cpus : `${(vm[property] / unit).toFixed(1)}${suffix}`);
  },
  set() {
    const [key, value] = parse().names[0].split("=");
    const [vm, property] = setting(key);
    if (vm.state !== "Stopped") fail("Instance must be stopped for modification");
    vm[property] = property === "cpus" ? Number(value) : bytesOf(value);
    save();
  },
};

(commands[command] ?? (() => end(1, `Error: Unknown command or alias: "${command}"`)))();
