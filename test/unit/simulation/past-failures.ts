// Stories in which the search has found a fault of the product, as it shrank them.

export const pastFailures = {
  "another node had taken a removed node's address during its drain, and it counted as uninstalled": {
    layout: "mixed",
    built: true,
    events: [
      ["unlist", "n4"],
      ["up", { before: "decommission", skip: 0, fault: ["swap", "n4", "n2"] }],
    ],
  },
  "a cluster was founded anew, and the run ended well with an agent still in the earlier one": {
    layout: "one",
    built: true,
    events: [["reimage", "n1"], ["rekey", "n1"], ["destroy"]],
  },
  "an older state did not know the cluster's server, and etcd was reset beside it": {
    layout: "one",
    built: true,
    events: [["server", "n3"], ["up"], ["unlist", "n1"], ["rekey", "n1"], ["up"], ["import"]],
  },
  "a server that had yet to join was restarted for an upgrade unannounced": {
    layout: "three",
    built: true,
    events: [
      ["server", "n5"],
      ["up", { before: "read-cluster", skip: 4, fault: ["stop", "n1"] }],
      ["upgrade"],
    ],
  },
  "a server that a failed run had left half joined was evicted unannounced": {
    layout: "three",
    built: true,
    events: [
      ["server", "n5"],
      ["up", { before: "activate", skip: 2, fault: ["stop", "n1"] }],
      ["unlist", "n5"],
    ],
  },
  "a server was restored and then rebooted, with no word of the outage": {
    layout: "two",
    built: false,
    events: [
      ["up", { before: "any", skip: 0, fault: ["partition", "n1", "n2"] }],
      ["snapshot"],
      ["stop", "n1"],
      ["reboot"],
      ["unlist", "n1"],
    ],
  },
  "with no API, the warning did not say that two unlisted servers leave etcd": {
    layout: "five",
    built: true,
    events: [["stop", "n1"], ["unlist", "n5"], ["stop", "n3"], ["refuse", "n4"], ["unlist", "n2"], ["up"]],
  },
  "the user was told to name another survivor, and there was none": {
    layout: "mixed",
    built: true,
    events: [["off", "n1"], ["off", "n2"], ["destroy"], ["survivor", "n1"]],
  },
  "after a destroy had stopped, a second cluster was founded beside unlisted servers": {
    layout: "mixed",
    built: true,
    events: [
      ["destroy", { before: "any", skip: 2, fault: ["crash"] }],
      ["unlist", "n2"],
      ["unlist", "n3"],
      ["reimage", "n1"],
    ],
  },
  "after a destroy had stopped, an agent founded anew and the only server was uninstalled": {
    layout: "one",
    built: true,
    events: [["unresolve", "n1"], ["server", "n4"], ["unlist", "n1"], ["destroy"]],
  },
  "a living server beyond a partition was evicted unannounced": {
    layout: "five",
    built: true,
    events: [["partition", "n1", "n5"], ["unlist", "n5"], ["up"]],
  },
  "a node that had yet to join was drained and rebooted unannounced": {
    layout: "three",
    built: false,
    events: [["up", { before: "activate", skip: 2, fault: ["partition", "n1", "n2"] }], ["reboot"]],
  },
  "a server that was still trying to join was restarted unannounced": {
    layout: "five",
    built: true,
    events: [
      ["reimage", "n1"],
      ["up", { before: "activate", skip: 2, fault: ["reimage", "n3"] }],
      ["configure", 60],
    ],
  },
  "the reboot after a reset of etcd was an unannounced outage": {
    layout: "one",
    built: true,
    events: [
      ["server", "n5"],
      ["up"],
      ["reboot"],
      ["up", { before: "read-cluster", skip: 0, fault: ["reimage", "n5"] }],
    ],
  },
  "a run got stuck when the only server to stay was one that etcd had evicted": {
    layout: "three",
    built: true,
    events: [
      ["unlist", "n1"],
      ["up", { before: "any", skip: 0, fault: ["off", "n1"] }],
      ["server", "n1"],
      ["agent", "n2"],
      ["unlist", "n3"],
    ],
  },
  "the reboot of a stopped server was an unannounced outage": {
    layout: "mixed",
    built: true,
    events: [
      ["unlist", "n3"],
      ["up", { before: "decommission", skip: 0, fault: ["stop", "n2"] }],
      ["up", { before: "activate", skip: 1, fault: ["stop", "n1"] }],
      ["reboot"],
    ],
  },
  "an unlisted server beyond a partition was taken for dead, and a restart lost the quorum": {
    layout: "mixed",
    built: true,
    events: [
      ["up", { before: "any", skip: 0, fault: ["partition", "n1", "n3"] }],
      ["upgrade"],
      ["unlist", "n3"],
      ["agent", "n1"],
      ["up"],
    ],
  },
  "a removed server that was listed again seemed to make a quorum, and no remedy helped": {
    layout: "mixed",
    built: true,
    events: [["unlist", "n2"], ["rekey", "n2"], ["up"], ["reimage", "n1"], ["server", "n2"]],
  },
  "a restart began while a server that was to become an agent was stopped": {
    layout: "three",
    built: true,
    events: [["agent", "n1"], ["stop", "n1"], ["upgrade"]],
  },
  "an agent that reached no server was restarted unannounced": {
    layout: "mixed",
    built: true,
    events: [
      ["partition", "n1", "n4"],
      ["unlist", "n3"],
      ["partition", "n4", "n2"],
      ["up"],
      ["unlist", "n1"],
      ["up"],
    ],
  },
  "preview let an eviction pass that a partition ruled out": {
    layout: "five",
    built: true,
    events: [
      ["reimage", "n1"],
      ["reimage", "n3"],
      ["up", { before: "any", skip: 0, fault: ["partition", "n4", "n2"] }],
      ["up"],
    ],
  },
  "after an older state was imported, hosts kept another leader than the planned one": {
    layout: "five",
    built: true,
    events: [["up", { before: "any", skip: 0, fault: ["filter", "n1"] }], ["reimage", "n2"], ["import"]],
  },
  "a working server was to leave etcd before one that had swapped its address": {
    layout: "five",
    built: true,
    events: [["swap", "n1", "n5"], ["unlist", "n5"], ["filter", "n5"], ["unlist", "n2"], ["up"]],
  },
  "a new key for Secrets never reached a server that an imported state had lost": {
    layout: "one",
    built: true,
    events: [["server", "n3"], ["up"], ["import"], ["newKey"]],
  },
};
