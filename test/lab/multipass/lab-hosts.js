// Each VM is one of the lab hosts that `hosts` in daemon.json lists. This runs inside `lab run`.
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const keyFile = "/var/lib/bramble-lab/home/.ssh/id_ed25519";
const run = (program, ...args) => execFileSync(program, args, { stdio: ["ignore", "ignore", "inherit"] });
const lab = (...args) => run(path.join(__dirname, "../lab"), ...args);

exports.key = () => fs.readFileSync(`${keyFile}.pub`, "utf8").trim();

exports.exec = ({ address }, argv) => {
  const options = [
    "BatchMode=yes",
    "StrictHostKeyChecking=no",
    "UserKnownHostsFile=/dev/null",
    "LogLevel=ERROR",
  ];
  const login = ["-F", "/dev/null", "-i", keyFile, ...options.flatMap((option) => ["-o", option])];
  const quoted = argv.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(" ");
  const { status } = spawnSync("ssh", [...login, `ubuntu@${address}`, quoted], { stdio: "inherit" });
  return status === 255 ? 2 : status;
};

/** What a boot of Ubuntu under Multipass has, and a lab host lacks. */
function equip(vm) {
  if (!vm.network) return;
  run(path.join(__dirname, "plug"), vm.host, vm.network.name, vm.network.mac);
  exports.exec(vm, ["sudo", "systemctl", "enable", "--now", "--quiet", "systemd-networkd"]);
}

exports.create = (vm, userData, daemon) => {
  // As with DHCP, an address that was given up is not the next to be leased.
  const isFree = (host) => !Object.values(daemon.vms).some((other) => other.host === host);
  vm.host = daemon.hosts.find(isFree);
  if (!vm.host) throw new Error("The stand-in has no lab host left.");
  daemon.hosts = [...daemon.hosts.filter((host) => host !== vm.host), vm.host];
  vm.address = `10.77.0.${10 + Number(vm.host.slice("pi-".length))}`;
  const file = path.join(process.env.LAB_MULTIPASS, `${vm.name}.user-data`);
  fs.writeFileSync(file, userData);
  lab("reimage", vm.host, file, "--profile", "default");
  equip(vm);
};

exports.awaitCloudInit = (vm) =>
  exports.exec(vm, [
    "timeout",
    "300",
    "sh",
    "-c",
    "until [ -e /var/lib/cloud/instance/boot-finished ]; do sleep 0.3; done",
  ]);

exports.on = (vm) => {
  lab("on", vm.host);
  equip(vm);
};

exports.off = (vm) => lab("off", vm.host);
