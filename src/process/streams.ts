import type { Readable } from "node:stream";

/** The first `limit` bytes, and whether more followed. The stream is closed without reading the rest. */
export async function readAtMost(stream: Readable, limit: number): Promise<{ bytes: Buffer; truncated: boolean }> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limit) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, limit)), truncated: size > limit };
}
