import { extname } from "node:path";
import { type CheckSide, checkGroupsOf, type ShownCheck } from "../check-groups.ts";
import { clipped, counted, shortCitation } from "../terminal.ts";
import { badge, excerptBlock, notice, type Page, prose, type PageSection } from "./html-parts.ts";
import { type Content, type Markup, markup } from "./markup.ts";

/** About fifty lines. The rest of a capture is folded. */
const ONE_CAPTURE = 5000;
/** With more checks than this in a group, those that simply passed start closed. */
const MOST_OPEN = 4;

type Pictures = Map<string, Markup>;

export function checkSections(page: Page): PageSection[] {
  const groups = checkGroupsOf(page.report);
  const all = groups.flatMap(({ checks }) => checks);
  // Every "after" is given its room first, since that is the work.
  const captures = [...all.map(({ after }) => after.capture), ...all.map(({ before }) => before?.capture)];
  const paths = new Set(captures.flatMap((capture) => [...page.sources.pictures(capture).values()]));
  const pictures: Pictures = new Map([...paths].map((path) => [path, picture(page, path)]));
  return groups.map(({ id, title, tally, explanation, checks }) => ({
    id,
    title,
    lead: markup`<b>${tally}.</b> ${explanation}`,
    content: checks.map((check, index) => [
      card(page, check, pictures, checks.length <= MOST_OPEN),
      check.status !== "PASS" && (checks[index + 1]?.status ?? "PASS") === "PASS" && serviceLogs(page, check),
    ]),
  }));
}

function card(page: Page, check: ShownCheck, pictures: Pictures, isOneOfFew: boolean): Markup {
  const { id, claim, status, notes, before, after } = check;
  const isAltered = page.altered.has(after.capture ?? "");
  const [was, is] = [page.sources.pictures(before?.capture), page.sources.pictures(after.capture)];
  const figure = (title: string, name: string, path: string | undefined): Markup =>
    markup`<figure><figcaption><b>${title}</b> ${name}</figcaption>${pictures.get(path ?? "") ?? markup`<p class="more">There is none.</p>`}</figure>`;
  const pairs = [...new Set([...is.keys(), ...was.keys()])].map(
    (name) =>
      markup`<div class="pair">${before && figure("Before", name, was.get(name))}${figure("After", name, is.get(name))}</div>`,
  );
  const isOpen = isOneOfFew || isAltered || pairs.length > 0 || status === "FAIL" || status === "OVERRULED";
  return markup`<details class="card check"${isOpen && markup` open`}><summary><span class="id">${id}</span>
<span class="claim">${clipped(claim, 500)}</span><span class="tags">${pairs.length > 0 && badge("plain", counted(was.size + is.size, "screenshot"))}
${isAltered ? badge("warn", "altered") : badge(after.tone, after.word)}</span></summary>
${notes.length > 0 && markup`<div class="notes">${notes.map(prose)}</div>`}${pairs}
<div class="sides">${before && side(page, "Before", before)}${side(page, before ? "After" : "Output", after)}</div></details>\n`;
}

function side(page: Page, title: string, { word, tone, capture }: CheckSide): Markup {
  const outcome = page.altered.has(capture ?? "") ? badge("warn", "altered") : badge(tone, word);
  const content =
    capture === undefined ? markup`<p class="more">Nothing was captured.</p>` : captureBlock(page, capture);
  return markup`<div class="side"><h3>${title} ${outcome}</h3>${content}</div>`;
}

function captureBlock({ sources, room }: Page, path: string): Markup {
  const excerpt = sources.capture(path);
  if ("problem" in excerpt) return notice(excerpt.problem);
  // The card's heading already says these.
  const lines = excerpt.filter(
    ({ kind, text }) => kind !== "fact" || !/^(?:check|claim|outcome): (?!service )/.test(text),
  );
  return markup`${excerptBlock(lines, ONE_CAPTURE, room)}<p class="more" title="${path}">${shortCitation(path)}</p>`;
}

/** They follow the last check that did not pass, since a service's crash is often why. */
function serviceLogs(page: Page, { after: { capture } }: ShownCheck): Content {
  return [...(capture === undefined ? [] : page.sources.serviceLogs(capture))].map(
    ([name, path]) =>
      markup`<details class="card log" open><summary><span class="claim">Log of the service ${name}</span></summary><div class="sides"><div class="side">${captureBlock(page, path)}</div></div></details>\n`,
  );
}

/** Opening it fills the window, which needs neither a script nor a second copy of the picture. */
function picture({ sources, room }: Page, path: string): Markup {
  const bytes = sources.bytes(path);
  if ("problem" in bytes) return notice(bytes.problem);
  if (bytes.length > room.pictures) return notice(`The page has no room left for ${path}.`);
  room.pictures -= bytes.length;
  const type = extname(path).slice(1).toLowerCase().replace("jpg", "jpeg");
  return markup`<details class="shot"><summary title="Click to enlarge, and again to go back"><img alt="Screenshot ${shortCitation(path)}" src="data:image/${type};base64,${bytes.toString("base64")}"></summary></details>`;
}
