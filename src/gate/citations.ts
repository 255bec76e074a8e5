import { closeSync, constants, openSync, readSync, realpathSync, statSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { isInside } from "../project/paths.ts";
import { mayAccess } from "../process/if-readable.ts";

export interface Citation {
  /** Project-relative, with forward slashes. */
  path: string;
  lines?: { from: number; to: number };
}

type Resolution = { ok: true; citation: Citation } | { ok: false; problem: string };

const NEWLINE = 0x0a;

export function parseCitation(text: string): Citation {
  const cited = text.trim();
  const [suffix, from, to = from] = /:(\d{1,9})(?:-(\d{1,9}))?$/.exec(cited) ?? [];
  if (suffix === undefined) return { path: cited };
  return { path: cited.slice(0, -suffix.length), lines: { from: Number(from), to: Number(to) } };
}

export function formatCitation({ path, lines }: Citation): string {
  if (!lines) return path;
  return lines.from === lines.to ? `${path}:${lines.from}` : `${path}:${lines.from}-${lines.to}`;
}

/** A citation must name a non-empty file inside the project, and lines that the file has in `copy`. */
export function resolveCitation(root: string, text: string, copy = root): Resolution {
  const failed = (why: string): Resolution => ({
    ok: false,
    problem: `the citation ${JSON.stringify(text.slice(0, 300))} ${why}`,
  });
  const { path, lines } = parseCitation(text);
  const spellings = [path, path.replaceAll("\\", "/")].map((spelling) =>
    resolve(copy, relative(root, resolve(root, spelling))),
  );
  const file = spellings.find((spelling) => mayAccess(spelling, constants.R_OK));
  if (file === undefined)
    return failed("names no file that can be read; use path, path:N or path:N-M from the project root");
  // A copy's git-ignored files are links to the project's.
  if (!isInside(copy, file) || ![copy, root].some((folder) => isInside(realpathSync(folder), realpathSync(file))))
    return failed("leads out of the project");
  const stats = statSync(file);
  if (!stats.isFile()) return failed("is not a file");
  if (stats.size === 0) return failed("is an empty file");
  if (lines && (lines.from < 1 || lines.to < lines.from)) return failed("has an impossible line range");
  const lineCount = lines && countLines(file, lines.to);
  if (lines && lineCount !== undefined && lineCount < lines.to)
    return failed(`goes past the file's last line, ${lineCount}`);
  return { ok: true, citation: { path: relative(copy, file).split(sep).join("/"), lines } };
}

/** Stops reading once it has seen `enough` lines. */
function countLines(path: string, enough: number): number {
  const buffer = Buffer.allocUnsafe(1 << 16);
  const file = openSync(path, "r");
  let ended = 0;
  let lineIsOpen = false;
  try {
    for (let size = readSync(file, buffer); size > 0 && ended < enough; size = readSync(file, buffer)) {
      const chunk = buffer.subarray(0, size);
      for (let at = chunk.indexOf(NEWLINE); at >= 0; at = chunk.indexOf(NEWLINE, at + 1)) ended += 1;
      lineIsOpen = chunk.at(-1) !== NEWLINE;
    }
  } finally {
    closeSync(file);
  }
  return ended + Number(lineIsOpen);
}
