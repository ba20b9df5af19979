import type { Feature } from "../../feature";

export const firewall: Feature = {};
