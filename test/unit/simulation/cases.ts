// Visits to host n1, to which the simulated host and the real scripts must both give the answers here.
//
// `given` is the host: its `mark`, as owner and name; the settings of its `staged` and `active` bundles; its `data`;
// whether it is `running` and `decommissioned`; and whether each of the `others` in its etcd works.
// `then` is what must come of it: `fails`, or some `facts`; and what the host has `after`.

const mark = ["ours", "n1"];
const bundle = { ROLE: "server", VERSION: "v1", digest: "d1" };
const staged = { mark, staged: bundle };
const server = { ...staged, active: bundle, data: "etcd", running: true, others: [] };
const among = (...others) => ({ ...server, others });
const agentBundle = { ...bundle, ROLE: "agent" };
const agent = { mark, staged: agentBundle, active: agentBundle, data: "agent", running: true };
const foreign = { ...server, mark: ["theirs", "n1"] };
const swapped = { ...server, mark: ["ours", "n2"] };
const restoring = { ...bundle, LAST_RESTORE: "tuesday" };
const activate = (more) => [
  "activate",
  {
    DIGEST: "d1",
    CLUSTER_ID: "",
    GRANT: "",
    DRAINED: false,
    UNTIL_VOTER: false,
    PARTITION_UNKNOWN: false,
    PARTITION: "",
    ERRAND_REPLY: "",
    ...more,
  },
];
const removeN2 = ["remove-member", { LEAVING: "n2", MEMBER: "n2-0", ADDRESS: "192.0.2.12" }];
const clean = ["clean", { KEEP_DATABASE: false, RECORD_DESTROY: false }];
const survey = ["survey"];
const brief = ["brief-survey"];

