// A Raspberry Pi bootloader's config: lines of KEY=value, under filters in brackets that say when they hold.

export interface Board {
  /** As its device tree has it, such as "Raspberry Pi 4 Model B Rev 1.4". */
  model: string;
  /** The last eight digits. */
  serial: string;
}

export interface Setting {
  key: string;
  value: string;
  /** Its place among the lines. */
  index: number;
  /** The filters that may or may not hold at a boot, such as [gpio7=0]. Empty if the setting always holds. */
  conditions: string[];
}

/** Filters of one kind replace each other, and those of different kinds must all hold. */
function readFilter(filter: string, { model, serial }: Board): [kind: string, holds: boolean | string] {
  const number = /Raspberry Pi (\d+)/.exec(model)?.[1] ?? "";
  if (filter === "none") return ["none", false];
  if (/^(pi|cm)\d/.test(filter)) return ["model", [`pi${number}`, `pi${number[0]}`].includes(filter)];
  if (/^0x[\da-f]+$/.test(filter)) return ["serial", Number(filter) === Number(`0x${serial}`)];
  return [/^[a-z_-]*/.exec(filter)?.[0] ?? "", `[${filter}]`];
}

/** The settings that can hold on this board, in order. */
export function settingsIn(lines: string[], board: Board): Setting[] {
  const filters = new Map<string, boolean | string>();
  const settings: Setting[] = [];
  for (const [index, line] of lines.entries()) {
    const filter = /^\s*\[(.*?)\]/.exec(line)?.[1]?.toLowerCase();
    // The rest is for the firmware that comes after the bootloader.
    if (filter === "config.txt") break;
    if (filter === "all") filters.clear();
    else if (filter) filters.set(...readFilter(filter, board));

    const [, key, value = ""] = /^\s*(\w+)\s*=\s*([^#]*)/.exec(line) ?? [];
    const states = [...filters.values()];
    if (!key || states.includes(false)) continue;
    const conditions = states.filter((state) => typeof state === "string");
    settings.push({ key, value: value.trim(), index, conditions });
  }
  return settings;
}

/** Of several, the last counts. */
export const inForce = (settings: Setting[], wanted: string): Setting | undefined =>
  settings.findLast(({ key, conditions }) => key === wanted && conditions.length === 0);

/** A new line goes before every filter but [all], so that a condition further down still overrides it. */
export function withSetting(lines: string[], board: Board, key: string, value: string): string[] {
  const present = inForce(settingsIn(lines, board), key);
  if (present) return lines.with(present.index, `${key}=${value}`);
  const filtered = lines.findIndex((line) => /^\s*\[(?!all\])/i.test(line));
  const head = filtered < 0 ? lines : lines.slice(0, filtered);
  return lines.toSpliced(head.findLastIndex((line) => line.trim()) + 1, 0, `${key}=${value}`);
}
