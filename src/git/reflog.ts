import { gitNow, gitOrEmpty, type GitPlace, lines, toText } from "./git.ts";

/** Git's words for each way that a ref moves, tried in order. Any other way wrote a commit. */
const KINDS = [
  /** A rebase copied a commit. The original has an entry of its own, if it was written here. */
  ["copied", /^[^:]*\(pick\)/],
  /** It went on to commits that were there already. */
  ["advanced", /^(?:pull|merge)\b[^:]*: Fast-forward|^[^:]*\(start\)/],
  ["merged", /^(?:pull|merge)\b[^(]*: /],
  ["switched", /^(?:checkout|reset|clone|branch|Branch|fetch)\b|^[^:]*\((?:finish|abort)\)/],
  ["pushed", /^update by push/],
] as const;

export interface RefMove {
  hash: string;
  parents: string[];
  /** In seconds. */
  at: number;
  kind: (typeof KINDS)[number][0] | "wrote";
  /** The other history that it took in, if it took in any. */
  arrival?: string;
  /** It was part of a pull from another repository. */
  isPull: boolean;
}

/** Newest first. Empty where git keeps no such log. */
export async function readReflog(place: GitPlace, refs: string): Promise<RefMove[]> {
  const log = ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %P|%gd %gs", refs, "--"];
  return lines(await gitOrEmpty(place, log)).map((line) => {
    const [, hash = "", listed = "", at, action = ""] = /^(\w+) ([\w ]*)\|\S*@\{(\d+)\} (.*)/s.exec(line) ?? [];
    const parents = listed.split(" ");
    const kind = KINDS.find(([, words]) => words.test(action))?.[0] ?? "wrote";
    const isMerge = kind === "merged" || action.startsWith("commit (merge)");
    const arrival = kind === "advanced" ? hash : isMerge ? parents[1] : undefined;
    return { hash, parents, at: Number(at), kind, arrival, isPull: /^pull\b(?![^:]* \. )/.test(action) };
  });
}

/** The names of branches that live on under another. */
export function formerBranchNames(place: GitPlace): Set<string> {
  const actions = gitNow(place, ["log", "--walk-reflogs", "--no-show-signature", "--format=%gs", "--branches"]);
  return new Set(toText(actions ?? "").match(/(?<=renamed refs\/heads\/)\S+/g));
}
