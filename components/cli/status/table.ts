// The rows and the problems, as text for a terminal.
import { bulleted, type Finding } from "../../base/findings";
import { aligned } from "../../base/columns";
import type { Row } from "./rows";

const cell = <T>(value: T | null | undefined, show: (value: T) => string = String): string =>
  value === undefined ? "-" : value === null ? "?" : show(value);

/** In the units of `df -h` and `free -h`. */
function size(bytes: number): string {
  const gibibytes = bytes / 2 ** 30;
  if (gibibytes < 1) return `${Math.floor(bytes / 2 ** 20)}M`;
  return `${gibibytes.toFixed(gibibytes < 9.95 ? 1 : 0)}G`;
}

export function age(seconds: number): string {
  if (seconds < 2 * 3600) return `${Math.floor(seconds / 60)}m ago`;
  return seconds < 2 * 86400 ? `${Math.floor(seconds / 3600)}h ago` : `${Math.floor(seconds / 86400)}d ago`;
}

const yesOrNo = (holds: boolean): string => (holds ? "yes" : "no");

type Columns = Record<string, (row: Row) => string>;

const fromApi: Columns = {
  NODE: (row) => row.name,
  ROLE: (row) => row.role,
  VERSION: (row) => cell(row.version),
  READY: (row) => cell(row.ready, yesOrNo) + (row.cordoned ? ", cordoned" : ""),
  ETCD: (row) => cell(row.etcd),
};

const fromHost: Columns = {
  DRIFT: (row) => cell(row.drift, (drift) => yesOrNo(drift.length > 0)),
  "FREE DISK": (row) => cell(row.disk, ({ freeBytes }) => size(freeBytes)),
  "FREE MEMORY": (row) =>
    cell(row.memory, (memory) => `${size(memory.availableBytes)} of ${size(memory.totalBytes)}`),
  "CERTS END": (row) => cell(row.certificatesExpire, (time) => time.slice(0, "YYYY-MM-DD".length)),
  SNAPSHOT: (row) =>
    cell(row.newestSnapshot, (newest) => (newest === "none" ? newest : age(newest.ageSeconds))),
};

/** A host that did not answer may be a Pi. */
const ofPi = <T>(row: Row, value: T) => (row.drift === null ? null : value);

const fromPi: Columns = {
  TEMP: (row) => cell(ofPi(row, row.celsius), (celsius) => `${Math.floor(celsius)} °C`),
  VOLTAGE: (row) =>
    cell(ofPi(row, row.underVoltage), (low) => ({ no: "ok", now: "low", "since-boot": "was low" })[low]),
};

export function formatTable(rows: Row[], netboot: boolean): string {
  const hasPi = rows.some((row) => row.celsius !== undefined);
  const columns = { ...fromApi, ...(!netboot && fromHost), ...(hasPi && fromPi) };
  const cells = rows.map((row) => Object.values(columns).map((show) => show(row)));
  return aligned([Object.keys(columns), ...cells], 2).join("\n");
}

const netbootNote = "Of netbooted nodes, this is only what the API knows.";

/** `more` are paragraphs that go before the problems. */
export const formatStatus = (
  rows: Row[],
  problems: Finding[],
  netboot: boolean,
  more: string[] = [],
): string =>
  [
    ...(rows.length > 0 ? [formatTable(rows, netboot)] : []),
    ...(netboot ? [netbootNote] : []),
    ...more,
    problems.length > 0 ? bulleted(problems) : "Bramble found no problem.",
  ].join("\n\n");
