import { type Software, tcp } from "../../model/distribution";
import { generations } from "./generations";
import { image } from "./image";
import { machines } from "./machines";
import { netbootOf } from "./netboot";
import { nowhere, service } from "./service";

/** DHCP, TFTP, and PXE's second request. */
const udpPorts = [67, 69, 4011];

/** What lets a netboot stack's hosts boot: proxy DHCP and TFTP from dnsmasq, and HTTP from nginx. */
export const bootServer: Software = {
  name: "bootserver",
  features: [service, image, machines, generations],
  fixed: () => ({}),
  ports: (spec) => [
    ...udpPorts.map((port) => ({ protocol: "udp", port, from: "anywhere" }) as const),
    ...tcp("anywhere", netbootOf(spec).httpPort),
  ],
  unit: () => "bramble-dnsmasq",
  serviceName: () => "the boot service",
  folders: () => ({ data: nowhere, kubelet: nowhere }),
};
