import { git, type GitPlace, lines } from "./git.ts";

/** By hash. A blob that was never stored has no size. */
export async function blobSizes(
  place: GitPlace,
  blobs: ({ hash: string } | undefined)[],
): Promise<Map<string, number>> {
  const input = blobs.map((blob) => (blob ? `${blob.hash}\n` : "")).join("");
  const query = ["cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)"];
  const answers = lines(input && (await git(place, query, { input }))).map((line) => line.split(" "));
  return new Map(answers.filter(([, size]) => size !== "missing").map(([hash = "", size]) => [hash, Number(size)]));
}

/** Hands over the content of each object in turn, holding one at a time. `names` are raw. One that is missing is passed over. */
export async function readBlobs(
  place: GitPlace,
  names: string[],
  take: (bytes: Buffer, index: number) => void,
  type: "blob" | "tree" = "blob",
): Promise<void> {
  if (names.length === 0) return;
  let pending = "";
  let needed = 0;
  let index = 0;
  const onOutput = (raw: string): void => {
    pending += raw;
    while (pending.length > needed && pending.includes("\n")) {
      const start = pending.indexOf("\n") + 1;
      const size = /^\w+ (\w+) (\d+)\n$/.exec(pending.slice(0, start));
      needed = size ? start + Number(size[2]) : start - 1;
      if (pending.length <= needed) return;
      if (size?.[1] === type) take(Buffer.from(pending.slice(start, needed), "latin1"), index);
      [pending, needed, index] = [pending.slice(needed + 1), 0, index + 1];
    }
  };
  await git(place, ["cat-file", "--batch", "--buffer"], { input: `${names.join("\n")}\n`, onOutput });
}
