import type { Distribution } from "./distribution";
import { k3s } from "./k3s";
import type { Spec } from "./spec/schema";

const distributions: Record<Spec["distribution"], Distribution> = { k3s };

export const distributionOf = (spec: Spec): Distribution => distributions[spec.distribution];
