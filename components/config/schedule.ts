const named: Record<string, string | undefined> = {
  "@hourly": "0 * * * *",
  "@daily": "0 0 * * *",
  "@midnight": "0 0 * * *",
  "@weekly": "0 0 * * 0",
  "@monthly": "0 0 1 * *",
};

const days = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

/** The values that one cron field stands for. It may have numbers, ranges and steps. */
function expand(field: string, low: number, high: number): number[] | undefined {
  const lists = field.split(",").map((part) => {
    const [, all, first, last, step] = /^(?:([*?])|(\d+)(?:-(\d+))?)(?:\/([1-9]\d*))?$/.exec(part) ?? [];
    const from = all ? low : Number(first);
    const to = Number(last ?? (all || step ? high : first));
    if (!(low <= from && from <= to && to <= high)) return undefined;
    const size = Number(step ?? 1);
    return Array.from({ length: Math.floor((to - from) / size) + 1 }, (_, index) => from + index * size);
  });
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

/** A cron schedule as systemd's OnCalendar, if that can say it. */
export function calendarOf(cron: string): string | undefined {
  const fields = (named[cron] ?? cron).split(/ +/);
  const isAny = (index: number) => /^[*?]$/.test(fields[index] ?? "");
  const at = (index: number, low: number, high: number) => expand(fields[index] ?? "", low, high);
  const [minutes, hours, dates, months, weekdays] = [
    at(0, 0, 59),
    at(1, 0, 23),
    at(2, 1, 31),
    at(3, 1, 12),
    at(4, 0, 7),
  ];
  // Given both a date and a weekday, cron runs when either matches, but systemd only when both do.
  if (!minutes || !hours || !dates || !months || !weekdays || !(isAny(2) || isAny(4))) return undefined;
  const list = (index: number, values: number[]) => (isAny(index) ? "*" : values.join());
  const week = isAny(4) ? "" : `${weekdays.map((day) => days[day]).join()} `;
  return `${week}*-${list(3, months)}-${list(2, dates)} ${list(1, hours)}:${list(0, minutes)}:00`;
}
