import type { NodeSpec, Spec } from "../config/schema";
import type { Feature } from "../model/feature";
import { distributionOf, softwareOf } from "../software";
import { backup } from "./backup";
import { dataDisk } from "./data-disk";
import { firewall } from "./firewall";
import { mirrorLogins } from "./mirror-logins";
import { patch } from "./patch";
import { preflight } from "./preflight";
import { preparation } from "./preparation";
import { proxy } from "./proxy";
import { roles } from "./roles";
import { rotation } from "./rotation";
import { secretsKey } from "./secrets-key";
import { vip } from "./vip";

/** The features of one node or, if no node is given, of the whole cluster. */
export const featuresOf = (spec: Spec, node?: NodeSpec): Feature[] => [
  ...(node ? softwareOf(spec, node) : distributionOf(spec)).features,
  roles,
  preflight,
  preparation,
  patch,
  proxy,
  mirrorLogins,
  rotation,
  secretsKey,
  firewall,
  vip,
  dataDisk,
  backup,
];
