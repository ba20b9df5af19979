import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";

const root = path.join(__dirname, "../..");
const read = (file) => fs.readFileSync(path.join(root, file), "utf8");

const docs = fs.readdirSync(path.join(root, "docs")).filter((name) => name.endsWith(".md"));
const pages = ["README.md", ...docs.map((name) => `docs/${name}`)];

const proseOf = (page) => read(page).replace(/^ *```[^]*?^ *```/gm, "");
const headingsOf = (page) => [...proseOf(page).matchAll(/^#+ (.*)/gm)].map((match) => match[1]);
const linksOf = (page) => [...proseOf(page).matchAll(/\]\((?!https?:)([^)]+)\)/g)].map((match) => match[1]);

/** As GitHub makes it. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

function leadsSomewhere(page, link) {
  const [file, anchor] = link.split("#");
  const target = file ? path.join(path.dirname(page), file) : page;
  if (!fs.existsSync(path.join(root, target))) return false;
  return !anchor || headingsOf(target).map(anchorOf).includes(anchor);
}

describe("the manual", () => {
  it("links only to files and headings that exist", () => {
    const links = pages.flatMap((page) => linksOf(page).map((link) => [page, link]));
    assert.ok(links.length > 100);
    const broken = links.filter(([page, link]) => !leadsSomewhere(page, link));
    assert.deepEqual(broken, []);
  });

  it("has each page in the README's table", () => {
    const rows = read("README.md").match(/^\|.*/gm)?.join("\n") ?? "";
    const unlisted = docs.filter((name) => !rows.includes(`(docs/${name})`));
    assert.deepEqual(unlisted, []);
  });

  it("has each page and heading that a message, a comment or an example names", () => {
    const mentions = ["bin", "components", "examples", "scripts"]
      .flatMap((folder) => fs.readdirSync(path.join(root, folder), { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map((entry) => fs.readFileSync(path.join(entry.parentPath, entry.name), "utf8").replaceAll("\\", ""))
      .flatMap((text) => [...text.matchAll(/(?:"([^"\n]+)" in (?:Bramble's )?)?(docs\/[\w-]+\.md)/g)]);
    assert.ok(mentions.some(([, heading]) => heading));
    const gone = mentions
      .filter(
        ([, heading, page]) => !pages.includes(page) || (heading && !headingsOf(page).includes(heading)),
      )
      .map(([mention]) => mention);
    assert.deepEqual(gone, []);
  });
});
