import type { Feature } from "../../feature";

export const proxy: Feature = {};
