import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import type { Readable } from "node:stream";
import { Agent, type Dispatcher, ProxyAgent } from "undici";
import { proxyFor } from "./proxy.ts";

interface DownloadOptions {
  mayConnectTo: (address: string) => boolean;
  signal: AbortSignal;
}

const MOST_REDIRECTS = 5;
const REQUEST_HEADERS = {
  accept: "text/markdown, text/plain, text/html, */*",
  "accept-encoding": "identity",
  "user-agent": "crucible",
};
const PRIVATE_NAME = /^[^.]+\.?$|\.(?:localhost|local|localdomain|internal|intranet|lan|corp|home|arpa|svc)\.?$/;

/** The body at an https URL. Each redirect is judged afresh. Throws the reason for a refusal. */
export async function download(location: string, options: DownloadOptions): Promise<Readable> {
  let url = new URL(location);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects += 1) {
    const { statusCode, headers, body } = await request(url, options);
    if (statusCode === 200) return body;
    body.on("error", () => {}).destroy();
    if (statusCode < 300 || statusCode > 399 || !headers.location) throw new Error(`the server answered ${statusCode}`);
    url = new URL(String(headers.location), url);
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

async function request(url: URL, { mayConnectTo, signal }: DownloadOptions): Promise<Dispatcher.ResponseData> {
  if (url.protocol !== "https:") throw new Error(`only https is fetched, not ${url.protocol.slice(0, -1)}`);
  if (url.username || url.password) throw new Error("the URL holds credentials");
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const proxy = proxyFor(url);
  const addresses = await lookup(host, { all: true }).catch((error: unknown) => {
    // Behind a proxy this machine may be unable to look up any public name. Then the name is all there is to judge.
    if (!proxy) throw error;
    if (PRIVATE_NAME.test(host)) throw notPublic(host);
    return [];
  });
  if (!addresses.every(({ address }) => mayConnectTo(address))) throw notPublic(host);
  // The socket connects to the very addresses that were judged, so a second DNS answer cannot differ.
  const judged: LookupFunction = (_host, _options, done) => done(null, addresses);
  const dispatcher = proxy ? new ProxyAgent(proxy) : new Agent({ connect: { lookup: judged, autoSelectFamily: true } });
  // A request's own signal is not heard until it has a connection.
  signal.throwIfAborted();
  signal.addEventListener("abort", () => void dispatcher.destroy(signal.reason).catch(() => {}), { once: true });
  const path = url.pathname + url.search;
  return dispatcher.request({ origin: url.origin, path, method: "GET", headers: REQUEST_HEADERS, reset: true, signal });
}

function notPublic(host: string): Error {
  return new Error(`${host} is not a public address`);
}
