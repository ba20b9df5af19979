// Every script in scripts/remote: the settings that it is sent, and the facts that it reports.
// test/unit/shell-contract.test.ts holds each script to its entry.
import { clockFacts, storageFacts } from "../features/preflight/facts";
import { type FactTable, flag, list, number, oneOf, pairs, text } from "../model/facts";
import { dataKind, markFacts, releaseFacts, stateFacts, surveyFacts, viewFacts } from "../model/report";
import { bootFacts } from "../model/shelf";
import { vitalFacts } from "../model/vitals";

/** Every visit is sent these too. */
export const commonSettings = { OWNER: text, NODE_NAME: text, STEP_SECONDS: number };

const uninstall = { DELETE_VOLUMES: flag, DELETE_SNAPSHOTS: flag };

const nothing = { settings: {}, facts: {} };

export const visits = {
  // These four read the node's declared settings from their input, because the host may have no bundle.
  survey: { settings: {}, facts: surveyFacts },
  "brief-survey": { settings: {}, facts: stateFacts },
  health: { settings: {}, facts: { ...surveyFacts, ...storageFacts, ...clockFacts, ...vitalFacts } },
  "read-tokens": { settings: {}, facts: { server: text, agent: text } },

  introduce: { settings: {}, facts: { hostname: text, inUse: flag } },
  identify: {
    settings: {},
    facts: { ...markFacts, data: dataKind, inUse: flag, staged: flag, enrolled: text, removals: list },
  },
  status: { settings: {}, facts: { serving: flag } },
  "check-api": nothing,
  "read-cluster-id": { settings: {}, facts: { clusterId: text, dataProblem: text } },
  "probe-api": { settings: { ADDRESS: text }, facts: { unresolved: flag, openPort: text } },

  settle: { settings: { NOW: number, MAX_SKEW: number }, facts: {} },
  receive: {
    settings: { STACK: text, ADOPT: text, WIPE: flag, REPLACES: text, ENROLLED: text, ...uninstall },
    facts: { ...releaseFacts, held: list },
  },
  upload: { settings: { FILE: text }, facts: {} },
  prepare: { settings: {}, facts: { rebootWanted: flag } },

  activate: {
    settings: {
      DIGEST: text,
      CLUSTER_ID: text,
      GRANT: oneOf("", "found", "restore", "reset"),
      DRAINED: flag,
      UNTIL_VOTER: flag,
      /** The operator has not looked for a partition. A node that has to run its steps then needs a "partition-check" first. */
      PARTITION_UNKNOWN: flag,
      PARTITION: text,
      ERRAND_REPLY: text,
    },
    facts: {
      needs: oneOf("", "demotion", "drain", "errand", "partition-check", "patch", "reboot"),
      /** As "NAME member|server QUESTION_IN_BASE64". */
      errand: text,
    },
  },
  answer: {
    settings: { ERRAND: text, ERRAND_TEXT: text, ASKER: text, CLUSTER_ID: text },
    facts: { reply: text },
  },
  "rerun-steps": { settings: {}, facts: { damaged: flag } },

  "read-logs": {
    settings: { LOG_LINES: number },
    facts: { ours: flag, savedRecords: list, liveRecords: list, running: list, journal: list },
  },

  "boot-id": { settings: {}, facts: { bootId: text } },
  "before-reboot": { settings: { PARTITION: text }, facts: {} },
  reboot: nothing,
  "after-reboot": nothing,
  patch: { settings: { PHASE: oneOf("download", "install") }, facts: { reasonToReboot: text } },
  "after-patch": { settings: { REBOOTED: flag }, facts: {} },

  "read-boot": { settings: {}, facts: bootFacts },
  "read-next-seed": { settings: {}, facts: { url: text, seed: text, problem: text } },
  eeprom: {
    settings: { SHOWN: text },
    facts: {
      model: text,
      compatible: text,
      serial: text,
      mac: text,
      /** Where the config is that the next boot takes. */
      held: oneOf("unread", "running", "pending", "written"),
      config: list,
      state: text,
      unfinished: flag,
      /** When the running bootloader was built, and the one that a write installs, in seconds. 0 if it does not say. */
      built: number,
      imageBuilt: number,
      /** The manufacturing version that the board asks of a bootloader, and the one that the image has. */
      boardNeeds: number,
      imageSuits: number,
    },
  },

  "read-cluster": { settings: {}, facts: viewFacts },
  "read-kubeconfig": { settings: {}, facts: { kubeconfig: list } },
  "read-services": { settings: {}, facts: { services: text } },
  "read-api": { settings: { WHOLE: number }, facts: { answers: list } },
  "apply-crds": { settings: { NAMES: text, DRY_RUN: flag }, facts: { refusals: list } },
  "patch-objects": nothing,
  "run-kubectl": nothing,
  "await-webhook": { settings: { WAIT_SECONDS: number }, facts: { refusal: text } },
  "await-traefik": { settings: { WAIT_SECONDS: number }, facts: { missing: flag, job: list } },

  "take-snapshot": {
    settings: { NAME: text, FETCH: flag },
    facts: { file: text, sha256: text, content: list },
  },
  "last-snapshot": { settings: {}, facts: { file: text } },
  "upload-snapshot": { settings: { SIZE: number }, facts: {} },

  "take-backup": nothing,
  "list-backups": { settings: { REPOSITORY: oneOf("cluster", "node") }, facts: { backups: text } },
  /** `readable` is false on a host without restic, and `time` is empty if the repository has no such backup. */
  "read-backup": {
    settings: { INSTALL: flag, UNTIL: text },
    facts: { readable: flag, time: text, server: text, agent: text, about: pairs },
  },
  "fetch-backup": { settings: {}, facts: { content: list } },
  "read-secrets-key": {
    settings: { ASKED: text },
    facts: { finished: flag, changed: flag, oldKeys: text, stamp: text, keys: list },
  },
  "record-secrets-key": { settings: { ASKED: text, OLD_KEYS: text, DONE: flag }, facts: {} },
  "change-secrets-key": { settings: { STAGE: oneOf("prepare", "rotate", "reencrypt") }, facts: {} },
  "restart-node": { settings: { PARTITION: text }, facts: {} },

  "remove-member": { settings: { LEAVING: text, MEMBER: text, ADDRESS: text }, facts: {} },
  "forget-node": { settings: { LEAVING: text, RECORD: text }, facts: {} },
  "stop-node": nothing,
  "drop-datastore": { settings: { KEEP_NODE: flag }, facts: {} },
  "check-room": nothing,
  "halt-member": { settings: { SPARE: flag, PARTITION: text }, facts: {} },
  "read-database": { settings: {}, facts: { revision: number, members: text } },
  "copy-database": { settings: {}, facts: { file: text } },
  supersede: nothing,
  decommission: { settings: {}, facts: { unwritable: text } },
  clean: {
    settings: { ...uninstall, KEEP_TOKEN: flag, KEEP_DATABASE: flag, RECORD_DESTROY: flag },
    facts: {},
  },
} satisfies Record<string, { settings: FactTable; facts: FactTable }>;
