import type { Feature } from "../../feature";

export const preflight: Feature = {};
