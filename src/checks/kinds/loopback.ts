import * as zlib from "node:zlib";
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { Readable, type Transform } from "node:stream";
import type { Observed } from "./matchers.ts";
import { messageOf } from "../../errors.ts";
import { LONGEST_TIMER_MS, MAX_STREAM_BYTES } from "../../process/processes.ts";
import { readAtMost } from "../../process/streams.ts";

export interface LoopbackRequest {
  port: number;
  path: string;
  method?: string;
  headers?: Record<string, string>;
  body?: string | undefined;
}

export interface LoopbackResponse {
  status: number;
  headers: NodeJS.Dict<string[]>;
  body: Observed;
}

interface RequestLimits {
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

const CONNECT_MS = 5000;
/** What curl sends. Many servers answer 404 or 406 to a request that accepts nothing. */
const USUAL_HEADERS = { accept: "*/*", "user-agent": "crucible" };

async function onceOpen(socket: Socket, event: string): Promise<Socket | undefined> {
  try {
    await once(socket, event, { signal: AbortSignal.timeout(CONNECT_MS) });
    return socket;
  } catch {
    socket.destroy();
    return undefined;
  }
}

/** A service may listen on either address, whichever `localhost` means here. */
async function connectTo(port: number): Promise<Socket | undefined> {
  const open = (host: string): Promise<Socket | undefined> => onceOpen(connect({ host, port }), "connect");
  return (await open("127.0.0.1")) ?? open("::1");
}

export async function acceptsConnections(port: number): Promise<boolean> {
  const socket = await connectTo(port);
  socket?.destroy();
  return socket !== undefined;
}

export async function freePort(taken: readonly (number | undefined)[]): Promise<number> {
  for (;;) {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const { port } = server.address() as AddressInfo;
    await once(server.close(), "close");
    if (!taken.includes(port) && !(await acceptsConnections(port))) return port;
  }
}

/** A local service's certificate is its own, so it is not verified. Gives nothing if the port does not speak TLS. */
async function connectOverTls(port: number): Promise<Socket | undefined> {
  const [socket, tls] = await Promise.all([connectTo(port), import("node:tls")]);
  return (
    socket && onceOpen(tls.connect({ socket, servername: "localhost", rejectUnauthorized: false }), "secureConnect")
  );
}

/**
 * One request on its own connection, so no proxy is asked and no redirect is followed. A server that speaks TLS drops a
 * plain request or answers 400, and only one that completes a handshake is asked a second time.
 */
export async function exchange(sent: LoopbackRequest, limits: RequestLimits): Promise<LoopbackResponse> {
  const socket = await connectTo(sent.port);
  if (!socket) throw new Error(`nothing listens on port ${sent.port}`);
  const started = performance.now();
  const plain = exchangeOn(socket, sent, limits);
  const mayWantTls = await plain.then(
    ({ status, body }) => status === 400 && /HTTPS|SSL|TLS/.test(body.text),
    () => !limits.signal?.aborted && performance.now() - started < limits.timeoutMs,
  );
  const secure = mayWantTls ? await connectOverTls(sent.port) : undefined;
  return secure ? exchangeOn(secure, sent, limits) : plain;
}

async function exchangeOn(
  socket: Socket,
  { port, path, method = "GET", headers = {}, body }: LoopbackRequest,
  { timeoutMs, signal }: RequestLimits,
): Promise<LoopbackResponse> {
  const deadline = AbortSignal.timeout(Math.min(Math.ceil(timeoutMs), LONGEST_TIMER_MS));
  deadline.addEventListener("abort", () => socket.destroy());
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
      const target = { host: "localhost", port, defaultPort: 80, method, path: path.replace(/[^!-~]+/g, encodeURI) };
      request(
        { ...target, headers: { ...USUAL_HEADERS, ...length, ...headers }, signal, createConnection: () => socket },
        resolve,
      )
        .on("error", reject)
        .on("close", () => reject(new Error("the connection was closed")))
        .end(body);
    });
    const received = await readBody(response);
    // A body that ends with its connection looks complete when the deadline or an abort cuts it.
    signal?.throwIfAborted();
    deadline.throwIfAborted();
    return { status: response.statusCode ?? 0, headers: response.headersDistinct, body: received };
  } catch (error) {
    throw deadline.aborted ? new Error(`the response did not end within ${timeoutMs / 1000} s`) : error;
  } finally {
    socket.destroy();
  }
}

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

/** A response's body as a browser would show it. */
async function readBody(response: IncomingMessage): Promise<Observed> {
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
