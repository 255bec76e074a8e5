import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { MAX_STREAM_BYTES } from "../process/processes.ts";
import { readAtMost } from "../process/streams.ts";
import type { Observed } from "./matchers.ts";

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

const CONNECT_MS = 5000;

/** A service may listen on either address, whichever `localhost` means here. */
async function connectTo(port: number): Promise<Socket | undefined> {
  for (const host of ["127.0.0.1", "::1"]) {
    const socket = connect({ host, port });
    try {
      await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_MS) });
      return socket;
    } catch {
      socket.destroy();
    }
  }
  return undefined;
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

/** One request on its own connection, so no proxy is asked and no redirect is followed. */
export async function exchange(
  { port, path, method = "GET", headers = {}, body }: LoopbackRequest,
  { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal | undefined },
): Promise<LoopbackResponse> {
  const socket = await connectTo(port);
  if (!socket) throw new Error(`nothing listens on port ${port}`);
  let late: Error | undefined;
  const deadline = setTimeout(() => {
    late = new Error(`the response did not end within ${timeoutMs / 1000} s`);
    socket.destroy();
  }, timeoutMs);
  try {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const length = body === undefined ? {} : { "content-length": Buffer.byteLength(body) };
      const target = { host: "localhost", port, defaultPort: 80, method, path: path.replace(/[^!-~]+/g, encodeURI) };
      request({ ...target, headers: { ...length, ...headers }, signal, createConnection: () => socket }, resolve)
        .on("error", reject)
        .on("close", () => reject(new Error("the connection was closed")))
        .end(body);
    });
    const { bytes, truncated } = await readAtMost(response, MAX_STREAM_BYTES);
    // A body that ends with its connection looks complete when the deadline or an abort cuts it.
    signal?.throwIfAborted();
    if (late) throw late;
    const received = { text: bytes.toString(), truncated };
    return { status: response.statusCode ?? 0, headers: response.headersDistinct, body: received };
  } catch (error) {
    throw late ?? error;
  } finally {
    clearTimeout(deadline);
    socket.destroy();
  }
}
