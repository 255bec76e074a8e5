import picomatch from "picomatch/posix.js";

const MATCHING = { dot: true, nonegate: true };

export function isGlob(entry: string): boolean {
  return picomatch.scan(entry, MATCHING).isGlob;
}

/** As in .gitignore, a wildcard with no slash before its end applies at any depth. A plain name is one path. */
function globOf(entry: string): string {
  const glob = entry.replace(/^\.?\/|\/$/g, "") || ".";
  if (glob === ".") return "**";
  return /[*?]/.test(glob) && !/\/./.test(entry) ? `**/${glob}` : glob;
}

/** For `protect`, `edits` and the config's paths: globs, files and folders. A name like `app/[id]/page.tsx` also stands for itself. */
export function pathMatcher(entries: string[]): (path: string) => boolean {
  const globs = entries.map(globOf);
  const matches = picomatch(
    // Compiling is slow, and the comparison below does for a plain name.
    globs.filter((glob) => /[^\w./ -]/.test(glob)).flatMap((glob) => [glob, `${glob}/**/*`]),
    MATCHING,
  );
  return (path) => matches(path) || globs.some((name) => `${path}/`.startsWith(`${name}/`));
}

/** Whether the entry could match something in the folder. */
export function reachesInto(entry: string, folder: string): boolean {
  const parts = globOf(entry).split("/");
  for (const [depth, name] of folder.split("/").entries()) {
    const part = parts[depth];
    if (part === undefined || /\*\*|\{[^}]*$/.test(part)) return true;
    if (part !== name && !(part && picomatch.isMatch(name, part, MATCHING))) return false;
  }
  return true;
}
