// What survey_boot_server in scripts/bootserver/lib/survey.sh says.
import { flag, list, listOf, readFacts, text, type Values } from "../../model/facts";
import type { HostReport } from "../../model/report";

/** The latest time that a machine asked to boot. */
export interface BootRequest {
  mac: string;
  /** "pi" with the model's number if it is known, "bios", "uefi" or "other". */
  kind: string;
  /** A Pi's serial number, or a PC's UUID. */
  serial?: string;
  secondsAgo: number;
}

function parseRequest(line: string): BootRequest {
  const [mac = "", kind = "", serial, seconds] = line.split(" ");
  return { mac, kind, serial: serial === "-" ? undefined : serial, secondsAgo: Number(seconds) };
}

function parseFetch(line: string): { address: string; seed: string; generation: string } {
  const [address = "", seed = "", generation = ""] = line.split(" ");
  return { address, seed, generation };
}

export const facts = {
  wirelessInterfaces: list,
  bootRootTaken: flag,
  /** As "port/protocol program". */
  bootPortsTaken: list,
  /** The one that is published, if any. */
  generation: text,
  previousGeneration: text,
  /** Those that machines last booted, which are not deleted. */
  generationsInUse: list,
  /** The latest of each address, the newest first. */
  seedFetches: listOf(parseFetch),
  /** Those that a machine could boot. */
  generations: list,
  /** Since the host's last boot. */
  bootRequests: listOf(parseRequest),
};

export const factsOf = (report: HostReport): Values<typeof facts> => readFacts(facts, report.facts);
