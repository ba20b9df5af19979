// Whom the boot server answers.
import { type Finding, refusal, warning } from "../../base/findings";
import { groupsSharing, listed } from "../../base/lists";
import type { Spec } from "../../config/schema";
import { type Action, when } from "../../model/actions";
import type { Feature } from "../../model/feature";
import type { Applied } from "../../model/report";
import type { BootRequest } from "./facts";
import { netbootOf } from "./netboot";

const machinesOf = (spec: Spec): string[] => netbootOf(spec).machines.toSorted();

const machinesIn = (settings: Applied["settings"]): string[] => settings.BOOT_MACHINES?.match(/\S+/g) ?? [];

export const isPi = ({ kind }: BootRequest): boolean => kind.startsWith("pi");

/** What dnsmasq does with the request, on a host with these settings. */
export const isAnswered = (request: BootRequest, settings: Applied["settings"]): boolean =>
  machinesIn(settings).includes(request.mac) || (settings.BOOT_ANY_PI === "true" && isPi(request));

function check(spec: Spec): Finding[] {
  const { machines, anyPi, candidates } = netbootOf(spec);
  const twice = groupsSharing(machines, (mac) => mac).map(([mac]) =>
    refusal({
      code: "duplicate-machine",
      key: "netboot.machines",
      cause: `${mac} is listed twice.`,
      remedy: "List each machine once.",
    }),
  );
  if (anyPi || machines.length >= candidates.length) return twice;
  return [
    ...twice,
    warning({
      code: "few-machines",
      key: "netboot.machines",
      cause: `the boot server answers only listed machines, and the list has ${machines.length} for ${candidates.length} candidates.`,
      remedy:
        "After `pulumi up`, power the machines on. `bramble status` then shows their MAC addresses, to add here.",
    }),
  ];
}

const mostNamed = 3;

const briefly = (macs: string[]): string =>
  macs.length > mostNamed ? `${macs.length} machines` : listed(macs);

function changes(spec: Spec, settings: Applied["settings"] = {}): Action[] {
  const [before, now] = [machinesIn(settings), machinesOf(spec)];
  const added = now.filter((mac) => !before.includes(mac));
  const dropped = before.filter((mac) => !now.includes(mac));
  return [
    ...when(added.length > 0, "change", `begins to answer ${briefly(added)}`),
    ...when(dropped.length > 0, "change", `no longer lists ${briefly(dropped)}`),
    ...when(netbootOf(spec).anyPi && settings.BOOT_ANY_PI !== "true", "change", "begins to answer any Pi"),
  ];
}

export const machines: Feature = {
  check,
  files: (spec) => [
    {
      // dnsmasq reads it again without a restart, when it is no longer root.
      path: "/srv/bramble/machines",
      mode: "644",
      text: machinesOf(spec)
        .map((mac) => `${mac},set:listed\n`)
        .join(""),
      title: "the list of machines",
    },
  ],
  settings: (spec) => ({ BOOT_MACHINES: machinesOf(spec).join(" "), BOOT_ANY_PI: netbootOf(spec).anyPi }),
  titles: { BOOT_ANY_PI: "netboot.anyPi" },
  actions: ({ spec }, { report, standing }) => changes(spec, standing === "ours" ? report.settings : {}),
};
