import { distributionOf } from "../distributions";
import type { Feature } from "../feature";
import type { Spec } from "../spec/schema";
import { dataDisk } from "./data-disk";
import { firewall } from "./firewall";
import { preflight } from "./preflight";
import { preparation } from "./preparation";
import { proxy } from "./proxy";
import { vip } from "./vip";
import { vipInK3s } from "./vip/k3s";

export const featuresOf = (spec: Spec): Feature[] => [
  ...distributionOf(spec).features,
  preflight,
  preparation,
  proxy,
  firewall,
  vip,
  vipInK3s,
  dataDisk,
];
