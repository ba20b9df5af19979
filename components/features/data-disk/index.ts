import type { Feature } from "../../feature";

export const dataDisk: Feature = {};
