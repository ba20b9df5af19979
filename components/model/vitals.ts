// The readings that scripts/remote/health.sh adds to a survey's.
import { flag, list, number, text } from "./facts";

export const vitalFacts = {
  /** In KiB. */
  memoryTotal: number,
  memoryAvailable: number,
  /** The node's own certificates, each in base64. */
  certificates: list,
  /** When its file was written, in seconds since 1970 by the host's clock. 0 if the host has no snapshot. */
  newestSnapshot: number,

  /** When the last good backup began, and when the next one after that is due. Each is 0 if there is none. */
  backupSucceeded: number,
  backupDue: number,
  backupRunning: flag,
  /** Why the last backup failed, if it did. */
  backupFailure: list,

  /** On any other machine, the rest are empty or false. */
  isPi: flag,
  /** The processor's, in thousandths of a degree Celsius. */
  temperature: text,
  /** From the kernel's rpi_volt sensor: 1 if the voltage was too low in the last two seconds, otherwise 0. */
  voltageAlarm: text,
  /** What `vcgencmd get_throttled` prints, such as throttled=0x50005. */
  throttled: text,
  underVoltageLogged: flag,
};
