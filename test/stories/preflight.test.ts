import assert from "node:assert/strict";
import * as lab from "../lab/client";
import { existing, on, useHosts } from "./support/hosts";
import { agent, server, Stack } from "./support/stack";

describe("a preview of hosts that are each unfit in their own way", () => {
  const [one, two, three, four] = useHosts(4);
  let stack, output;

  before(async () => {
    // Lab hosts share the machine's clock, so this one is only told to read it wrong.
    const machineId = await on(
      one,
      `printf '#!/bin/sh\\nexec /usr/bin/date -d "-21 days" "$@"\\n' | install /dev/stdin /usr/local/bin/date
      systemd-run -q --socket-property=ListenStream=6443 --unit=squatter true
      ip route add 10.43.7.0/24 via 10.77.0.1
      ip link add lan0 type bridge; ip address add 10.42.0.1/24 dev lan0
      cat /etc/machine-id`,
    );
    await on(
      two,
      `echo ${machineId} >/run/cloned; mount --bind /run/cloned /etc/machine-id
      rm /etc/os-release; printf 'ID=fedora\\nPRETTY_NAME="Fedora Linux 43"\\n' >/etc/os-release
      : >/run/empty
      for file in /proc/cgroups /sys/fs/cgroup/cgroup.controllers; do [ ! -e $file ] || mount --bind /run/empty $file; done
      install -D /dev/null /var/lib/rancher/k3s/server/db/state.db`,
    );
    await on(three, "rm /usr/bin/openssl");
    await lab.off(four);
    stack = await Stack.create({
      nodes: {
        late: server(one, { timezone: "Europe/Pariss" }),
        clone: agent(two),
        twin: agent(three, { address: "192.0.2.9" }),
        alias: { host: three },
        dead: agent(four),
        locked: { host: one, ssh: { user: "nobody" } },
      },
    });
    output = await stack.refused();
  });
  after(() => stack.discard());

  const findings = {
    "a dead host": /dead \(.*\) does not answer over SSH/,
    "a refused login": /locked \(.*\) refused the login/,
    "a wrong clock": /clock of late \(.*\) is 21 days behind/,
    "a port in use": /late \(.*\) has ports in use that k3s needs: 6443\/tcp \(systemd\)/,
    "a LAN in the pod range": /late .* reaches 10.42.0.0\/24 through lan0, .* pod range 10.42.0.0\/16/,
    "a route in the service range":
      /late .* reaches 10.43.7.0\/24 through 10.77.0.1, .* service range 10.43.0.0\/16/,
    "an unknown time zone": /late \(.*\) knows no Europe\/Pariss/,
    "a shared machine id": /warning: clone \(.*\), late \(.*\) share one machine id/,
    "an untested system": /warning: clone \(.*\) runs Fedora Linux 43/,
    "a memory cgroup that it cannot turn on": /clone \(.*\) has its memory cgroup off, and no cmdline.txt/,
    "another cluster": /clone \(.*\) holds a cluster that Bramble did not make \(sqlite data\)/,
    "two entries for one machine": /alias, twin are one machine/,
    "an address that the host lacks": /twin \(.*\) does not hold 192.0.2.9/,
    "a missing program": /twin \(.*\) lacks openssl/,
  };
  for (const [what, pattern] of Object.entries(findings))
    it(`reports ${what}`, () => assert.match(output, pattern));

  it("reports them in one message, and changes no host", async () => {
    assert.equal(output.split("Diagnostics:")[1].match(/Bramble found \d+ problem/g).length, 1);
    for (const host of [one, two, three])
      assert.deepEqual(await existing(host, "/var/lib/bramble", "/run/k3s-bootstrap"), []);
  });

  it("works from the config alone with survey: false", async () => {
    stack.config.survey = false;
    assert.doesNotMatch(await stack.preview(), /does not answer|problems/);
  });
});
