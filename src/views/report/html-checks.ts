import { extname } from "node:path";
import { describeExpectations } from "../../checks/kinds/matchers.ts";
import { sha256 } from "../../hash.ts";
import { clipped, counted } from "../../text/phrases.ts";
import { type CheckGroup, type CheckSide, checkGroupsOf, type ShownCheck } from "../check-groups.ts";
import { shortCitation } from "../terminal.ts";
import { badge, commandBlock, excerptBlock, notice, type Page, prose, type PageSection } from "./html-parts.ts";
import { type Content, type Markup, markup } from "./markup.ts";
import { outputOf } from "./sources.ts";

/** About thirty lines. The rest of a capture is folded. */
const ONE_CAPTURE = 3000;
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
  return groups.map((group) => checkSection(group, page, pictures));
}

/** The checks of a replay belong to no task, and so have no `page`. */
export function checkSection(group: CheckGroup, page?: Page, pictures: Pictures = new Map()): PageSection {
  const { id, title, tally, explanation, checks } = group;
  const content = checks.map((check, index) => [
    card(check, page, pictures, checks.length <= MOST_OPEN && (id === "criteria" || id === "probes")),
    page && check.status !== "PASS" && (checks[index + 1]?.status ?? "PASS") === "PASS" && serviceLogs(page, check),
  ]);
  return { id, title, lead: markup`<b>${tally}.</b> ${explanation}`, content };
}

function card(check: ShownCheck, page: Page | undefined, pictures: Pictures, isOneOfFew: boolean): Markup {
  const { id, claim, status, notes, command, expect, before, after } = check;
  const [was = new Map(), is = new Map()] = [before, after].map((one) => page?.sources.pictures(one?.capture));
  const figure = (title: string, name: string, path: string | undefined): Markup =>
    markup`<figure><figcaption><b>${title}</b> ${name}</figcaption>${pictures.get(path ?? "") ?? markup`<p class="more">There is none.</p>`}</figure>`;
  const pairs = [...new Set([...is.keys(), ...was.keys()])].map(
    (name) =>
      markup`<div class="pair">${before && figure("Before", name, was.get(name))}${figure("After", name, is.get(name))}</div>`,
  );
  const isAltered = ({ capture = "" }: CheckSide): boolean => page?.altered.has(capture) === true;
  const outcome = (one: CheckSide): Markup => (isAltered(one) ? badge("warn", "altered") : badge(one.tone, one.word));
  const side = (title: string, one: CheckSide): Markup => {
    const lines = outputOf(page?.sources, one, check);
    const output = lines ? excerptBlock(lines, ONE_CAPTURE) : markup`<p class="more">No output is kept here.</p>`;
    return markup`<div class="side"><h3 title="${one.capture}">${title} ${outcome(one)}</h3>${output}</div>`;
  };
  const isOpen = isOneOfFew || isAltered(after) || pairs.length > 0 || status === "FAIL" || status === "OVERRULED";
  return markup`<details class="card check"${isOpen && markup` open`}><summary title="${id}"><span class="claim">${clipped(claim, 500)}</span>
<span class="tags">${pairs.length > 0 && badge("plain", counted(was.size + is.size, "screenshot"))}${outcome(after)}</span></summary>
<div class="notes">${notes.map(prose)}${commandBlock(command)}${expect && markup`<p class="more">Expects ${describeExpectations(expect)}</p>`}</div>${pairs}
<div class="sides">${before && side("Before", before)}${side(before ? "After" : "Output", after)}</div></details>\n`;
}

/** They follow the last check that did not pass, since a service's crash is often why. */
function serviceLogs({ sources }: Page, { after: { capture = "" } }: ShownCheck): Content {
  return [...sources.serviceLogs(capture)].map(
    ([name, path]) =>
      markup`<details class="card log" open><summary><span class="claim">Log of the service ${name}</span></summary><div class="sides"><div class="side">${excerptBlock(sources.capture(path), ONE_CAPTURE)}</div></div></details>\n`,
  );
}

/** A popover that is also drawn while it is closed: Esc then works, with no script and no second copy of the picture. */
function picture({ sources, room }: Page, path: string): Markup {
  const bytes = sources.bytes(path);
  if ("problem" in bytes) return notice(bytes.problem);
  if (bytes.length > room.pictures) return notice(`The page has no room left for ${path}.`);
  room.pictures -= bytes.length;
  const type = extname(path).slice(1).toLowerCase().replace("jpg", "jpeg");
  const id = `shot-${sha256(path).slice(0, 12)}`;
  return markup`<div class="shot"><button class="enlarge" popovertarget="${id}" aria-label="Enlarge the screenshot"></button>
<div popover id="${id}"><button class="close" popovertarget="${id}" popovertargetaction="hide">✕ Close (Esc)</button><img alt="Screenshot ${shortCitation(path)}" src="data:image/${type};base64,${bytes.toString("base64")}"></div></div>`;
}
