import type { Feature } from "../feature";

export const registries: Feature = {};
