// JSON in which nothing long is written twice. A repeated value is {"$same": pointer to where it first stood}, and a
// sealed vote is {"$sealed": the vote} in place of its base64. A key of the data that starts with $ gets one more.

const SHORTEST_SHARED = 48;
const DEEPEST = 200;
/** Pointers to pointers can double a text at each step, so a small file could otherwise fill the memory. */
const MOST_REPEATED_CHARACTERS = 64 * 1024 * 1024;

type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export class SharedJsonWriter {
  private readonly firstPlaces = new Map<string, string>();

  /** `place` is the pointer to the value itself. */
  write(value: Json, place: string): Json {
    const text = JSON.stringify(value);
    const first = this.firstPlaces.get(text);
    if (first !== undefined && first.length + '{"$same":""}'.length < text.length) return { $same: first };
    if (text.length >= SHORTEST_SHARED) this.firstPlaces.set(text, place);
    if (Array.isArray(value)) return value.map((item, index) => this.write(item, below(place, index)));
    if (value === null || typeof value !== "object") return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        const vote = key === "sealed" ? unsealed(item) : undefined;
        const written = this.write(vote ?? item, below(place, key));
        return [key.startsWith("$") ? `$${key}` : key, vote === undefined ? written : { $sealed: written }];
      }),
    );
  }
}

export class SharedJsonReader {
  private readonly texts = new Map<string, string>();
  private repeated = 0;

  /** The plain JSON text of what the writer made. Throws at a pointer to nothing, and past the limits. */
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

/** The JSON that this base64 holds, if writing that JSON out again gives the same base64. */
function unsealed(sealed: Json): Json | undefined {
  if (typeof sealed !== "string") return undefined;
  try {
    const vote: Json = JSON.parse(Buffer.from(sealed, "base64").toString());
    return vote !== null && Buffer.from(JSON.stringify(vote)).toString("base64") === sealed ? vote : undefined;
  } catch {
    return undefined;
  }
}

function below(place: string, key: string | number): string {
  return `${place}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
