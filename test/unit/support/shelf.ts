// The running nodes of a netboot stack, as a rollout finds them.
import { onceApplied } from "../../../components/model/applied";
import { renderBundle } from "../../../components/render/bundle";
import { serverCount, templateOf } from "../../../components/render/netboot/templates";
import { keyOf } from "./cards";
import { materials, specOf } from "./world";

export const candidates = ["192.0.2.11", "192.0.2.12", "192.0.2.13"];
export const mac = "dc:a6:32:01:02:03";
export const login = { ssh: { user: "pi" }, firstBoot: { authorizedKeys: [keyOf("laptop")] } };

export function wantedOf(config = {}) {
  const spec = specOf({ ...login, ...config, netboot: { candidates, ...config.netboot } });
  const tokens = { ...materials.tokens, ...(spec.token && { server: spec.token }) };
  const bundle = renderBundle(spec, templateOf(spec, "candidate"), { ...materials, tokens });
  return { spec, bundle, seeds: spec.netboot.generation ? undefined : ["new"] };
}

/** The servers s1 and so on, and the agents a1 to a3, all well and booted with that config. */
export function shelfOf(config = {}) {
  const { spec, bundle } = wantedOf(config);
  const { settings, digests } = onceApplied(bundle);
  const count = serverCount(spec.netboot);
  const election = {
    CANDIDATES: spec.netboot.candidates.join(" "),
    WANTED_SERVERS: `${count}`,
    ELECTION_PORT: "6442",
  };
  const servers = Array.from({ length: count }, (_, index) => `s${index + 1}`);
  const nodes = ["a1", "a2", "a3", ...servers].map((name) => ({
    name,
    role: servers.includes(name) ? "server" : "agent",
    bootId: `${name}-1`,
    ready: true,
    annotations: {},
    report: {
      bootId: `${name}-1`,
      seed: "old",
      macs: [mac],
      stepsDone: true,
      settings: { ...settings, ...election },
      digests,
    },
  }));
  return { cluster: "one", nodes, members: servers.map((name) => ({ name, voter: true, silent: false })) };
}
