/** Stands for text that is known only at run time, as in `logs/$DAY.txt`. No real path or argument can hold it. */
export const UNKNOWN = "\0";

/** No file system takes a longer path. */
export const MAX_PATH = 4096;

export function basename(path: string): string {
  return path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1);
}

export function extensionOf(path: string): string {
  const name = basename(path);
  return name.includes(".") ? name.slice(name.lastIndexOf(".") + 1).toLowerCase() : "";
}

/** An absolute path with forward slashes and no `.` or `..`. `C:\a` becomes `/c/a`, as Git Bash spells it. */
export function resolvePath(cwd: string, path: string): string {
  const isRooted = /^(?:[/\\\0]|[a-z]:[/\\])/i.test(path);
  const full = (isRooted ? path : `${cwd}/${path}`)
    .replaceAll("\\", "/")
    .replace(/^(?:\/\/\?\/)?([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
  if (full.startsWith(UNKNOWN) || path.length > MAX_PATH) return UNKNOWN;
  const segments: string[] = [];
  for (const segment of full.split("/")) {
    if (segment === "..") segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  const resolved = `/${segments.join("/")}`;
  return resolved.length > MAX_PATH ? UNKNOWN : resolved;
}

/** `path` relative to `folder` ("" for the folder itself), if it is inside. Case is ignored, as on macOS and Windows. */
export function relativeTo(folder: string, path: string): string | undefined {
  const prefix = folder.endsWith("/") ? folder : `${folder}/`;
  const isInside = `${path}/`.slice(0, prefix.length).toLowerCase() === prefix.toLowerCase();
  return isInside ? path.slice(prefix.length) : undefined;
}

/** A word or path as a message shows it. */
export function shown(text: string): string {
  const line = text.replaceAll(UNKNOWN, "*").replace(/\p{Cc}/gu, " ");
  return line.length > 200 ? `${line.slice(0, 200)}...` : line;
}
