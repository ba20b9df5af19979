// Facts as a script would report them, made from the product's own tables, so that no fixture can drift from those.
import assert from "node:assert/strict";
import { featuresOf } from "../../../components/features";
import { addFact } from "../../../components/model/facts";
import { surveyFacts } from "../../../components/model/report";

/** Every fact that a survey of that software reports. */
export const surveyTableOf = (spec, node) =>
  Object.assign({}, surveyFacts, ...featuresOf(spec, node).map(({ facts }) => facts));

/** For a fixture that serves under any distribution. */
export const everySurveyFact = {
  ...surveyTableOf({ distribution: "k3s" }),
  ...surveyTableOf({ distribution: "kubeadm" }),
  ...surveyTableOf({ distribution: "k3s" }, { role: "bootserver" }),
};

/** What a survey adds for a declared data disk that holds an empty ext4. */
export const emptyDisk = {
  diskDevices: "/dev/sda the-uuid",
  diskType: "ext4",
  diskSignatures: "ext4",
  diskCopies: 1,
  diskFreeMiB: 20_000,
};

const nothing = { text: [""], flag: ["false"], list: [] };

/** Each fact of the table, which is empty or false unless `values` has it. */
export function reported(table, values = {}) {
  const facts = {};
  for (const name in table) facts[name] = nothing[table[name].kind];
  for (const [name, value] of Object.entries(values)) {
    assert.ok(name in table, `No script reports ${name}.`);
    if (value !== undefined) facts[name] = Array.isArray(value) ? value : [`${value}`];
  }
  return facts;
}

/** The facts in a script's output. */
export function factsIn(output) {
  const facts = {};
  for (const line of output.match(/(?<=^::fact ).*/gm) ?? []) addFact(facts, line);
  return facts;
}
