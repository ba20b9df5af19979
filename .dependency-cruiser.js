// Keeps the layers of components/ apart. docs/architecture.md says what belongs in each.

/** A layer imports only the layers before it, types included. */
const layers = [
  "base",
  "config",
  "model",
  "software",
  "workloads",
  "features",
  "render",
  "plan",
  "remote",
  "operator",
  "pulumi",
  "cli",
];

const inLayers = (names) => `^components/(${names.join("|")})/`;
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    forbid("no-circle", {}, { circular: true }),
    ...layers
      .slice(0, -1)
      .map((layer, index) =>
        forbid(
          `${layer}-imports-a-later-layer`,
          { path: inLayers([layer]) },
          { path: inLayers(layers.slice(index + 1)) },
        ),
      ),
    forbid(
      "file-is-in-no-layer",
      {},
      { path: "^components/", pathNot: [inLayers(layers), "^components/index.ts$"] },
    ),
    forbid(
      "only-pulumi-imports-pulumi",
      { pathNot: inLayers(["pulumi"]) },
      { path: "node_modules/@pulumi/" },
    ),
    forbid(
      "software-imports-other-software",
      { path: "^components/software/([^/]+)/" },
      { path: "^components/software/", pathNot: "^components/software/($1|family)/" },
    ),
    forbid(
      "only-remote-and-cli-start-programs",
      // That one file reads manifests through the user's own kubectl and sops.
      { pathNot: [inLayers(["remote", "cli"]), "^components/workloads/tool\\.ts$"] },
      { path: "^(node:)?child_process$" },
    ),
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
