import { type Finding, warning } from "../../base/findings";
import type { NodeSpec, Spec } from "../../config/schema";
import type { Bundle, Owner } from "../../model/bundle";
import { isVm } from "../../model/machines";
import { cloudConfig, formatUserData, formatYaml, isAmbiguous } from "../../model/user-data";
import { withLogin } from "./login";
import { isMapping, merge } from "./merge";
import { checkNetwork, networkConfig } from "./network";
import { attempt, readSections } from "./sections";
import type { ReadFile } from "./user-files";

/** cloud-init's files for one node, by name. */
export type Card = Record<"user-data" | "meta-data" | "network-config", string>;

interface Sources {
  spec: Spec;
  owner: Owner;
  bundleOf(node: NodeSpec): Bundle;
}

/** The keys whose text would turn into something else without its quotes. */
function fragileKeys(value: unknown, key = ""): string[] {
  if (typeof value === "string") return isAmbiguous(value) ? [key] : [];
  const entries = Array.isArray(value) || isMapping(value) ? Object.entries(value) : [];
  return entries.flatMap(([name, item]) => fragileKeys(item, key ? `${key}.${name}` : name));
}

/** mDNS answers to the host name, so a host that is reached as NAME.local must be called NAME. */
const mdnsName = (node: NodeSpec) => /^([a-z0-9-]+)\.local\.?$/i.exec(node.host)?.[1];

function userData({ spec, bundleOf }: Sources, node: NodeSpec, read: ReadFile, findings: Finding[]): string {
  const sections = { firstBoot: spec.firstBoot, [`nodes.${node.name}.firstBoot`]: node.firstBoot };
  const own = readSections(sections, read);
  let { config } = own;
  findings.push(...own.findings);
  if (own.findings.length === 0) {
    attempt(findings, `nodes.${node.name}`, () => {
      const login = withLogin(config, node, { keys: own.keys, needsRoot: true });
      config = login.config;
      findings.push(...login.findings);
    });
  }

  const wanted = mdnsName(node);
  // Without `hostname`, cloud-init takes the first part of `fqdn`.
  const given = String(config.hostname ?? config.fqdn ?? wanted).replace(/\..*/, "");
  if (wanted && given.toLowerCase() !== wanted.toLowerCase()) {
    config = { ...config, hostname: wanted };
    findings.push(
      warning({
        code: "snippet-hostname",
        node: node.name,
        key: `nodes.${node.name}`,
        cause: `a snippet names the host ${given}, but it is named ${wanted}, so that ${node.host} finds it.`,
      }),
    );
  }

  for (const key of fragileKeys(config)) {
    findings.push(
      warning({
        code: "fragile-quotes",
        key: "firstBoot.snippets",
        cause: `Multipass may drop the quotes that keep ${key} text.`,
      }),
    );
  }
  // Bramble's command comes last, so that its steps find what the user's commands have set up.
  return formatUserData(merge(config, cloudConfig(bundleOf(node))));
}

const metaData = (owner: Owner, node: NodeSpec) => ({
  // cloud-init runs its first boot again when this changes, so no edit to the config may change it.
  "instance-id": `bramble-${owner.id.slice(0, 12)}-${node.name}`,
  "local-hostname": mdnsName(node) ?? node.name,
});

function checkLimits(spec: Spec): Finding[] {
  const moved = spec.nodes.filter((node) => (node.ssh.port ?? 22) !== 22);
  return [
    ...moved.map(({ name, ssh }) =>
      warning({
        code: "card-ssh-port",
        node: name,
        key: `nodes.${name}`,
        cause: `ssh.port is ${ssh.port}, but a card leaves sshd on 22 unless a snippet moves it.`,
      }),
    ),
    ...(spec.artifacts
      ? [
          warning({
            code: "card-without-artifacts",
            key: "artifacts",
            cause: "cards do not hold them, so hosts wait for `pulumi up`.",
          }),
        ]
      : []),
  ];
}

/** Every node's card, by node name. They are unfit for use if a finding is a refusal. */
export function renderCards(sources: Sources, read: ReadFile) {
  const { spec, owner } = sources;
  const findings = [...checkNetwork(spec), ...checkLimits(spec)];
  const cards: Record<string, Card> = {};
  for (const node of spec.nodes.filter((each) => !isVm(each))) {
    cards[node.name] = {
      "user-data": userData(sources, node, read, findings),
      "meta-data": formatYaml(metaData(owner, node)),
      "network-config": formatYaml(networkConfig(spec, node)),
    };
  }
  // A fault of the cluster's entries is found once for each node.
  return {
    cards,
    findings: [...new Map(findings.map((finding) => [JSON.stringify(finding), finding])).values()],
  };
}
