import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { Observed } from "./matchers.ts";
import { readBody } from "./response-body.ts";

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
  let late: Error | undefined;
  const deadline = setTimeout(() => {
    late = new Error(`the response did not end within ${timeoutMs / 1000} s`);
    socket.destroy();
  }, timeoutMs);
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
    if (late) throw late;
    return { status: response.statusCode ?? 0, headers: response.headersDistinct, body: received };
  } catch (error) {
    throw late ?? error;
  } finally {
    clearTimeout(deadline);
    socket.destroy();
  }
}
