// Where judged changes lead from one version of a file: by blob ids, and by git's own merge where other changes lie between.
import { isSameVersion, type Version } from "../../git/file-versions.ts";

/** What one run did to one file. */
export interface Link {
  /** Raw. */
  path: string;
  before?: Version;
  after?: Version;
  /** The run that judged it. For a change that was restated against a later trunk, all that it rests on. */
  runIds: string[];
}

export interface Chain {
  end: Version;
  links: Link[];
}

/** `version` with the link's change made to it. Undefined where the two conflict, or a blob cannot be read. */
export type Apply = (version: Version, link: Link) => Promise<{ version: Version } | undefined>;

export function reversed(link: Link): Link {
  return { ...link, before: link.after, after: link.before };
}

/** Takes every link that fits, oldest first. Links that reach `goal` by themselves replace those before them. */
export async function follow(apply: Apply, start: Version, links: Link[], goal: Version): Promise<Chain> {
  const extend = async (chain: Chain, more: Link[]): Promise<Chain | undefined> => {
    const [first] = more;
    const applied = first && (await applyTowards(apply, chain.end, { ...first, after: more.at(-1)?.after }, goal));
    return applied && { end: applied.version, links: [...chain.links, ...more] };
  };
  const empty: Chain = { end: start, links: [] };
  let chain = empty;
  for (const line of linesOf(start, links)) {
    const alone = await extend(empty, line);
    const rest = line.filter((link) => !chain.links.includes(link));
    const joined = chain === empty || (alone && isSameVersion(alone.end, goal)) ? alone : await extend(chain, rest);
    if (!joined && isSameVersion(chain.end, goal)) continue;
    const whole = joined ?? alone;
    if (whole) chain = whole;
    else if (rest.length > 1) for (const link of rest) chain = (await extend(chain, [link])) ?? chain;
  }
  return chain;
}

/** Whether the newest links lead to `goal` by their ids, so that a clone needs none of the blobs. */
export function leadsByIds(start: Version, links: Link[], goal: Version): boolean {
  const line = linesOf(start, links).at(-1);
  return line !== undefined && isSameVersion(line[0]?.before, start) && isSameVersion(line.at(-1)?.after, goal);
}

/** Each longest row of links in which one begins where the last ended, in the order in which they end. */
function linesOf(start: Version, links: Link[]): Link[][] {
  const lines: Link[][] = [];
  const continued = new Set<Link[]>();
  for (const link of links) {
    const earlier = isSameVersion(link.before, start)
      ? undefined
      : lines.findLast((line) => isSameVersion(line.at(-1)?.after, link.before));
    if (earlier) continued.add(earlier);
    lines.push([...(earlier ?? []), link]);
  }
  return lines.filter((line) => !continued.has(line));
}

/**
 * After a rebase or a squash no commit holds the blob that was judged. Merging the present change back onto the old base
 * gives it again. That alone shows too little, since it also succeeds where the trunk's own change was thrown away.
 */
async function applyTowards(apply: Apply, version: Version, link: Link, goal: Version): ReturnType<Apply> {
  const applied = await apply(version, link);
  if (applied) return applied;
  const back = await apply(link.before, { ...link, before: version, after: goal });
  return back && back.version?.hash === link.after?.hash ? apply(version, link) : undefined;
}
