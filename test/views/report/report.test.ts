import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { CRITERIA, forgeProject, inTurn, objection, RIGHT, verdict, WRONG } from "../../support/forge.ts";
import { writeFiles } from "../../support/project.ts";
import { tamper } from "../support.ts";

async function report(project, format, ...flags) {
  const { stdout, stderr, exitCode } = await project.crucible(["report", "--format", format, ...flags]);
  expect({ stderr, exitCode }).toEqual({ stderr: "", exitCode: 0 });
  return stdout;
}

function failures(junit) {
  return Number(/<testsuites [^>]*failures="(\d+)"/.exec(junit)?.[1]);
}

it("is green while the verdict stands, and opens with a warning once it does not", async () => {
  const project = forgeProject({ roles: { "oracle-auditor-2": inTurn(verdict("APPROVE"), objection("BLOCK")) } });
  expect((await project.crucible(["report"])).stderr).toContain("There is no run");
  await project.forge();
  const [runId] = project.runs();
  const junit = await report(project, "junit");
  expect(junit).toContain("Auditor 2 (custom command) is against");
  expect(failures(junit)).toBe(0);

  project.write({ "later.txt": "x" });
  expect(failures(await report(project, "junit"))).toBe(1);
  expect(await report(project, "markdown")).toMatch(/^## ❌ Crucible: STALE\n\n> \[!CAUTION\]\n> Stale: .*later\.txt/);

  tamper(project, `evidence/validation-artifacts/${runId}/MSC-1.txt`);
  const [html, markdown, xml] = await Promise.all(
    ["html", "markdown", "junit"].map((format) => report(project, format)),
  );
  expect(html).toMatch(/<header id="top">\s*<div class="warnings" role="alert"><p>Altered evidence/);
  expect(markdown).toMatch(/\| It says goodbye .* altered \|/);
  expect(failures(xml)).toBe(2);
  expect(html + markdown + xml).not.toContain("forged line");

  tamper(project, `evidence/runs/${runId}/journal.jsonl`);
  expect(await report(project, "html", "--run-id", runId)).toMatch(/DAMAGED[^]*<main>\s*<\/main>/);
  expect(failures(await report(project, "junit"))).toBe(1);
});

it("does not pass off an earlier run as the current one", async () => {
  const project = forgeProject();
  await project.forge();
  await project.crucible(["forge", "Something else", "--plan", project.plan()]);
  const junit = await report(project, "junit", "--run-id", project.runs()[0]);
  expect(junit).toContain(`Superseded: the current run is ${project.runs()[1]} (REFUSED)`);
  expect(failures(junit)).toBe(1);
  expect((await project.crucible(["report", "--run-id", "../x"])).stderr).toContain("There is no forge run");
});

it("cites source lines as they were judged, redacted, in a clone too, or says that it cannot", async () => {
  const remark = (citation) => ({ severity: "minor", summary: `See ${citation}`, citation });
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const project = forgeProject({
    files: { "notes.txt": `judged words ${token}\n`, ".gitignore": "private.txt\n", "private.txt": "private words\n" },
    config: { commitProofs: true },
    roles: { "reviewer-a": verdict("PASS", { blockers: ["notes.txt:1", "private.txt:1"].map(remark) }) },
  });
  await project.forge();
  const htmlOfClone = async (name) => {
    project.git("clone", "-q", ".", `../${name}`);
    return (await project.crucible(["report", "--format", "html"], { cwd: join(project.outside, name) })).stdout;
  };
  project.commit();
  project.write({ "notes.txt": "later words\n" });
  project.commit();
  for (const html of [await report(project, "html"), await htmlOfClone("clone")]) {
    expect(html).toMatch(/class="cited" data-n="1"><code>judged words/);
    expect(html).toContain("The judged tree does not hold this file.");
    expect(html).not.toMatch(new RegExp(`later words|private words|${token}`));
  }
  project.git("reset", "-q", "--soft", "HEAD~2");
  project.commit("squashed");
  const html = await htmlOfClone("squashed");
  expect(html).toContain("The code as it was judged is not in this checkout");
  expect(html).not.toContain("later words");
});

it("keeps mentions and markup in Markdown inert", async () => {
  const hostile = "@octocat #12 <img src=x> [a](https://example.invalid) | ``` </details>";
  const project = forgeProject({ roles: { "reviewer-a": objection("FAIL").replace("It misses the point", hostile) } });
  await project.crucible(["forge", `${hostile}\n# Heading`, "--yes"]);
  const markdown = await report(project, "markdown");
  expect(markdown.match(/octocat/g)).toHaveLength(2);
  expect(markdown.replace(/^<\/?details>.*/gm, "")).not.toMatch(/@octocat|#12|(?<!\\)<|:\/\/|(?<!\\)\]\(|```|^# /m);
});

it("stays within bounds with a huge task, capture and diff, and many criteria", async () => {
  const project = forgeProject();
  const many = Array.from(
    { length: 120 },
    (_, index) =>
      `  - { id: F${index}, claim: ${"é*".repeat(400)}, kind: preserve, file: greet.sh, expect: { content: echo } }\n`,
  );
  const noisy =
    "  - { id: LAST, claim: Noisy, kind: change, run: sh greet.sh; seq 200000, expect: { stdout: goodbye } }\n";
  const plan = project.plan(CRITERIA + many.join("") + noisy);
  await project.crucible(["forge", "word ".repeat(15_000), "--plan", plan, "--exec", `${WRONG}; seq 100000 > big.txt`]);
  const markdown = await report(project, "markdown");
  expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(65_000);
  expect(markdown).toMatch(/\| Noisy \| fail, as it must \| ❌ fail \|/);
  const html = await report(project, "html");
  expect(html.length).toBeLessThan(6_000_000);
  expect(html).toMatch(/big\.txt[^]*\d+ lines left out/);
  expect(html).toContain("+echo farewell");
  expect(failures(await report(project, "junit"))).toBe(3);
});

it("writes --out only where it can spoil neither the evidence nor a tracked file", async () => {
  const project = forgeProject({ files: { ".gitignore": "build/\n" } });
  await project.forge("--exec", RIGHT);
  const journal = `evidence/runs/${project.runs()[0]}/journal.jsonl`;
  symlinkSync(join(project.root, journal), join(project.outside, "link.html"));
  symlinkSync(join(project.root, "greet.sh"), join(project.outside, "tracked.html"));
  for (const out of [
    journal,
    "evidence/report.html",
    "../link.html",
    ".crucible/config.json",
    "greet.sh",
    "../tracked.html",
  ]) {
    expect((await project.crucible(["report", "--out", out])).exitCode).toBe(1);
  }
  expect(existsSync(join(project.root, "evidence/report.html"))).toBe(false);
  writeFiles(project.outside, { "report.xml": "older" });
  for (const out of ["../report.xml", "build/report.html"]) {
    expect((await project.crucible(["report", "--out", out])).all).toBe(`Wrote ${out}`);
  }
  expect(project.read("../report.xml")).toMatch(/^<\?xml/);
  expect(project.read("build/report.html")).toMatch(/^<!doctype html>/);
  expect((await project.crucible(["verify"])).exitCode).toBe(0);
  expect((await project.crucible(["report", "--out", "report.md"])).stderr).toContain("makes the verdict stale");
  expect((await project.crucible(["verify"])).exitCode).toBe(2);
});
