// JSON in which nothing long is written twice. A repeated value is {"$same": pointer to where it first stood}, and a
// sealed vote is {"$sealed": the vote} in place of its base64. A key of the data that starts with $ gets one more.

const SHORTEST_SHARED = 48;
const DEEPEST = 200;
/** Pointers to pointers can double a text at each step, so a small file could otherwise fill the memory. */
const MOST_REPEATED_CHARACTERS = 64 * 1024 * 1024;

export class SharedJsonReader {
  private readonly texts = new Map<string, string>();
  private repeated = 0;

  /** The plain JSON text of a stored value. Throws at a pointer to nothing, and past the limits. */
  read(value: unknown, place: string, depth = 0): string {
    if (depth > DEEPEST) throw new Error("it nests too deeply");
    if (isObject(value) && "$same" in value) return this.repeat(String(value.$same));
    if (isObject(value) && "$sealed" in value)
      return this.counted(`"${Buffer.from(this.read(value.$sealed, place, depth + 1)).toString("base64")}"`);
    const text = this.expand(value, place, depth + 1);
    if (text.length >= SHORTEST_SHARED) this.texts.set(place, text);
    return text;
  }

  private expand(value: unknown, place: string, depth: number): string {
    if (Array.isArray(value))
      return `[${value.map((item, index) => this.read(item, below(place, index), depth)).join()}]`;
    if (!isObject(value)) return JSON.stringify(value);
    const members = Object.entries(value).map(([written, item]) => {
      const key = written.replace(/^\$/, "");
      return `${JSON.stringify(key)}:${this.read(item, below(place, key), depth)}`;
    });
    return `{${members.join()}}`;
  }

  private repeat(pointer: string): string {
    const text = this.texts.get(pointer);
    if (text === undefined) throw new Error("it points at nothing");
    return this.counted(text);
  }

  private counted(text: string): string {
    this.repeated += text.length;
    if (this.repeated > MOST_REPEATED_CHARACTERS) throw new Error("it repeats more than 64 MB");
    return text;
  }
}

function below(place: string, key: string | number): string {
  return `${place}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
