// `reboot` and `patch`, for the cluster and for one node. A node answers each new value of one of them once.
import type { Applied } from "./report";

const settingNames = { reboot: ["REBOOT", "NODE_REBOOT"], patch: ["PATCH", "NODE_PATCH"] };

export type Request = keyof typeof settingNames;

type Settings = Applied["settings"];

/** Whether the settings of `now` ask for it anew. Taking a value out asks for nothing. */
export const isRequested = (request: Request, before: Settings, now: Settings): boolean =>
  settingNames[request].some((name) => now[name] && now[name] !== before[name]);
