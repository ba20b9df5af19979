// For unit tests: each VM is a folder, and a script that is run in it has its absolute paths moved there.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const rootOf = ({ name }) => path.join(process.env.LAB_MULTIPASS, name);

function write(vm, file, content, mode) {
  fs.mkdirSync(path.dirname(rootOf(vm) + file), { recursive: true });
  fs.writeFileSync(rootOf(vm) + file, content, { mode });
}

exports.key = () => "ssh-rsa AAAAmultipass ubuntu@localhost";

exports.create = (vm, userData, daemon) => {
  const { parse } = require("yaml");
  daemon.leases = (daemon.leases ?? 0) + 1;
  vm.address = `192.0.2.${100 + daemon.leases}`;
  fs.rmSync(rootOf(vm), { recursive: true, force: true });
  const { write_files: files = [], ssh_authorized_keys: keys } = parse(userData, { version: "1.1" });
  for (const { path: file, content, encoding } of files)
    write(vm, file, Buffer.from(content, encoding ? "base64" : "utf8"));
  write(vm, "/home/.ssh/authorized_keys", `${keys.join("\n")}\n`);
  write(vm, "/etc/ssh/ssh_host_ed25519_key.pub", `ssh-ed25519 AAAAhost${daemon.leases} root@${vm.name}\n`);
  const addresses = `echo "\${SSH_CONNECTION% *}/24" | cut -d' ' -f3; sed -n 's/^Address=//p' ${rootOf(vm)}/etc/systemd/network/*`;
  write(vm, "/bin/ip", `#!/bin/sh\n{ ${addresses}; } 2>/dev/null | sed 's/^/2: eth0 inet /'\n`, 0o755);
  write(vm, "/bin/sync", "#!/bin/sh\n", 0o755);
  // A boot that is still under way ends as soon as something waits for it.
  write(vm, "/bin/sleep", `#!/bin/sh\ntouch ${rootOf(vm)}/var/lib/cloud/instance/boot-finished\n`, 0o755);
  fs.mkdirSync(`${rootOf(vm)}/var/lib/cloud/instance`, { recursive: true });
};

exports.awaitCloudInit = (vm) => write(vm, "/var/lib/cloud/instance/boot-finished", "");

exports.exec = (vm, [program, ...args]) => {
  const root = rootOf(vm);
  const env = {
    PATH: `${root}/bin:/usr/bin:/bin`,
    HOME: `${root}/home`,
    SSH_CONNECTION: `192.0.2.1 1 ${vm.address} 22`,
  };
  const moved = args.map((arg) => arg.replace(/\/(etc|var)\//g, `${root}$&`));
  return spawnSync(program, moved, { env, stdio: ["ignore", "inherit", "inherit"] }).status;
};

exports.on = exports.off = () => {};
