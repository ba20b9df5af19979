// The LoadBalancer ports that a chart will probably ask for. Preview cannot render it, so its name and values must tell.
import type { ChartSpec } from "../config/keys/workloads";
import { isMap } from "../config/shape";
import { valueAt, walk } from "./objects";
import { traefik } from "./services";
import { readValues } from "./values";

/** Ingress controllers whose chart, by default, has a LoadBalancer on ports 80 and 443. */
const controllers = /(^|\/)(ingress-nginx|nginx-ingress|traefik)(-v?\d[^/]*\.tgz)?$/;

/** Charts write `port: 80`, `ports: { http: 80 }`, and lists or maps of `{ port: 80 }`. */
function portsIn(service: Record<string, unknown>): string[] {
  const entries = [service, ...Object.values(service.ports ?? {})];
  return entries.flatMap((entry) => {
    const port = isMap(entry) ? entry.port : entry;
    const protocol = String(valueAt(entry, ["protocol"]) ?? "tcp").toLowerCase();
    return /^\d+$/.test(String(port)) ? [`${port}/${protocol}`] : [];
  });
}

/** `certain` is true for a well-known published chart whose Service none of the user's values changes. */
export function portsOfChart(chart: ChartSpec): { ports: string[]; certain: boolean } {
  const entries = walk(readValues("", chart).merged);
  const stated = entries.flatMap(([, value]) =>
    isMap(value) && value.type === "LoadBalancer" && !value.loadBalancerClass ? portsIn(value) : [],
  );
  if (stated.length > 0 || !controllers.test(chart.chart))
    return { ports: [...new Set(stated)], certain: false };

  const changed = entries.some(
    ([keys, value]) =>
      keys.includes("ports") ||
      (keys.includes("service") &&
        /^(type|enabled|create|loadBalancerClass|httpsPort|httpPort|enableHttps?|labels)$/.test(
          String(keys.at(-1)),
        ) &&
        value !== "LoadBalancer" &&
        value !== true),
  );
  const published = chart.repo !== undefined || chart.chart.includes("://");
  return { ports: changed ? [] : traefik.ports, certain: published };
}
