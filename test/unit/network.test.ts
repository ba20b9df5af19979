import assert from "node:assert/strict";
import { parse } from "yaml";
import { textsOf } from "../../components/base/findings";
import { parseSpec } from "../../components/plan/parse";
import { nodeSettings, renderBundle } from "../../components/render/bundle";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";
import { blankHost, entries, healthy, joinedHost, materials, planOf, specOf } from "./support/world";

const nodes = entries("s1", "a2");
const url = "http://proxy.example:3128";
const vip = "192.0.2.10";

function bundleOf(config, name, texts = {}) {
  const spec = specOf({ nodes, ...config });
  const node = spec.nodes.find((each) => each.name === name);
  return renderBundle(spec, node, { ...materials, local: { ...materials.local, texts } });
}
const restarting = (config, name) => bundleOf(config, name).hostFiles.filter((file) => file.restarts);
const refusals = (config) =>
  textsOf(parseSpec({ version: "v1.34.3+k3s1", nodes, ...config }).findings, "refusal").join("\n");

describe("registries", () => {
  const pem = (kind) => `-----BEGIN ${kind}-----\nAAAA\n-----END ${kind}-----\n`;
  const tls = { ca_file: "ca.pem", cert_file: "me.pem", key_file: "me.key" };
  const texts = { "ca.pem": pem("CERTIFICATE"), "me.pem": pem("CERTIFICATE"), "me.key": pem("PRIVATE KEY") };
  const path = "root/etc/rancher/k3s/registries.yaml";

  it("points k3s at copies of the certificates, and keeps the login and the key secret", () => {
    const auth = { username: "no", password: '{\n "key": "a: b # c"\n}' };
    const registries = { mirrors: { "*": null }, configs: { "nas:5000": { auth, tls } } };
    const { plain, secret } = bundleOf({ registries }, "a2", texts);
    const written = parse(secret[path], { version: "1.1" });
    assert.deepEqual(written.mirrors, { "*": {} });
    assert.deepEqual(written.configs["nas:5000"].auth, auth);
    assert.equal(plain[`root${written.configs["nas:5000"].tls.ca_file}`], texts["ca.pem"]);
    assert.equal(secret[`root${written.configs["nas:5000"].tls.key_file}`], texts["me.key"]);
  });

  it("shows mirrors in the diff, unless one has a password", () => {
    const withEndpoint = (at) => bundleOf({ registries: { mirrors: { nas: { endpoint: [at] } } } }, "s1");
    assert.ok(path in withEndpoint("https://nas:5000").plain);
    assert.ok(path in withEndpoint("https://me:word@nas:5000").secret);
  });

  it("refuses a file that is no certificate, and a certificate with no key", () => {
    const registries = { configs: { nas: { tls: { ca_file: "me.key" } } } };
    assert.throws(() => bundleOf({ registries }, "s1", texts), /nas.tls.ca_file: me.key has no "BEGIN CERT/);
    assert.match(refusals({ registries: { configs: { nas: { tls: { cert_file: "a" } } } } }), /key_file/);
  });
});

describe("proxy", () => {
  const path = "root/etc/systemd/system/k3s-agent.service.env";

  it("exempts the ranges, the domain, the VIP and the user's own", () => {
    const config = { proxy: { url, noProxy: [".lan"] }, api: { vip }, network: { domain: "home" } };
    const list = /^NO_PROXY=(.*)/m.exec(bundleOf(config, "a2").plain[path])[1].split(",");
    for (const entry of ["10.42.0.0/16", "10.43.0.0/16", ".svc", ".home", vip, ".lan", "127.0.0.1"]) {
      assert.ok(list.includes(entry), entry);
    }
  });

  it("gives one secret file for a login in the URL or beside it", () => {
    const inUrl = bundleOf({ proxy: { url: "http://me:a%40b'$c@proxy.example:3128/" } }, "a2");
    const beside = bundleOf({ proxy: { url, username: "me", password: "a@b'$c" } }, "a2");
    assert.deepEqual(inUrl.secret, beside.secret);
    assert.match(inUrl.secret[path], /^HTTPS_PROXY=http:\/\/me:a%40b%27%24c@proxy.example:3128$/m);
    assert.ok(inUrl.secret.masks.includes("a@b'$c\n"));
  });

  it("refuses a broken URL without repeating it", () => {
    const text = refusals({ proxy: { url: "http://me:open/sesame@proxy.example:3128" } });
    assert.match(text, /proxy.url.*proxy.password/s);
    assert.doesNotMatch(text, /sesame/);
  });

  it("changes no restarting file when a node is added", () => {
    const config = { proxy: { url }, api: { vip } };
    const grown = { ...config, nodes: { ...nodes, a3: { host: "alias" } } };
    for (const name of ["s1", "a2"]) assert.deepEqual(restarting(grown, name), restarting(config, name));
  });

  it("warns of a new node on another network, unless noProxy covers it", () => {
    const warnings = (noProxy) => {
      const spec = specOf({ nodes, proxy: { url, noProxy } });
      const s1 = joinedHost(specOf({ nodes: entries("s1"), proxy: { url, noProxy } }), "s1");
      return planOf(spec, { s1, a2: blankHost("a2", { address: "198.51.100.7" }) }).warnings;
    };
    assert.match(warnings([]), /a2 \(198.51.100.7\) is on another network.*proxy.noProxy/s);
    assert.doesNotMatch(warnings(["198.51.100.0/24"]), /another network/);
  });
});

describe("firewall", () => {
  const peers = (plan) => /^PEERS=(.*)/m.exec(plan.runtimeSettings.s1)?.[1];
  const spec = specOf({ nodes });
  const alone = specOf({ nodes: entries("s1") });

  it("tells only a host with a firewall of the other nodes", () => {
    assert.equal(peers(planOf(spec, healthy(spec))), undefined);
    assert.equal(peers(planOf(spec, healthy(spec, { firewall: "ufw" }))), "192.0.2.11 192.0.2.12");
  });

  it("tells a host whose firewall comes with `packages` from the first run on", () => {
    const installing = specOf({ nodes, packages: ["firewalld"] });
    assert.equal(peers(planOf(installing, healthy(installing))), "192.0.2.11 192.0.2.12");
  });

  it("opens to anyone only what the cluster serves", () => {
    const open = (config) =>
      nodeSettings(
        specOf({ nodes, ...config }),
        spec.nodes.find(({ name }) => name === "s1"),
      ).FIREWALL_PUBLIC_PORTS;
    const serverConfig = { disable: "traefik,servicelb" };
    assert.equal(open({}), "6443/tcp 80/tcp 443/tcp");
    assert.equal(open({ serverConfig }), "6443/tcp 30780/tcp");
    assert.equal(open({ serverConfig, bootstrapHttp: false }), "6443/tcp");
  });

  describe("under firewalld, with no tunnel between the nodes", () => {
    const folderOf = useFolders();
    const routed = (config) => specOf({ nodes, serverConfig: { "flannel-backend": "host-gw" }, ...config });
    const trusted = (spec, facts) => {
      const { runtimeSettings } = planOf(spec, healthy(spec, { firewall: "firewalld", ...facts }));
      return /^TRUSTED_NODES=(.*)/m.exec(runtimeSettings.s1)?.[1];
    };

    it("trusts the other nodes, which a tunnel makes needless", () => {
      assert.equal(trusted(routed()), "192.0.2.12");
      assert.equal(trusted(routed(), { firewall: "ufw" }), undefined);
      for (const backend of ["vxlan", "wireguard-native"])
        assert.equal(trusted(routed({ serverConfig: { "flannel-backend": backend } })), undefined);
    });

    it("trusts the pod and service ranges, with a tunnel too", () => {
      for (const chosen of [routed(), spec]) {
        const script = `FIREWALL_PUBLIC_PORTS= FIREWALL_RANGES='${nodeSettings(chosen, chosen.nodes[0]).FIREWALL_RANGES}'
          firewalld_zone() { echo public; }; node_address() { echo 192.0.2.11; }
          firewalld_wanted | sed -n 's/^trusted source //p' | xargs`;
        assert.equal(inLibrary(folderOf({}), script), "10.42.0.0/16 10.43.0.0/16");
      }
    });

    it("stops trusting an address in the run that removes its node", () => {
      const runtimeSettings = [
        "PEERS=192.0.2.11 192.0.2.12 192.0.2.13",
        "TRUSTED_NODES=192.0.2.12 192.0.2.13",
      ];
      assert.equal(trusted(routed(), { runtimeSettings }), "192.0.2.12");
    });

    it("leaves an address in the zone that the user has given it, since it can have only one", () => {
      const script = `FIREWALL_PUBLIC_PORTS= FIREWALL_RANGES= TRUSTED_NODES='192.0.2.12 192.0.2.13 192.0.2.14'
        firewalld_zone() { echo public; }; node_address() { echo 192.0.2.11; }
        firewalld_list() { printf '%s\\n' 'home source 192.0.2.12' 'trusted source 192.0.2.13'; }
        firewalld_wanted`;
      assert.equal(inLibrary(folderOf({}), script), "trusted source 192.0.2.13\ntrusted source 192.0.2.14");
    });

    it("only warns under `firewall: refuse`, and not if a rule of the user's covers the address", () => {
      const strict = routed({ firewall: "refuse" });
      const planned = (...firewallHas) =>
        planOf(strict, healthy(strict, { firewall: "firewalld", firewallHas }));
      assert.equal(planned().refusals, "");
      assert.match(planned().warnings, /s1 .*sudo firewall-cmd --zone=trusted --add-source='192.0.2.12'/s);
      assert.doesNotMatch(planned("trusted source 192.0.2.0/24").warnings, /firewall/);
      assert.doesNotMatch(planned("home source 192.0.2.11", "home source 192.0.2.12").warnings, /firewall/);
    });
  });

  it("stays open for a node that is leaving, and has no diff once it has left", () => {
    const facts = { firewall: "ufw", runtimeSettings: ["PEERS=192.0.2.11 192.0.2.12"] };
    const leaving = joinedHost(spec, "s1", { firewall: "ufw" });
    assert.equal(peers(planOf(alone, { s1: leaving })), "192.0.2.11 192.0.2.12");
    assert.equal(peers(planOf(alone, healthy(alone, facts))), "192.0.2.11 192.0.2.12");
  });

  it("refuses with a command for each other node, until the host has the rules", () => {
    const strict = specOf({ nodes, firewall: "refuse" });
    const refused = (firewallHas) =>
      planOf(strict, {
        s1: blankHost("s1", { firewall: "ufw", firewallWants: "allow from @NODE@", firewallHas }),
        a2: blankHost("a2"),
      }).refusals;
    assert.deepEqual(refused([]).match(/sudo .*/g), ["sudo ufw allow from 192.0.2.12"]);
    assert.equal(refused(["allow from 192.0.2.12"]), "");
  });
});

describe("api.vip", () => {
  const refusedOn = (address, facts = {}) =>
    planOf(specOf({ nodes, api: { vip: address } }), { s1: blankHost("s1", facts), a2: blankHost("a2") })
      .refusals;

  it("derives the router id from the address, unless one is set", () => {
    const spec = (api) => specOf({ nodes, api });
    const id = (api) => nodeSettings(spec(api), spec(api).nodes[0]).VIP_ROUTER_ID;
    assert.deepEqual([id({ vip }), id({ vip: "192.0.3.0" }), id({ vip, routerId: 7 })], [10, 255, 7]);
  });

  it("restarts servers for their certificate, and no agent", () => {
    assert.ok(restarting({ api: { vip } }, "s1").some(({ text }) => text.includes(`"${vip}"`)));
    assert.deepEqual(restarting({ api: { vip } }, "a2"), restarting({}, "a2"));
  });

  it("refuses what the config alone shows", () => {
    assert.match(refusals({ api: { vip: "192.0.2.12" } }), /a2/);
    assert.match(refusals({ api: { vip: `${vip}/24` } }), /api.vip.*IPv4/);
    assert.match(refusals({ api: { vip }, serverConfig: { "bind-address": "192.0.2.11" } }), /bind-address/);
  });

  it("refuses an address that is off the network or taken", () => {
    assert.equal(refusedOn(vip), "");
    for (const address of ["198.51.100.1", "192.0.2.255", "192.0.2.0"]) {
      assert.match(refusedOn(address), /not a host's address on the network of s1.*192.0.2.11\/24/);
    }
    assert.match(refusedOn(vip, { vipAnsweredBy: "02:00:00:00:00:01" }), /another machine \(02:00:/);
    assert.match(refusedOn(vip, { vipHeld: true }), /s1 .* already has 192.0.2.10/);
    assert.match(refusedOn(vip, { sshAddress: vip }), /nodes.s1.host: .* leads to api.vip/);
  });

  it("warns of a server whose flannel has the address", () => {
    const spec = specOf({ nodes, api: { vip } });
    const warnings = (podNetworkAddress) =>
      planOf(spec, { ...healthy(spec), s1: joinedHost(spec, "s1", { podNetworkAddress }) }).warnings;
    assert.match(warnings(vip), /flannel on s1 .* has taken api.vip.*systemctl restart k3s/s);
    assert.doesNotMatch(warnings("192.0.2.11"), /flannel/);
  });

  it("does not take its own holder for another machine", () => {
    const spec = specOf({ nodes, api: { vip } });
    assert.equal(planOf(spec, healthy(spec, { vipAnsweredBy: "02:00:00:00:00:01" })).refusals, "");
  });
});
