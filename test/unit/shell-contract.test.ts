// Holds the nodes' scripts to what is declared of them: in scripts/lib/contract.sh, and in components/remote/visits.ts.
import assert from "node:assert/strict";
import { library, script, scriptsIn, shippedFiles } from "../../components/base/scripts";
import { runsDistribution } from "../../components/config/roles";
import { commonSettings, visits } from "../../components/remote/visits";
import { nodeSettings } from "../../components/render/bundle";
import { bootServerSpec } from "../../components/render/netboot/boot-server";
import { distributions, softwareOf } from "../../components/software";
import { scriptFoldersOf } from "../../components/software/script-folders";
import { surveyTableOf } from "./support/facts";
import { useFolders } from "./support/files";
import { inLibrary } from "./support/shell";
import * as source from "./support/shell-source";
import { entries, specOf } from "./support/world";

const api = { vip: "192.0.2.100" };
const specs = {
  k3s: specOf({ nodes: entries("s1", "l2"), api }),
  rke2: specOf({ distribution: "rke2", version: "v1.34.3+rke2r1", nodes: entries("s1"), api }),
  kubeadm: specOf({ distribution: "kubeadm", version: "v1.34.3", nodes: entries("s1"), api }),
};

specs.netboot = bootServerSpec(specOf({ nodes: entries("b1"), netboot: { candidates: ["192.0.2.21"] } }));

/** One node for each software. */
const samples = [...Object.keys(distributions), "netboot"]
  .flatMap((name) =>
    specs[name].nodes.map((node) => ({ spec: specs[name], node, software: softwareOf(specs[name], node) })),
  )
  .map((sample) => ({ ...sample, folders: scriptFoldersOf(sample.software.name) }));

