// Mocha's spec report, plus a line of totals for test/run to add up.
const { appendFileSync } = require("node:fs");
const { reporters } = require("mocha");

module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once("end", () => {
      const { passes, failures } = runner.stats;
      appendFileSync(options.reporterOption.totals, `${passes} ${failures}\n`);
    });
  }
};