/** By name: given, the visit with its settings, and then. */
export const cases = {
  "a blank host's identity": [
    {},
    ["identify"],
    { facts: { owner: "", data: "none", inUse: false, staged: false } },
  ],
  "a marked host's identity": [
    { mark },
    ["identify"],
    { facts: { name: "n1", inUse: false, staged: false } },
  ],
  "a staged host's identity": [
    staged,
    ["identify"],
    { facts: { owner: "ours", inUse: false, staged: true } },
  ],
  "another node's identity": [swapped, ["identify"], { facts: { name: "n2", data: "etcd", staged: true } }],
  "a foreign host's identity": [
    foreign,
    ["identify"],
    { facts: { owner: "theirs", inUse: true, staged: false } },
  ],

  "a blank host's survey": [
    {},
    survey,
    { facts: { data: "none", inUse: false, running: false, serving: false } },
  ],
  "a server's survey": [
    among(true, false),
    survey,
    { facts: { bundleDigest: "d1", serving: true, silentMembers: "192.0.2.13", restorePlanned: false } },
  ],
  "the survey without a quorum": [among(false, false), survey, { facts: { running: true, serving: false } }],
  "a new order to restore": [{ mark, staged: restoring }, survey, { facts: { restorePlanned: true } }],
  "an order to restore that is repeated": [
    { ...server, staged: restoring, active: restoring },
    survey,
    { facts: { restorePlanned: false } },
  ],
  "a blank host's brief survey": [{}, brief, { facts: { data: "none", applied: false, serving: false } }],
  "a server's brief survey": [
    among(true, false),
    brief,
    { facts: { serving: true, silentMembers: "192.0.2.13" } },
  ],
  "a server's status": [server, ["status"], { facts: { serving: true } }],
  "a foreign server's status": [foreign, ["status"], { facts: { serving: false } }],
  "a foreign server's cluster id": [foreign, ["read-cluster-id"], { fails: /not marked as node n1/ }],
  "a stopped API's check": [{ ...server, running: false }, ["check-api"], { fails: /API does not work/ }],

  "an activation before the look for a partition": [
    server,
    activate({ PARTITION_UNKNOWN: "true" }),
    { facts: { needs: "partition-check" } },
  ],
  "the activation of a foreign host": [foreign, activate(), { fails: /not marked as node n1/ }],
  "the activation of another bundle": [
    server,
    activate({ DIGEST: "d2" }),
    { fails: /not the one that this run staged/ },
  ],
  "a server's activation as an agent": [
    { ...server, staged: agentBundle },
    activate(),
    { facts: { needs: "demotion" } },
  ],
  "an agent's upgrade": [
    { ...agent, staged: { ...agentBundle, VERSION: "v2" } },
    activate(),
    { facts: { needs: "drain" } },
  ],
  "a permit to found on data": [server, activate({ GRANT: "found" }), { fails: /no permit to found/ }],
  "a permit to restore on data": [server, activate({ GRANT: "restore" }), { fails: /no permit to restore/ }],
  "a permit to reset a working etcd": [server, activate({ GRANT: "reset" }), { fails: /no permit to reset/ }],
  "a permit to reset a blank host": [staged, activate({ GRANT: "reset" }), { fails: /no permit to reset/ }],

  "stopping one of two": [among(true), ["before-reboot"], { facts: {} }],
  "stopping one of three": [among(true, true), ["before-reboot"], { facts: {} }],
  "stopping one of three, with one down": [
    among(true, false),
    ["before-reboot"],
    { fails: /cost etcd its quorum/ },
  ],
  "stopping one of four, with one down": [
    among(true, true, false),
    ["before-reboot"],
    { fails: /its quorum/ },
  ],
  "stopping one of five, with one down": [among(true, true, true, false), ["before-reboot"], { facts: {} }],
  "stopping one that has no quorum": [among(false, false), ["before-reboot"], { facts: {} }],
  "stopping the link between two": [
    among(true, true),
    ["before-reboot", { PARTITION: "cut" }],
    { fails: /quorum: cut/ },
  ],
  "evicting a dead member": [among(false, true), removeN2, { after: { members: 2 } }],
  "evicting a living member, with one down": [
    among(true, false),
    removeN2,
    { fails: /its quorum/, after: { members: 3 } },
  ],

  "dropping a running datastore": [
    server,
    ["drop-datastore"],
    { fails: /started again/, after: { data: "etcd" } },
  ],
  "dropping a stopped datastore": [
    { ...server, running: false },
    ["drop-datastore"],
    { after: { data: "none" } },
  ],
  "halting a member for a reset": [
    among(true, false),
    ["halt-member", { SPARE: false }],
    { after: { running: false, data: "etcd" } },
  ],
  "halting a member that etcd cannot spare": [
    among(true, false),
    ["halt-member", { SPARE: "true" }],
    { fails: /its quorum/, after: { running: true } },
  ],
  "halting another node": [
    swapped,
    ["halt-member", { SPARE: false }],
    { fails: /not marked as node n1/, after: { running: true } },
  ],
  "stopping a node": [server, ["stop-node"], { after: { running: false, data: "etcd" } }],
  "a last snapshot": [server, ["last-snapshot"], { facts: { file: "before-destroy" } }],
  "a stopped server's last snapshot": [
    { ...server, running: false },
    ["last-snapshot"],
    { fails: /Its etcd is stopped/ },
  ],
  "a last snapshot with no data in sight": [
    { ...server, data: "none", running: false },
    ["last-snapshot"],
    { fails: /not mounted/ },
  ],
  "a decommissioning": [
    server,
    ["decommission"],
    { after: { running: false, decommissioned: true, data: "etcd" } },
  ],
  "a foreign host's decommissioning": [
    foreign,
    ["decommission"],
    { fails: /not node n1 any more/, after: { running: true, decommissioned: false } },
  ],
  "another node's decommissioning": [
    swapped,
    ["decommission"],
    { fails: /not node n1 any more/, after: { running: true, decommissioned: false } },
  ],
  "a blank host's decommissioning": [{}, ["decommission"], { fails: /not node n1 any more/ }],
  "cleaning a host that was not decommissioned": [server, clean, { after: { marked: true, data: "etcd" } }],
  "cleaning a decommissioned host": [
    { ...server, decommissioned: true },
    clean,
    { after: { marked: false, data: "none" } },
  ],
  "cleaning a foreign host": [
    { ...foreign, decommissioned: true },
    clean,
    { after: { marked: true, data: "etcd" } },
  ],
};