const contract = Object.fromEntries(
  script("lib/contract.sh")
    .split(/^## /m)
    .slice(1)
    .map((section) => [section.split("\n")[0], source.namesDefinedIn(section)]),
);

const ownLibrary = (folders) => library(folders).slice(library([]).length);
const lacking = (names, known) => [...names].filter((name) => !known.includes(name));

describe("the functions that a software supplies", () => {
  for (const { node, software, folders } of samples) {
    it(`are all there for ${software.name}`, () => {
      const wanted = [
        ...contract["Every software"],
        ...(runsDistribution(node) ? contract["Every distribution"] : []),
        ...(software.keys?.includes("nodes.*.dataDisk")
          ? contract["A distribution that takes dataDisk"]
          : []),
      ];
      assert.deepEqual(lacking(wanted, source.namesDefinedIn(ownLibrary(folders))), []);
    });

    it(`replace no other function, for ${software.name}`, () => {
      const names = source.namesDefinedIn(library(folders));
      const twice = names.filter((name, index) => names.indexOf(name) !== index);
      assert.deepEqual(lacking(twice, Object.values(contract).flat()), []);
    });
  }

  for (const member of ["k3s", "rke2"]) {
    it(`include all that scripts/family asks of ${member}`, () => {
      const asked = script("family/lib/00-member.sh").match(/(?<=^# {3})[a-z_]+/gm);
      assert.deepEqual(lacking(asked, source.namesDefinedIn(ownLibrary([member]))), []);
    });

    it(`have none of ${member}'s own that scripts/family calls unannounced`, () => {
      const announced = [
        ...script("family/lib/00-member.sh").match(/\w+/g),
        ...Object.values(contract).flat(),
      ];
      const family = ["lib", "steps", "bin"].flatMap((kind) => scriptsIn(`family/${kind}`, "")).join("\n");
      const called = source
        .namesDefinedIn(ownLibrary([member]))
        .filter((name) => source.wordsIn(family).has(name));
      assert.deepEqual(lacking(called, announced), []);
    });
  }

  it("are the only ones of a software that the shared scripts call", () => {
    const shared = [
      ...Object.values(shippedFiles([])),
      ...scriptsIn("remote", "").map(([, text]) => text),
      script("vip/launch.sh"),
    ];
    const own = samples.flatMap(({ folders }) => source.namesDefinedIn(ownLibrary(folders)));
    const isDefined = (name, text) => source.namesDefinedIn(library([]) + text).includes(name);
    const strays = shared.flatMap((text) =>
      own.filter((name) => name.includes("_") && source.wordsIn(text).has(name) && !isDefined(name, text)),
    );
    assert.deepEqual(strays, []);
  });

  it("are each explained", () => {
    assert.deepEqual(script("lib/contract.sh").match(/(?<!^#.*\n)^\w+(?=\(\))/gm), ["not_supplied"]);
  });
});

/** What the plan adds to a bundle's settings, what the runner and sshd give, and bash's own. */
const given = [
  ...[
    "STACK",
    "ORDERED_ADDRESS",
    "PEERS",
    "TRUSTED_NODES",
    "MEMBERS",
    "CA_DIGESTS",
    "LEADER_IP",
    "NODE_IP",
    "NODE_INTERFACE",
    "SECOND_IP",
  ],
  ...[
    "SSH_ADDRESS",
    "BRAMBLE_LIB",
    "RUN_MODE",
    "CAUSE_FILE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "HOSTNAME",
    "PWD",
    "FUNCNAME",
    "BASH_REMATCH",
  ],
];

/** Each software has the settings of its own features. The shared scripts read some of them only if they are there. */
const bundleSettings = samples.flatMap(({ spec, node }) => Object.keys(nodeSettings(spec, node)));

const variablesFromOutside = (text, folders) =>
  lacking(source.variablesReadIn(text), [
    ...given,
    ...bundleSettings,
    ...Object.keys(commonSettings),
    ...source.variablesSetIn(library(folders) + text),
    ...Object.values(shippedFiles(folders)).flatMap(source.variablesPassedIn),
    ...source.variablesSetIn(library(["k3s", "family"])),
  ]);

describe("a visit", () => {
  it("is declared for every script that runs as root", () => {
    const names = scriptsIn("remote", "").map(([path]) => path.slice(1, -".sh".length));
    assert.deepEqual(lacking(names, Object.keys(visits)), ["become", "relay-api"]);
  });

  const distributed = samples.filter(({ node }) => runsDistribution(node));
  for (const [name, { settings, facts }] of Object.entries(visits)) {
    const reached = ({ folders }) => source.reachedBy(script(`remote/${name}.sh`), folders);

    it(`reads the settings that it is sent, and no others: ${name}`, () => {
      const read = distributed.flatMap((sample) => [...source.variablesReadIn(reached(sample))]);
      assert.deepEqual(lacking(Object.keys(settings), read), []);
      // An uninstall keeps the tokens and erases the database unless it is told otherwise, which `receive` never does.
      const known = [...Object.keys(settings), "KEEP_TOKEN", "KEEP_DATABASE"];
      for (const sample of distributed)
        assert.deepEqual(lacking(variablesFromOutside(reached(sample), sample.folders), known), []);
    });

    it(`reports the facts that are declared, and no others: ${name}`, () => {
      for (const sample of name === "survey" ? samples : distributed) {
        const table = name === "survey" ? surveyTableOf(sample.spec, sample.node) : facts;
        const kinds = Object.fromEntries(Object.entries(table).map(([fact, { kind }]) => [fact, kind]));
        const reported = source.factsReportedIn(reached(sample));
        // Only k3s reads this one.
        if (!kinds.secondAddress) delete reported.secondAddress;
        assert.deepEqual(reported, kinds, sample.software.name);
      }
    });
  }
});

describe("a step", () => {
  for (const { software, folders } of samples) {
    const steps = Object.entries(shippedFiles(folders)).filter(([path]) => path.startsWith("steps/"));

    it(`reads only settings that a bundle has, for ${software.name}`, () => {
      for (const [path, text] of steps)
        assert.deepEqual(variablesFromOutside(source.reachedBy(text, folders), folders), [], path);
    });

    it(`runs at staging only if no user's step can have come before it, for ${software.name}`, () => {
      const staged = steps
        .filter(([, text]) => text.includes("\n# Also runs at staging.\n"))
        .map(([path]) => path);
      assert.deepEqual(
        staged.filter((path) => !/k3s-[012]/.test(path)),
        [],
      );
    });
  }
});

describe("the shell library", () => {
  const folderOf = useFolders();

  it("lets no bundle change a visit's own settings", () => {
    const folder = folderOf({ settings: "NODE_NAME=theirs\nVERSION=v1\n", owner: "OWNER=theirs\n" });
    const visit = `read_visit_settings <<<$'OWNER=ours\\nNODE_NAME=ours'; load_bundle .; echo $OWNER $NODE_NAME $VERSION`;
    assert.equal(inLibrary(folder, visit), "ours ours v1");
  });

  it("leaves a file as it was when what should fill it fails", () => {
    const write = "broken() { echo half; false; }; write_output ./key 600 broken || echo failed; cat key";
    assert.equal(inLibrary(folderOf({ key: "whole" }), write), "failed\nwhole");
  });

  it("is never piped into write_file, which could not tell that", () => {
    const texts = [
      ...samples.flatMap(({ folders }) => Object.values(shippedFiles(folders))),
      ...["remote", "netboot/steps", "netboot/bin"].flatMap((folder) =>
        scriptsIn(folder, "").map(([, text]) => text),
      ),
    ];
    assert.deepEqual(
      texts.flatMap((text) => text.match(/.*[^|]\|\s+write_file.*/g) ?? []),
      [],
    );
  });
});
