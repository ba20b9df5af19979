import type { Feature } from "../../feature";

export const preparation: Feature = {};
