// A response's body as a browser would show it.
import type { IncomingMessage } from "node:http";
import { Readable, type Transform } from "node:stream";
import * as zlib from "node:zlib";
import { messageOf } from "../../errors.ts";
import { MAX_STREAM_BYTES } from "../../process/processes.ts";
import { readAtMost } from "../../process/streams.ts";
import type { Observed } from "./matchers.ts";

/** Servers disagree on whether `deflate` has zlib's header, and Node reads `zstd` from 22.15. */
const DECOMPRESSORS: Record<string, ((bytes: Buffer) => Transform | undefined) | undefined> = {
  gzip: () => zlib.createGunzip(),
  "x-gzip": () => zlib.createGunzip(),
  deflate: (bytes) => ((bytes.readUInt8() & 0x0f) === 8 ? zlib.createInflate() : zlib.createInflateRaw()),
  br: () => zlib.createBrotliDecompress(),
  zstd: () => (zlib as { createZstdDecompress?: () => Transform }).createZstdDecompress?.(),
};
const DECLARED_IN_PAGE = /<meta\b[^>]*\bcharset\s*=\s*["']?([\w-]+)|^<\?xml[^>]*\bencoding=["']([\w-]+)/i;
const REACH_OF_DECLARATION = 1024;

function charsetOf(contentType: string, bytes: Buffer): string {
  const inHeader = /;\s*charset="?([^\s";]+)/i.exec(contentType)?.[1];
  const start = /html|xml/i.test(contentType) ? bytes.toString("latin1", 0, REACH_OF_DECLARATION) : "";
  const [, inHtml, inXml] = DECLARED_IN_PAGE.exec(start) ?? [];
  return inHeader ?? inHtml ?? inXml ?? "utf-8";
}

export async function readBody(response: IncomingMessage): Promise<Observed> {
  let { bytes, truncated } = await readAtMost(response, MAX_STREAM_BYTES);
  const encodings = (response.headers["content-encoding"] ?? "").toLowerCase().match(/[\w-]+/g) ?? [];
  try {
    for (const encoding of encodings.filter((name) => name !== "identity").reverse()) {
      if (bytes.length === 0) break;
      const decompressor = DECOMPRESSORS[encoding]?.(bytes);
      if (!decompressor) throw new Error(`the content-encoding ${encoding} is not supported`);
      ({ bytes, truncated } = await readAtMost(Readable.from([bytes]).pipe(decompressor), MAX_STREAM_BYTES));
    }
    const charset = charsetOf(response.headers["content-type"] ?? "", bytes);
    return { text: new TextDecoder(charset, { ignoreBOM: true }).decode(bytes), truncated };
  } catch (error) {
    return { text: bytes.toString(), truncated, undecodable: messageOf(error) };
  }
}
