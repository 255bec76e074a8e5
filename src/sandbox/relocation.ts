/** A project's folder, and the place of a copy of it. */
export interface Move {
  from: string;
  to: string;
}

/** Points every mention of `from`, or of a path below it, at `to`. */
export function relocate(text: string, { from, to }: Move): string {
  if (from === to || !text.includes(from)) return text;
  const literal = from.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  // A compiler's option runs straight into its path, as in -I/src/include.
  const start = String.raw`(?:(?<![\w.-])|(?<=(?:^|[\s"'])-[A-Za-z]))`;
  return text.replace(new RegExp(String.raw`${start}${literal}(?=$|[/\s"'\`:;,)\]<#?])`, "g"), () => to);
}

/** A copy of JSON data with its strings relocated. */
export function relocateDeep<T>(value: T, move: Move): T {
  return JSON.parse(JSON.stringify(value), (_, item: unknown) =>
    typeof item === "string" ? relocate(item, move) : item,
  );
}
