import { unescape } from "node:querystring";
import { type Finding, refusal, warning } from "../../base/findings";
import { script } from "../../base/scripts";
import { contains } from "../../config/ranges";
import type { NodeSpec, Spec } from "../../config/schema";
import { mayBeSecret } from "../../config/secrets";
import type { HostFile } from "../../model/bundle";
import type { Feature } from "../../model/feature";
import type { ReachableNode, Situation } from "../../model/situation";
import { distributionOf, softwareOf } from "../../software";
import { ownInterfaces } from "../interfaces";
import { peerSettings } from "../peers";

type Proxy = NonNullable<Spec["proxy"]>;

/** Leaves nothing that a URL or a systemd environment file would read as syntax. */
const encode = (text: string) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

function endpoint(proxy: Proxy, text: string) {
  const url = new URL(text);
  const username = proxy.username ?? unescape(url.username);
  const password = proxy.password ?? unescape(url.password);
  const login = username && `${encode(username)}:${encode(password)}@`;
  // Always with its port: curl's default for a proxy is 1080, and everyone else's is the scheme's.
  const port = url.port || (url.protocol === "https:" ? 443 : 80);
  return { username, password, url: `${url.protocol}//${login}${url.hostname}:${port}` };
}

const endpoints = (proxy: Proxy) =>
  [endpoint(proxy, proxy.url), endpoint(proxy, proxy.httpsUrl ?? proxy.url)] as const;

/**
 * The NO_PROXY list. It names no node, so that adding a node restarts nothing. scripts/lib/proxy.sh adds them on the
 * host.
 */
function exceptions(spec: Spec, proxy: Proxy): string[] {
  const { podCidrs, serviceCidrs, domain } = distributionOf(spec).network(spec);
  const cluster = [...podCidrs, ...serviceCidrs, ".svc", `.${domain}`, spec.api.vip ?? []].flat();
  return [...new Set(["localhost", "127.0.0.1", "::1", ...cluster, ...spec.api.names, ...proxy.noProxy])];
}

/** For a visit to a host that has no bundle yet. Programs differ in which case they read. */
export function proxyVariables(spec: Spec): Record<string, string> {
  if (!spec.proxy) return {};
  const [http, https] = endpoints(spec.proxy);
  const values = {
    http_proxy: http.url,
    https_proxy: https.url,
    no_proxy: exceptions(spec, spec.proxy).join(),
  };
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      [name, name.toUpperCase()].map((each) => [each, value]),
    ),
  );
}

function files(spec: Spec, node: NodeSpec): HostFile[] {
  if (!spec.proxy) return [];
  const unit = `/etc/systemd/system/${softwareOf(spec, node).unit(node)}.service`;
  const [http, https] = endpoints(spec.proxy);
  return [
    {
      path: `${unit}.env`,
      text: `HTTP_PROXY=${http.url}\nHTTPS_PROXY=${https.url}\nNO_PROXY=${exceptions(spec, spec.proxy)}\n`,
      secret: Boolean(http.username || https.username) || mayBeSecret(spec, "proxy"),
      restarts: true,
    },
    { path: `${unit}.d/bramble-proxy.conf`, mode: "644", text: script("units/proxy.conf") },
  ];
}

function masks({ proxy }: Spec): string[] {
  return (proxy ? endpoints(proxy) : []).flatMap(({ username, password }) =>
    password ? [Buffer.from(`${username}:${password}`).toString("base64"), encode(password), password] : [],
  );
}

function check({ proxy }: Spec): Finding[] {
  if (!proxy || endpoints(proxy).every(({ username, password }) => username || !password)) return [];
  return [
    refusal({
      code: "proxy-user-missing",
      key: "proxy",
      cause: "there is a password but no user name.",
      remedy: "Set proxy.username.",
    }),
  ];
}

/** A running service bypasses the proxy only for its own network, and for the nodes that existed when it started. */
function checkHosts({ spec: { proxy }, reachable }: Situation): Finding[] {
  if (!proxy) return [];
  const knows = (node: ReachableNode, address: string) => {
    const own = ownInterfaces(node).map(({ range }) => range);
    const listed = [...own, ...proxy.noProxy, ...(node.report.runtimeSettings.PEERS ?? "").split(" ")];
    return listed.some((entry) => entry === address || contains(entry, address));
  };
  const running = reachable.filter((node) => node.standing === "ours" && node.report.running);
  return reachable
    .filter(({ standing, report }) => standing !== "ours" && running.some((at) => !knows(at, report.address)))
    .map(({ name, report }) =>
      warning({
        code: "proxy-other-network",
        node: name,
        cause: `${name} (${report.address}) is on another network than nodes that already run. Until they next restart, they would ask the proxy for it.`,
        remedy: "Add its network to proxy.noProxy, which restarts them in turn.",
      }),
    );
}

const runtimeSettings = (situation: Situation, node: ReachableNode) =>
  situation.spec.proxy ? peerSettings(situation, node) : {};

export const proxy: Feature = { check, files, masks, checkHosts, runtimeSettings };
