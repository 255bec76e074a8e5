/** A text or a list of texts, any of which may be absent. */
export type Texts = string | false | undefined | readonly Texts[];

export function present(...texts: Texts[]): string[] {
  return texts.flatMap((text) => (typeof text === "object" ? text.flatMap((part) => present(part)) : text || []));
}

export function listed(...texts: Texts[]): string {
  return present(texts).join(", ");
}

export function joinLines(...texts: Texts[]): string {
  return present(texts).join("\n");
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The first few, and how many more there are. */
export function few<T>(items: readonly T[], most: number, shown: (item: T) => string = String): string[] {
  const first = items.slice(0, most).map((item) => shown(item));
  return items.length > most ? [...first, `and ${items.length - most} more`] : first;
}

export function named(names: readonly string[], most = 5): string {
  return listed(few(names, most));
}

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}
