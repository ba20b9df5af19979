import assert from "node:assert/strict";
import { shippedFiles } from "../../components/base/scripts";
import { compactCloudConfig, formatUserData } from "../../components/model/user-data";
import { renderBundle } from "../../components/render/bundle";
import { on, useHosts } from "../stories/support/hosts";
import { awkwardSnippet, cardsOf, withoutQuotes } from "../unit/support/cards";
import { entries, materials, specOf } from "../unit/support/world";

describe("cloud-init", () => {
  const [host] = useHosts(1);

  async function assertValid(type, text) {
    const check = `cat >/root/checked; cloud-init schema --schema-type ${type} --config-file /root/checked 2>&1`;
    const output = await on(host, check, text);
    assert.match(output, /^Valid schema/m);
    assert.doesNotMatch(output, /deprecat|skipping/i);
  }

  it("accepts the userData output of a server and of an agent", async () => {
    const spec = specOf({ nodes: entries("s1", "a2") });
    for (const node of spec.nodes) {
      const bundle = renderBundle(spec, node, materials);
      await assertValid("cloud-config", formatUserData(compactCloudConfig(bundle)));
    }
  });

  it("writes the scripts that the userData output has compressed", async () => {
    const spec = specOf({ nodes: entries("s1") });
    const bundle = renderBundle(spec, spec.nodes[0], materials);
    const write =
      "cat >/root/given; cloud-init single --file /root/given --name write_files --frequency always";
    await on(host, write, formatUserData(compactCloudConfig(bundle)));
    for (const path of ["lib.sh", "runner.sh"]) {
      const written = await on(host, `cat /var/lib/bramble/staged/${path}`);
      assert.equal(written, shippedFiles(bundle.scriptFolders)[path].trim());
    }
  });

  it("accepts a card with a snippet, and reads the same from it once the quotes are gone", async () => {
    const files = { "mine.yaml": awkwardSnippet.replace(/^users:[^]*/m, "") };
    const userData = cardsOf({ firstBoot: { snippets: ["mine.yaml"] } }, files).cards.s1["user-data"];
    await assertValid("cloud-config", userData);
    const read = (text) => on(host, "python3 -c 'import sys, yaml; print(yaml.safe_load(sys.stdin))'", text);
    assert.equal(await read(withoutQuotes(userData)), await read(userData));
  });

  it("accepts the network-config for DHCP and for a static address, and renders the latter", async () => {
    const nodes = entries("s1", "a2");
    nodes.a2.firstBoot = { address: "192.0.2.12/24", gateway: "192.0.2.1", dns: ["192.0.2.53"] };
    const { cards } = cardsOf({ nodes });
    for (const name of ["s1", "a2"]) await assertValid("network-config", cards[name]["network-config"]);
    const rendered = await on(
      host,
      `cloud-init devel net-convert -p /root/checked -k yaml -D debian -O networkd -d /root/net
       cat /root/net/etc/systemd/network/*`,
    );
    for (const line of ["Address=192.0.2.12/24", "Gateway=192.0.2.1", "DNS=192.0.2.53"]) {
      assert.ok(rendered.includes(line), rendered);
    }
  });
});
