import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { REPOSITORY } from "../support/project.ts";

const DOCS = readdirSync(join(REPOSITORY, "docs")).flatMap((name) => (name.endsWith(".md") ? [`docs/${name}`] : []));

const prose = (path) => readFileSync(join(REPOSITORY, path), "utf8").replace(/^(`{3,})[^]*?^\1$/gm, "");

function anchorsOf(path) {
  const headings = [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, title]) => title);
  return headings.map((title) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

it.each(["README.md", "CHANGELOG.md", ...DOCS])("every link in %s leads to a file and heading that exist", (page) => {
  const links = [
    ...prose(page)
      .replace(/`[^`\n]*`/g, "")
      .matchAll(/\]\((?!https?:)([^)]+)\)/g),
  ].map(([, link]) => link);
  const broken = links.filter((link) => {
    const [file, anchor] = link.split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(REPOSITORY, target)) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

it("the README lists every page", () => {
  expect(DOCS.filter((page) => !prose("README.md").includes(`](${page})`))).toEqual([]);
});

it("every source file and test that the guide for contributors names exists", () => {
  const named = prose("docs/contributing.md").match(/(?<=`)[\w-]+(?:\/[\w.-]+)+\.ts(?=`)/g);
  const exists = (path) => ["", "test"].some((folder) => existsSync(join(REPOSITORY, folder, path)));
  expect(named.filter((path) => !exists(path))).toEqual([]);
});
