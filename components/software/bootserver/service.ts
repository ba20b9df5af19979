// dnsmasq, nginx and their two helpers: their units and configs, and what they need of the host.
import { script } from "../../base/scripts";
import type { Spec } from "../../config/schema";
import { when } from "../../model/actions";
import type { HostFile } from "../../model/bundle";
import type { Feature } from "../../model/feature";
import { uninstaller, unitFile } from "../../model/host-files";
import { check, checkHosts } from "./checks";
import { facts } from "./facts";
import { netbootOf } from "./netboot";

export const nowhere = "/nonexistent";

/** The host fills in the rest: its address, interface and network. */
const config = (name: string, values: Record<string, string | number>): HostFile => ({
  path: `/var/lib/bramble/boot/${name}.conf.in`,
  text: script(`bootserver/config/${name}.conf`).replace(/@(\w+)@/g, (all, key) => `${values[key] ?? all}`),
  restarts: true,
  title: `${name}'s config`,
});

const program = (name: string): HostFile => ({
  path: `/usr/local/sbin/bramble-${name}`,
  mode: "644",
  text: script(`bootserver/${name}.py`),
  restarts: true,
});

function files(spec: Spec): HostFile[] {
  const { anyPi, candidates, httpPort, image } = netbootOf(spec);
  const unit = (name: string) => ({ ...unitFile(name, script(`bootserver/units/${name}`)), restarts: true });
  return [
    config("dnsmasq", {
      IGNORED: anyPi ? "tag:!listed,tag:!pi" : "tag:!listed",
      // With no image for a PC, nothing depends on telling a Pi from one.
      LISTED_ARE_PIS: image.architectures.includes("amd64") ? "" : "tag-if=set:pi,tag:listed",
    }),
    config("nginx", {
      PORT: httpPort,
      // An HTTP request does not say whether it comes from a Pi.
      ADMISSION: anyPi ? "off" : "/admit",
      CANDIDATES: candidates
        .toSorted()
        .map((address) => `${address} candidate;`)
        .join("\n    "),
    }),
    ...["dnsmasq", "nginx", "requests", "admit"].map((name) => unit(`bramble-${name}.service`)),
    ...["watch-requests", "admit"].map(program),
    uninstaller(),
  ];
}

export const service: Feature = {
  check,
  files,
  settings: (spec) => ({
    // It has no cluster's data, but the steps that all hosts share look for some.
    DATA_DIR: nowhere,
    KUBELET_DIR: nowhere,
    BOOT_HTTP_PORT: netbootOf(spec).httpPort,
    BOOT_CANDIDATES: netbootOf(spec).candidates.toSorted().join(" "),
  }),
  titles: { BOOT_HTTP_PORT: "netboot.httpPort" },
  facts,
  checkHosts,
  sideEffects: (_situation, { report }) =>
    when(report.joinedAddress !== report.address, "restart", "the boot service restarts"),
};
