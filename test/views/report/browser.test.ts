import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished } from "vitest";
import { flowchart, label } from "../../../src/text/mermaid.ts";
import { describeArchitecture } from "../../../src/workflows/discovery/inventory.ts";
import { forgeProject, RIGHT, verdict, WRONG } from "../../support/forge.ts";
import { REPOSITORY, writeFiles } from "../../support/project.ts";
import { citing, programOnPath, reportsOf, tamper } from "../support.ts";
import { largeRun } from "./large-run.ts";

const executablePath = programOnPath("chromium") ?? programOnPath("chromium-browser");
const HOSTILE = `</code></title><img src="x.png" id=injected><script>document.title="ran"</script> ]]> & '`;
let browser;

beforeAll(async () => {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  if (executablePath) browser = await chromium.launch({ executablePath, args });
});
beforeEach(({ skip }) => skip(!executablePath, "chromium is not on the PATH"));
afterAll(() => browser?.close());

async function newPage() {
  const page = await browser.newPage({ viewport: { width: 390, height: 800 } });
  onTestFinished(() => page.close());
  return page;
}

async function openReport(project) {
  return openHtml(project, (await project.crucible(["report", "--format", "html"])).stdout);
}

/** The page must load nothing, log nothing and fit a phone. */
async function openHtml({ outside }, html) {
  writeFiles(outside, { "report.html": html });
  const url = pathToFileURL(join(outside, "report.html")).href;
  const page = await newPage();
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  await page.goto(url);
  expect(events).toEqual([url]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  return page;
}

it("shows a complete run, with citations that open by click and by keyboard", async () => {
  const project = forgeProject({
    roles: { "reviewer-a": citing("PASS", "greet.sh:1"), "oracle-auditor-1": citing("APPROVE", "greet.sh:1") },
  });
  await project.forge();
  const page = await openReport(project);
  expect(await page.locator(".status").innerText()).toMatch(/^COMPLETE/);

  const [planReview, reviewers] = await page.locator("#reviews > details").all();
  const shown = (panel) => panel.locator(".cited:visible").allInnerTexts();
  expect(await shown(reviewers)).toEqual([]);
  await reviewers.getByText("greet.sh:1").click();
  expect(await shown(reviewers)).toEqual(['echo goodbye "$1"']);
  await planReview.locator("> summary").press("Enter");
  await planReview.locator("summary", { hasText: "greet.sh:1" }).press("Enter");
  expect(await shown(planReview)).toEqual(['echo hello "$1"']);

  const [before, after] = await page.locator(".check").first().locator(".side").all();
  await page.setViewportSize({ width: 1280, height: 800 });
  expect([await before.innerText(), await after.innerText()]).toEqual([
    expect.stringContaining("hello world"),
    expect.stringContaining("goodbye world"),
  ]);
  expect((await before.boundingBox()).y).toBe((await after.boundingBox()).y);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
});

it("keeps markup in a refused run's task, capture, diff and verdict as text, in HTML and XML", async () => {
  const project = forgeProject({ roles: { "reviewer-a": verdict("FAIL", { summary: HOSTILE }) } });
  project.write({ "../hostile.txt": `${HOSTILE}\x01\uffff\n` });
  const change = `${RIGHT}; cp ../hostile.txt .; echo 'cat hostile.txt' >> greet.sh`;
  await project.crucible(["forge", HOSTILE, "--yes", "--exec", change]);
  const page = await openReport(project);
  expect(await page.title()).toBe(`REFUSED: ${HOSTILE}`);
  for (const part of ["h1", "#refusal", "#criteria", "#diff", "#reviews"]) {
    expect(await page.locator(part).innerText()).toContain(HOSTILE);
  }
  expect(await page.locator("script, img").count()).toBe(0);

  const { stdout } = await project.crucible(["report", "--format", "junit"]);
  const parsed = await (await newPage()).evaluate((xml) => {
    const root = new DOMParser().parseFromString(xml, "application/xml");
    const names = (selector) => [...root.querySelectorAll(selector)].map((node) => node.getAttribute("name"));
    return {
      errors: names("parsererror"),
      failed: names("testcase:has(failure)"),
      text: root.documentElement.textContent,
    };
  }, stdout);
  expect(parsed).toEqual({
    errors: [],
    failed: ["The run is COMPLETE, whole, and about this code", "Reviewers"],
    text: expect.stringContaining(HOSTILE),
  });
});

it("shows all that matters of a large run", async () => {
  const project = await largeRun();
  const page = await openHtml(project, (await reportsOf(project)).html);
  const texts = (selector) => page.locator(selector).allInnerTexts();
  const open = (section, text) => page.locator(`${section} summary`, { hasText: text }).first().click();
  expect(await page.locator(".verdict").innerText()).toMatch(
    /COMPLETE\s+with \d caveats[^]*Amended\s+“The total is stored”[^]*Overruled[^]*2 earlier attempts were refused/,
  );

  const shots = await page.locator(".shot img").all();
  const boxes = await Promise.all(shots.map((shot) => shot.boundingBox()));
  expect(boxes.map(({ y }) => y)).toEqual([boxes[0].y, boxes[0].y]);
  for (const close of [() => page.keyboard.press("Escape"), () => page.locator(".close:visible").click()]) {
    await page.locator(".enlarge").first().click();
    expect((await shots[0].boundingBox()).width).toBeGreaterThanOrEqual(1280);
    await close();
    expect((await shots[0].boundingBox()).width).toBe(boxes[0].width);
  }
  await page.locator("#timeline").scrollIntoViewIfNeeded();
  expect((await page.getByText("↑ Top").boundingBox()).y).toBeCloseTo(0, 0);
  expect((await texts("#diff .claim")).join()).toContain("src/part-9.js,src/part-10.js");

  await open("#criteria", "The API reports");
  await open("#criteria", "All 5000 rows");
  expect(await texts("mark:visible")).toEqual(expect.arrayContaining(['"total":1250', "ok 2500 - totals"]));
  expect(await texts(".failure:visible")).toContain("not ok 2500 - totals add up");

  await open("#reviews", "src/basket.js:150-290");
  expect(await texts(".cited:visible")).toHaveLength(141);
  expect(await texts("#reviews summary")).toContain("src/basket.js:13-15 (in the diff)");

  expect(await texts("#attempts h3 .badge")).toEqual(["refused", "refused", "complete"]);
  expect(await texts("#attempts .files > summary")).toEqual([
    "39 files changed since the task began",
    "2 files changed since attempt 1",
    "1 file changed since attempt 2",
  ]);
  expect((await texts("#attempts li:nth-child(2) .finding strong"))[0]).toBe("Reviewer A (critical)");
  await open("#attempts", "total.txt:1");
  expect(await texts("#attempts .cited:visible")).toEqual(["1250"]);
  await open("#attempts", "_service-shop.txt");
  expect(await page.locator("#attempts").innerText()).toContain("\nTypeError: rows.sum is not a function");

  expect(await page.locator("#diff").innerText()).not.toContain("total301");
  await page.emulateMedia({ media: "print" });
  expect(await page.locator("#diff").innerText()).toContain("total301");
});

it("draws only diagrams that Mermaid parses, with odd names as text", async () => {
  const page = await newPage();
  await page.addScriptTag({ path: join(REPOSITORY, "node_modules/mermaid/dist/mermaid.min.js") });
  const parse = (diagram) => page.evaluate((text) => mermaid.parse(text), diagram);
  await expect(parse('flowchart LR\n  a["x"y"]')).rejects.toThrow("Parse error");

  const project = forgeProject();
  const output = async (...args) => (await project.crucible(args)).stdout;
  const diagrams = [await output("graph")];
  await project.forge("--exec", WRONG);
  tamper(project, `evidence/prd/${project.runs()[0]}/task.txt`);
  const graph = await output("graph");
  expect(graph).toMatch(/task\.txt \(ALTERED OR MISSING\)"\]:::bad[^]*"MSC-1\.txt \(FAIL\)"\]:::bad/);
  const { machines } = JSON.parse(await output("explain", "--json"));
  for (const name of [...machines, "status"]) diagrams.push(await output("explain", name, "--format", "mermaid"));
  const odd = ['a"] --> b["', "end", "`x`", "<b>%%{init}%%", "style a:#f;", "日本語 (é) | #1;", "_a_ *b*"];
  const architecture = /```mermaid\n([^]*?)```/.exec(describeArchitecture(odd.map((name) => `${name}/${name}/f`)))[1];
  for (const diagram of [...diagrams, graph, architecture]) {
    expect(await parse(diagram)).toMatchObject({ diagramType: "flowchart-v2" });
  }

  const names = [...odd, "direction TB"];
  const drawn = await page.evaluate(
    async (text) => {
      document.body.innerHTML = (await mermaid.render("drawn", text)).svg;
      return [...document.querySelectorAll(".node")].map((node) => node.textContent);
    },
    flowchart(
      "LR",
      names.map((name, index) => `n${index}[${label(name)}]`),
    ),
  );
  expect(drawn).toEqual(names);
});
