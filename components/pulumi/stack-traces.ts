/**
 * For its own debugging, Pulumi's SDK takes several stack traces for each input of a new resource. In a run with nothing
 * to do, those would cost more than all of Bramble's own work.
 */
export function withoutStackTraces<T>(make: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return make();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}
