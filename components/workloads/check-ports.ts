// Under servicelb, a LoadBalancer whose port is taken never gets an address, and the run would wait for it in vain.
import { type Finding, refusal, warning } from "../base/findings";
import { sortedEntries } from "../base/lists";
import type { Spec } from "../config/schema";
import { distributionOf } from "../software";
import { portsOfChart } from "./chart-ports";
import type { Manifests } from "./manifests";
import { isKind } from "./objects";
import { clashOf, explain, type Service, serviceOf, traefik } from "./services";

/** A Service that the config asks for. */
export interface Request extends Service {
  /** Where the config asks for it. */
  key?: string;
  /** Starts a sentence about it. */
  subject: string;
  /** Its ports are known, and the run would wait for its address. */
  certain: boolean;
}

/** Every Service of the manifests, and one for each chart. None if servicelb is not in use. */
export function requestsOf(spec: Spec, { objects, placeOf }: Manifests): Request[] {
  if (!distributionOf(spec).ingress(spec).serviceLb) return [];
  const charts = sortedEntries(spec.charts).map(([release, chart]): Request => {
    const { ports, certain } = portsOfChart(chart);
    const subject = `its LoadBalancer Service${certain ? "" : " probably"}`;
    return {
      name: `of charts.${release}`,
      release,
      ports,
      key: `charts.${release}`,
      subject,
      certain: certain && chart.wait,
    };
  });
  const services = objects
    .filter((object) => isKind(object, "Service"))
    .map((object): Request => {
      const { name, annotations = {} } = object.metadata;
      const awaited = annotations["pulumi.com/skipAwait"] !== "true" && !annotations["pulumi.com/waitFor"];
      const subject = `the Service ${name}`;
      return { ...serviceOf(object), release: undefined, key: placeOf(object), subject, certain: awaited };
    });
  return [...charts, ...services];
}

/** k3s lets a HelmChartConfig, in the cluster or in its manifests folder, move Traefik to other ports. */
const mayMoveTraefik = (spec: Spec, { objects }: Manifests): boolean =>
  objects.some(({ kind, metadata }) => kind === "HelmChartConfig" && metadata.name === "traefik") ||
  [...spec.files, ...spec.nodes.flatMap((node) => node.files)].some(({ path }) =>
    /manifests\/.*traefik/.test(path),
  );

/** servicelb takes such a port from the host's own program. */
function checkHostPorts(spec: Spec, { key, subject, ports }: Request): Finding[] {
  const used = [
    ...spec.nodes.map(({ ssh }) => [
      `${ssh.port ?? 22}/tcp`,
      "SSH, and so Bramble,",
      " If sshd listens elsewhere, say so with ssh.port.",
    ]),
    ["6443/tcp", "the API"],
    ["10250/tcp", "the kubelet"],
  ];
  const [port, user, hint = ""] = used.find(([port]) => ports.includes(port as string)) ?? [];
  if (!port) return [];
  return [
    warning({
      code: "service-takes-host-port",
      key,
      cause: `${subject} takes over ${port} of every node, where ${user} would no longer get through.`,
      remedy: `Give it another port.${hint}`,
    }),
  ];
}

/**
 * `live` lists the cluster's Services, and is empty before the cluster is founded. If they are not known, a clash is
 * only a warning, because the cluster may differ from what the config suggests.
 */
export function checkPorts(
  spec: Spec,
  manifests: Manifests,
  requests: Request[],
  live?: Service[],
): Finding[] {
  const ownTraefik = distributionOf(spec).ingress(spec).givesAddress ?? false;
  const now = ({ name }: Service) => live?.find((service) => service.name === name);
  const isServed = (request: Request) =>
    now(request)?.hasAddress && request.ports.every((port) => now(request)?.ports.includes(port));
  const isInstalled = ({ release }: Request) =>
    release && live?.some((service) => service.release === release);

  const others = (live ?? []).filter(
    ({ name, hasAddress }) => hasAddress && ![traefik, ...requests].some((each) => each.name === name),
  );
  const holders = [...(ownTraefik ? [now(traefik) ?? traefik] : []), ...others, ...requests.filter(isServed)];
  const doubtful = new Set([
    ...(mayMoveTraefik(spec, manifests) ? [traefik.name] : []),
    // This run may give a chart's Service other ports first.
    ...others.filter(({ release }) => release && release in spec.charts).map(({ name }) => name),
    ...requests.filter(({ release, certain }) => release && !certain).map(({ name }) => name),
  ]);

  const findings = requests.flatMap((request) => checkHostPorts(spec, request));
  for (const request of requests.filter((each) => !isServed(each) && !isInstalled(each))) {
    const clash = clashOf(request, holders);
    if (!clash) {
      holders.push(request);
      continue;
    }
    const certain = live && request.certain && !doubtful.has(clash.holder.name);
    const problem = explain(request.subject, clash, ownTraefik);
    findings.push(
      (certain ? refusal : warning)({ code: "service-port-taken", key: request.key, ...problem }),
    );
  }
  return findings;
}
