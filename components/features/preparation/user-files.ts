import { createHash } from "node:crypto";
import { posix } from "node:path";
import { type Finding, refusal } from "../../base/findings";
import { groupsSharing } from "../../base/lists";
import { sharedWith } from "../../config/choices";
import type { UserFile } from "../../config/keys/preparation";
import { kibibytes, limits } from "../../config/limits";
import type { NodeSpec, Spec } from "../../config/schema";
import { mayBeSecret } from "../../config/secrets";
import type { HostFile, LocalFiles } from "../../model/bundle";
import type { ReachableNode } from "../../model/situation";

/**
 * Step 31 copies the user's files from here. If they were ordinary host files, removing one would not put back the file
 * that it had replaced.
 */
const folder = "/var/lib/bramble/files";

type Entry = UserFile & {
  key: string;
  /** It is treated as secret only because something under the same key is. */
  inDoubt: boolean;
};

function entriesAt(spec: Spec, at: string, files: UserFile[]): Entry[] {
  // A secret under `files` can only be a `content`, so with just one there is no doubt.
  const alone = at === "files" && files.filter(({ content }) => content !== undefined).length === 1;
  return files.map((file, index) => {
    const key = `${at}.${index}`;
    const inferred = file.content !== undefined && mayBeSecret(spec, `${key}.content`);
    const known = file.secret || alone || spec.secretKeys.includes(`${key}.content`);
    return { ...file, key, secret: file.secret || inferred, inDoubt: inferred && !known };
  });
}

const shared = (spec: Spec) => entriesAt(spec, "files", spec.files);
const own = (spec: Spec, node: NodeSpec) => entriesAt(spec, `nodes.${node.name}.files`, node.files);
const lists = (spec: Spec) => [shared(spec), ...spec.nodes.map((node) => own(spec, node))];

function entriesOf(spec: Spec, node: NodeSpec): Entry[] {
  const inherited = entriesAt(spec, "files", sharedWith(spec, node).files);
  const byPath = new Map([...inherited, ...own(spec, node)].map((entry) => [entry.path, entry]));
  return [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

function checkEntry({ key, path, content = "", mode, inDoubt }: Entry): Finding[] {
  if (/^\/(proc|sys|dev|var\/lib\/bramble)(\/|$)/.test(path))
    return [
      refusal({
        code: "unfit-file-path",
        key: `${key}.path`,
        cause: `${path} is no place for a file of yours.`,
        remedy: "Choose another path.",
      }),
    ];
  if (/^\/etc\/rancher\/[^/]+\/config\.yaml\.d(\/|$)/.test(path)) {
    return [
      refusal({
        code: "file-changes-config",
        key: `${key}.path`,
        cause: `${path} would change the node's config unchecked.`,
        remedy: "Put its keys in serverConfig, agentConfig or the node's `config`.",
      }),
    ];
  }
  if (inDoubt && !mode) {
    return [
      refusal({
        code: "file-mode-needed",
        key: `${key}.mode`,
        cause: `something under \`${key.split(".")[0]}\` is a secret, and Pulumi does not say whether this file is.`,
        remedy: 'Set mode: "0644" if anyone on the host may read it, or else "0600".',
      }),
    ];
  }
  if (Buffer.byteLength(content) > limits.fileBytes || content.includes("\0")) {
    return [
      refusal({
        code: "unfit-file-content",
        key: `${key}.content`,
        cause: `it must be text of at most ${kibibytes(limits.fileBytes)}.`,
        remedy: "Fetch anything else in a step of your own.",
      }),
    ];
  }
  return [];
}

export const checkUserFiles = (spec: Spec): Finding[] =>
  lists(spec).flatMap((entries) => [
    ...entries.flatMap(checkEntry),
    ...groupsSharing(entries, ({ path }) => path).map(([first, second]) =>
      refusal({
        code: "duplicate-file",
        key: `${second.key}.path`,
        cause: `${first.key} is ${first.path} too.`,
        remedy: "Keep one of them.",
      }),
    ),
  ]);

export const checkOwnedPaths = (spec: Spec, node: ReachableNode): Finding[] =>
  entriesOf(spec, node)
    .filter(({ path }) => node.bundle.hostFiles.some((file) => file.path === path))
    .map(({ key, path }) =>
      refusal({
        code: "file-is-brambles",
        node: node.name,
        key: `${key}.path`,
        cause: `Bramble itself writes ${path} on ${node.name}.`,
        remedy: "Use the setting that it comes from.",
      }),
    );

export const sourcePaths = (spec: Spec): Record<string, string> =>
  Object.fromEntries(
    lists(spec)
      .flat()
      .flatMap(({ key, source }) => (source ? [[`${key}.source`, source]] : [])),
  );

const textOf = ({ content, source = "" }: Entry, local: LocalFiles) =>
  content ?? (local.texts[source] as string);

/** The values in a line of an environment file, of YAML or JSON, or of a URL. A step may print one without its line. */
const valuePatterns = [/[=:]\s*["']?(.*?)["']?,?$/g, /"([^"]*)"/g, /'([^']*)'/g, /\/\/[^/:@]*:([^/@]*)@/g];

/** Longest first, so that no mask breaks up a longer one. Short texts give little away, and would garble the output. */
export function secretTexts(spec: Spec, node: NodeSpec, local: LocalFiles): string[] {
  const lines = entriesOf(spec, node)
    .flatMap((entry) => (entry.secret ? textOf(entry, local).split("\n") : []))
    .map((text) => text.trim());
  const values = lines.flatMap((line) =>
    valuePatterns.flatMap((pattern) => [...line.matchAll(pattern)].map(([, value = ""]) => value)),
  );
  return [...new Set([...lines, ...values])]
    .filter((text) => text.length >= 8)
    .sort((a, b) => b.length - a.length);
}

export function userFiles(spec: Spec, node: NodeSpec, local: LocalFiles): HostFile[] {
  const entries = entriesOf(spec, node);
  if (entries.length === 0) return [];
  const nameOf = (path: string) =>
    `${posix
      .basename(path)
      .replace(/[^\w.-]/g, "_")
      .slice(0, 64)}-${createHash("sha256").update(path).digest("hex").slice(0, 12)}`;
  const listing = ({ path, mode, secret }: Entry) =>
    `${mode?.replace(/^0/, "") ?? (secret ? "600" : "644")} ${nameOf(path)} ${path}\n`;
  return [
    { path: `${folder}/list`, text: entries.map(listing).join(""), title: "the list of your files" },
    ...entries.map((entry) => ({
      path: `${folder}/${nameOf(entry.path)}`,
      text: textOf(entry, local),
      secret: entry.secret,
      title: entry.path,
    })),
  ];
}
