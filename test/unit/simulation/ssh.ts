// A visit's script, on simulated hosts. The product's own diagnosis reads what the OpenSSH client would have said.
import { asText, splitSetting } from "../../../components/model/settings";
import { visits } from "../../../components/remote/visits";
import { everySurveyFact, reported } from "../support/facts";
import { memoised } from "./memo";
import { ScriptFailed } from "./node";
import { scripts } from "./scripts";
import { homeAddress } from "./world";

const complaints = {
  off: (host) => `ssh: connect to host ${host} port 22: No route to host`,
  filtered: (host) => `ssh: connect to host ${host} port 22: Connection timed out`,
  refusing: (host) => `ssh: connect to host ${host} port 22: Connection refused`,
  unresolved: (host) => `ssh: Could not resolve hostname ${host}: Name or service not known`,
  rekeyed: () => "WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED!\nHost key verification failed.",
};

const tableOf = (name) => (name === "survey" ? everySurveyFact : visits[name].facts);
const emptyFacts = memoised((name) => reported(tableOf(name)));

/** As on the wire. A simulated script leaves out the facts that are empty or false. */
export function asFacts(name, values) {
  const facts = Object.create(emptyFacts(name));
  for (const fact in values) {
    const value = values[fact];
    if (!(fact in facts)) throw new Error(`The script ${name} does not report ${fact}.`);
    if (value !== undefined) facts[fact] = Array.isArray(value) ? value : [`${value}`];
  }
  return facts;
}

const declaredIn = memoised((input) =>
  Object.fromEntries(input.split("\n").filter(Boolean).map(splitSetting)),
);

async function failAfter(clock, process, seconds, error) {
  await clock.sleep(seconds, process);
  throw error;
}

/** Resolves to the script's facts, or to its error. */
async function outcomeOf(name, visit, settings) {
  try {
    return asFacts(name, await scripts[name](visit, settings));
  } catch (error) {
    return error;
  }
}

export const knockOver = (current) => async (target) => {
  const { clock, world } = current();
  const host = world.hostAt(target.host);
  const greets = host?.on && !["filtered", "refusing", "unresolved"].includes(host.ssh);
  await clock.sleep(greets ? 0.1 : 1.5);
  return Boolean(greets);
};

export function visitOver(current, { diagnoseSsh, diagnoseHang, diagnoseDrop, diagnoseFailure }) {
  return async (target, name, settings, { input, seconds = target.stepSeconds + 30 } = {}) => {
    const story = current();
    const { clock, world } = story;
    const { process } = clock;

    await clock.sleep(0.2);
    const midway = story.beforeVisit(name, target);
    const host = world.hostAt(target.foundAt ?? target.host);
    const hasOtherKey = target.foundAt && host?.on && homeAddress(host.name) !== target.host;
    const condition = hasOtherKey ? "rekeyed" : host?.on ? host.ssh : "off";
    if (complaints[condition])
      return failAfter(clock, process, 5, diagnoseSsh(target, complaints[condition](target.host)));
    if (condition === "hanging")
      return failAfter(clock, process, seconds, diagnoseHang(target, name, seconds, false));
    if (condition === "slow") await clock.sleep(20);

    const { bootId } = host;
    const all = Object.create(name === "survey" ? declaredIn(input) : null);
    Object.assign(all, { OWNER: target.owner, NODE_NAME: target.name }, asText(settings));
    world.settle();
    const outcome = host.on && outcomeOf(name, { world, host, input, began: process.began }, all);
    midway?.(host);
    const result = await outcome;
    // The script goes on by itself, whatever becomes of the process that started it.
    await clock.sleep(0, process);
    if (result instanceof Error && !(result instanceof ScriptFailed)) throw result;
    if (!host.on || host.bootId !== bootId)
      return failAfter(clock, process, 30, diagnoseDrop(target, name, ""));
    if (result instanceof Error) throw diagnoseFailure(target, 1, [result.message]);
    return result;
  };
}
