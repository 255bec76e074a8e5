const UNREADABLE = /[\0-\x08\x0e-\x1a\x1c-\x1f\ufffd]/g;
const MOST_UNREADABLE = 0.1;

/** The text of a file, or undefined if it is binary. UTF-16 is text, and so is source with a NUL in one of its strings. */
export function textOfFile(bytes: Uint8Array): string | undefined {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding).decode(bytes);
  if (!bytes.includes(0)) return text;
  // Most pairs of bytes are some character in UTF-16, so one pair that is none gives a binary away.
  if (encoding !== "utf-8" && text.includes("\ufffd")) return undefined;
  const start = text.slice(0, 8000);
  return (start.match(UNREADABLE)?.length ?? 0) <= start.length * MOST_UNREADABLE ? text : undefined;
}

/** UTF-16 source starts with a byte order mark, or with two ASCII characters. */
function encodingOf([a, b, c, d]: Uint8Array): string {
  if ((a === 0xff && b === 0xfe) || (a && b === 0 && c && d === 0)) return "utf-16le";
  return (a === 0xfe && b === 0xff) || (a === 0 && b && c === 0 && d) ? "utf-16be" : "utf-8";
}
