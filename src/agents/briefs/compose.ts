import { posix } from "node:path";
import { fairShares } from "../../text/room.ts";
import { bytesOf, clip, DATA_RULE, type Exhibit, measure, show } from "./exhibit.ts";

/** With a role's prompt and its reply's schema, a brief of this size stays under 150 KB. */
export const MAX_BRIEF_BYTES = 140_000;

export interface Section {
  title: string;
  /** Crucible's own words, which are never cut. Text from anywhere else belongs in an exhibit. */
  text?: string;
  /** The most important first. A section whose list is empty is dropped. */
  exhibits?: Exhibit[];
  /** Its claim on the room when not everything fits; 1 by default. */
  weight?: number;
  /** Never cut, even if the brief then runs over. */
  whole?: boolean;
}

/** An exhibit with the bytes that it needs and gets, each counting the break before it. */
interface Placed {
  exhibit: Exhibit;
  need: number;
  least: number;
  room: number;
}

const BREAK = "\n\n";
const OPENING = `# Brief from Crucible${BREAK}${DATA_RULE}`;
const LEFT_OUT = `## Left out${BREAK}This brief is limited to ${MAX_BRIEF_BYTES} bytes, so what is listed here is cut or missing \
above. That says nothing about its importance. Read at these paths whatever your answer depends on.`;
const MOST_LISTING_BYTES = 12_000;
const LEAST_LISTING_BYTES = 2000;

/** The fixed opening, `body`, the list of what did not fit, then `closing`. The same sections give the same text. */
export function composeBrief(body: Section[], closing: Section[] = []): string {
  const [before = [], after = []] = [body, closing].map((part) =>
    part.filter(({ exhibits }) => exhibits?.length !== 0),
  );
  const sections = [...before, ...after];
  const room = MAX_BRIEF_BYTES - bytesOf([OPENING, ...sections.map(fixedPartOf)].join(BREAK));
  const placed = new Map(
    sections.map((section) => [section, section.whole ? [] : (section.exhibits ?? []).map(place)]),
  );
  const everything = [...placed.values()].flat();

  const isTight = sum(everything.map(({ need }) => need)) > room;
  const listingRoom = Math.max(LEAST_LISTING_BYTES, Math.min(MOST_LISTING_BYTES, Math.floor(room / 4)));
  if (isTight) shareOut(placed, room - listingRoom - bytesOf(LEFT_OUT) - 2 * BREAK.length);

  const shown = ({ exhibit, room }: Placed): string[] => (room > 0 ? [show(exhibit, room - BREAK.length)] : []);
  const render = (section: Section): string =>
    [fixedPartOf(section), ...(placed.get(section) ?? []).flatMap(shown)].join(BREAK);
  const leftOut = isTight ? [LEFT_OUT, listLeftOut(everything, listingRoom)] : [];
  return [OPENING, ...before.map(render), ...leftOut, ...after.map(render)].join(BREAK);
}

function fixedPartOf({ title, text, exhibits = [], whole }: Section): string {
  return [`## ${title}`, ...(text ? [text] : []), ...(whole ? exhibits.map((exhibit) => show(exhibit)) : [])].join(
    BREAK,
  );
}

function place(exhibit: Exhibit): Placed {
  const { whole, least } = measure(exhibit, MAX_BRIEF_BYTES);
  return { exhibit, need: whole + BREAK.length, least: least + BREAK.length, room: whole + BREAK.length };
}

/** First among the sections, then within each, so that neither one large exhibit nor many can crowd out the rest. */
function shareOut(placed: Map<Section, Placed[]>, room: number): void {
  const needOf = (items: Placed[]): number => sum(items.map(({ need }) => need));
  const claims = [...placed].map(([{ weight = 1 }, items]) => ({ items, weight, need: needOf(items) }));
  for (const [{ items }, share] of fairShares(claims, Math.max(0, room))) {
    let spare = share;
    for (const item of items) {
      item.room = item.least <= spare ? item.least : 0;
      spare -= item.room;
    }
    const wishes = items.filter((item) => item.room > 0).map((item) => ({ item, need: item.need - item.least }));
    for (const [{ item }, more] of fairShares(wishes, spare)) item.room += more;
  }
}

/** One line for each folder, so that the folder and the count survive when even the names do not fit. */
function listLeftOut(placed: Placed[], room: number): string {
  const groups = new Map<string, string[]>();
  for (const { exhibit, need, room: given } of placed) {
    if (given >= need) continue;
    const { name, path } = exhibit;
    const heading = `${given === 0 ? "not shown" : "shown in part"}, in ${path ? `${posix.dirname(path)}/` : "no file"}`;
    const names = groups.get(heading) ?? [];
    names.push([path && posix.basename(path), name && `(${name})`].filter(Boolean).join(" "));
    groups.set(heading, names);
  }
  const claims = [...groups].map(([heading, names]) => {
    const line = `${names.length} ${heading}: ${names.join(", ")}`;
    return { line, need: bytesOf(line) };
  });
  const frameBytes = measure({ read: () => "" }, room).whole + claims.length;
  const lines = [...fairShares(claims, room - frameBytes)].map(([{ line }, share]) => clip(line, Math.max(share, 200)));
  return show({ read: () => lines.join("\n") }, room);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
