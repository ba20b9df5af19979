import { Failure, type Finding, refusal } from "../../base/findings";
import type { Spec } from "../../config/schema";
import { mayBeSecret } from "../../config/secrets";
import type { HostFile, LocalFiles } from "../../model/bundle";
import type { Feature } from "../../model/feature";
import { configFolder, formatConfig } from "./config";

const pemFiles = {
  ca_file: { name: "ca.crt", holds: "CERTIFICATE" },
  cert_file: { name: "client.crt", holds: "CERTIFICATE" },
  key_file: { name: "client.key", holds: "PRIVATE KEY" },
};
type Field = keyof typeof pemFiles;

const configsOf = (spec: Spec) => Object.entries(spec.registries?.configs ?? {});

/** containerd looks a login up by the host that it pulls from. Docker Hub has two, of which the second is its default. */
function hostsOf(registry: string): string[] {
  const host = /^https?:\/\/([^/]+)/.exec(registry)?.[1];
  if (!host) return [registry];
  const dockerHub = ["index.docker.io", "registry-1.docker.io"];
  return ["docker.io", ...dockerHub].includes(host) ? dockerHub : [host];
}

/** The files that `configs` names on the operator's disk, and where each goes on a node. */
const certificates = (spec: Spec) =>
  configsOf(spec).flatMap(([registry, { tls }]) =>
    (Object.keys(pemFiles) as Field[]).flatMap((field) => {
      const source = tls?.[field];
      if (!source) return [];
      // A folder named * would be a pattern to the next tool that reads its path.
      const folder = registry.replace(/[^\w.-]/g, (character) => `+${character.charCodeAt(0).toString(16)}`);
      const path = `${configFolder(spec)}/registries/${folder}/${pemFiles[field].name}`;
      return { registry, field, source, path, key: `registries.configs.${registry}.tls.${field}` };
    }),
  );

function secretsOf(spec: Spec): string[] {
  const endpoints = Object.values(spec.registries?.mirrors ?? {}).flatMap((mirror) => mirror?.endpoint ?? []);
  return [
    ...configsOf(spec).flatMap(([, { auth }]) => [auth?.password, auth?.auth, auth?.identity_token]),
    ...endpoints.map((url) => /\/\/[^/:]*:([^/]+)@/.exec(url)?.[1]),
  ].filter((secret) => secret !== undefined);
}

function check(spec: Spec): Finding[] {
  return configsOf(spec)
    .filter(([, { tls }]) => !tls?.cert_file !== !tls?.key_file)
    .map(([registry]) =>
      refusal({
        code: "incomplete-client-certificate",
        key: `registries.configs.${registry}.tls`,
        cause: "a client certificate needs both cert_file and key_file.",
        remedy: "Add the other, or use ca_file if this is the registry's own certificate.",
      }),
    );
}

function certificateFiles(spec: Spec, local: LocalFiles): HostFile[] {
  return certificates(spec).map(({ field, source, path, key }) => {
    const text = local.texts[source] ?? "";
    const { holds } = pemFiles[field];
    if (!text.includes(`${holds}-----`)) {
      throw new Failure(`${key}: ${source} has no "BEGIN ${holds}" line. Name a PEM file that has one.`);
    }
    // Some people keep the certificate and its key in one file.
    return { path, text, secret: text.includes("PRIVATE KEY"), restarts: true };
  });
}

function registriesFile(spec: Spec): HostFile {
  const configs = structuredClone(spec.registries?.configs ?? {});
  for (const { registry, field, path } of certificates(spec)) {
    configs[registry] = { ...configs[registry], tls: { ...configs[registry]?.tls, [field]: path } };
  }
  // An entry that names the host itself wins over one that names a URL.
  const byHost = Object.entries(configs).flatMap(([registry, config]) =>
    hostsOf(registry).map((host) => [host, structuredClone(configs[host] ?? config)]),
  );
  const mirrors = Object.entries(spec.registries?.mirrors ?? {}).map(([name, to]) => [name, to ?? {}]);
  return {
    path: `${configFolder(spec)}/registries.yaml`,
    text: formatConfig({ mirrors: Object.fromEntries(mirrors), configs: Object.fromEntries(byHost) }),
    secret: secretsOf(spec).length > 0 || mayBeSecret(spec, "registries"),
    restarts: true,
  };
}

export const registries: Feature = {
  check,
  localPaths: (spec) => Object.fromEntries(certificates(spec).map(({ key, source }) => [key, source])),
  files: (spec, _node, { local }) =>
    spec.registries ? [registriesFile(spec), ...certificateFiles(spec, local)] : [],
  // Masks are matched a line at a time, and a cloud registry's password is a JSON document.
  masks: (spec) =>
    secretsOf(spec).flatMap((secret) =>
      secret.includes("\n") ? secret.split("\n").filter((line) => line.length > 8) : secret,
    ),
};
