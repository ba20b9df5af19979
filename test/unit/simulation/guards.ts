// Each guard, how a copy of the product or a simulated node does without it, and the promise that must then break.
// `focus` narrows the random stories to the kinds of event that matter, so that the search is short.

const three = { layout: "three", hosts: 3, built: true };

const newServer = [
  ["server", "n2"],
  ["unlist", "n1"],
];

export const guards = {
  "every server knows a new token before one uses it": {
    unguarded: ["expect_new_tokens"],
    focus: { ...three, opening: [["newToken"]], kinds: ["kill"], before: ["activate"] },
    breaks: /Survives a power cut/,
  },
  "the server that ran a stage of the Secrets key restarts": {
    edits: [["servers.find(({ changed }) => changed) ?? ", ""]],
    focus: { ...three, opening: [["newKey"]], kinds: ["kill"] },
    breaks: /No data is lost unasked/,
  },
  "a stack founds once": {
    edits: [
      ["    after,\n    keep: allInputs,", 'after, keep: ["environment"],'],
      ["refuseIfAny(checkStillThere(spec, plan.clusterId, founded.authority));", ""],
    ],
    focus: { layout: "one", hosts: 1, built: true, kinds: ["reimage", "configure"], when: "between" },
    breaks: /One cluster/,
  },
  "a founding looks for the cluster on former servers": {
    edits: [["if (roster) await refuseSecondCluster(parseRoster(roster));", ""]],
    focus: {
      layout: "one",
      hosts: 2,
      built: true,
      opening: [["refuse", "n4"], ["destroy"], ["mend"]],
      kinds: ["server", "unlist"],
      when: "between",
    },
    breaks: /One cluster: the stack founded one beside/,
  },
  "a restore fences the former servers": {
    edits: [
      ["const hosts = await Promise.all([...departed, ...replaced].map(identify));", "const hosts = [];"],
    ],
    focus: {
      layout: "one",
      hosts: 2,
      built: true,
      opening: newServer,
      kinds: ["snapshot", "stop"],
      when: "between",
    },
    breaks: /One cluster/,
  },
  "only silence counts as off": {
    edits: [["nothingAnswered(stderr) ? Off : Unreachable", "Off"]],
    focus: { ...three, kinds: ["destroy", "refuse"], when: "between" },
    breaks: /Destroy: it left/,
  },
  "a host that seems off is also tried from a node": {
    edits: [["if (!openPort && !unresolved) return host;", "return host;"]],
    focus: {
      layout: "one",
      hosts: 2,
      built: true,
      opening: newServer,
      kinds: ["snapshot", "filter"],
      when: "between",
    },
    breaks: /One cluster/,
  },
  "the plan lists each drain": {
    edits: [["actions.push(...drainActions(node, spec, actions));\n  const move =", "const move ="]],
    focus: { layout: "one", built: true, kinds: ["upgrade"] },
    breaks: /Preview tells the truth/,
  },
  "a reset needs this run's order": {
    edits: [["survivor?.report.restorePlanned &&", "survivor &&"]],
    focus: {
      layout: "two",
      hosts: 2,
      built: true,
      // A run with nothing to do would not get as far as the reset.
      opening: [
        ["survivor", "n1"],
        ["configure", 60],
      ],
      kinds: ["reimage"],
      when: "during",
      before: ["brief-survey"],
    },
    breaks: /Preview tells the truth/,
  },
  "a reset needs every listed member's answer": {
    edits: [["if (silent.length === 0) return [];", "return [];"]],
    focus: { ...three, opening: [["survivor", "n1"]], kinds: ["off"], when: "between" },
    breaks: /One cluster/,
  },
  "preview refuses what etcd cannot afford": {
    edits: [["    ...checkQuorum(situation),\n", ""]],
    focus: { ...three, kinds: ["off", "configure"], when: "between" },
    breaks: /Refuse early/,
  },
  "servers change singly": {
    edits: [["...controlPlaneWaves(situation),", "controlPlaneWaves(situation).flat(),"]],
    unguarded: ["require_spare"],
    focus: { ...three, kinds: ["configure"] },
    breaks: /Quorum is kept/,
  },
  "a server checks the others before it stops": {
    unguarded: ["require_spare"],
    focus: { ...three, opening: [["configure", 60]], kinds: ["off"], when: "during", before: ["activate"] },
    breaks: /Quorum is kept: the restart/,
  },
  "a server checks the others before it evicts one": {
    unguarded: ["can_do_without"],
    focus: { ...three, kinds: ["off", "unlist"], before: ["read-cluster"] },
    breaks: /Quorum is kept: the evict/,
  },
  "preview sees a partition": {
    edits: [
      [
        "Named[],\n): Finding[] {\n  const partitions = partitionsAmong(reachable);",
        "Named[],\n): Finding[] {\n  const partitions = [];",
      ],
    ],
    focus: { ...three, kinds: ["partition", "configure"], when: "between" },
    breaks: /Refuse early/,
  },
  "the operator sees a partition that opens later": {
    edits: [["canBeSpared(target.name, others, voters.length, partitions)", "true"]],
    focus: {
      ...three,
      opening: [["configure", 60]],
      kinds: ["partition"],
      when: "during",
      before: ["prepare"],
    },
    breaks: /Quorum is kept/,
  },
  "a host's bundle is compared with the declared one": {
    edits: [["node.report.bundleDigest === node.bundle.digest", "true"]],
    focus: { layout: "one", built: true, kinds: ["configure", "import"] },
    breaks: /As declared/,
  },
  "a mended host shows no diff": {
    edits: [["`${now} ${reason}` : last.LAST_REPAIR", "`${now} ${reason}` : undefined"]],
    focus: { layout: "one", kinds: ["configure"] },
    breaks: /Nothing changed, nothing touched/,
  },
  "enrol is never replaced": {
    edits: [
      ["await refuseReplacement(targets, adopt !== undefined);", ";"],
      ['(host.enrolled ?? "") > enrolled', "false"],
    ],
    focus: { layout: "one", built: true, kinds: ["replace"] },
    breaks: /No data is lost unasked/,
  },
  "a destroy stops for a host that it cannot vouch for": {
    edits: [["missing.filter((host) => stopsDestroy(host, declared))", "[]"]],
    focus: { ...three, kinds: ["destroy", "refuse"], when: "between" },
    breaks: /Destroy/,
  },
  "preview reckons with the reboot after a patch": {
    edits: [["willRestart(node, spec) || willPatch(node)", "willRestart(node, spec)"]],
    focus: { ...three, kinds: ["off", "patch"], when: "between" },
    breaks: /Refuse early/,
  },
  "a removed host that is back makes `retire` run again": {
    edits: [["returned: returns.last,", ""]],
    focus: { layout: "one", built: true, opening: [["off", "n4"], ["unlist", "n4"], ["up"]], kinds: ["on"] },
    breaks: /still has its node/,
  },
  "a destroy leaves a last snapshot": {
    edits: [["uninstall.deleteSnapshots ? [] : await takeLastSnapshots(members)", "[]"]],
    focus: { layout: "one", built: true, kinds: ["destroy"] },
    breaks: /left no snapshot/,
  },
};
