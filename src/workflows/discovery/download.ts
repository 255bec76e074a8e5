import { lookup } from "node:dns/promises";
import { BlockList, isIP, type LookupFunction } from "node:net";
import type { Readable } from "node:stream";
import { Agent, type Dispatcher, ProxyAgent } from "undici";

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
  const notPublic = new Error(`${host} is not a public address`);
  const proxy = proxyFor(url);
  const addresses = await lookup(host, { all: true }).catch((error: unknown) => {
    // Behind a proxy this machine may be unable to look up any public name. Then the name is all there is to judge.
    if (!proxy) throw error;
    if (PRIVATE_NAME.test(host)) throw notPublic;
    return [];
  });
  if (!addresses.every(({ address }) => mayConnectTo(address))) throw notPublic;
  // The socket connects to the very addresses that were judged, so a second DNS answer cannot differ.
  const judged: LookupFunction = (_host, _options, done) => done(null, addresses);
  const dispatcher = proxy ? new ProxyAgent(proxy) : new Agent({ connect: { lookup: judged, autoSelectFamily: true } });
  // A request's own signal is not heard until it has a connection.
  signal.throwIfAborted();
  signal.addEventListener("abort", () => void dispatcher.destroy(signal.reason).catch(() => {}), { once: true });
  const path = url.pathname + url.search;
  return dispatcher.request({ origin: url.origin, path, method: "GET", headers: REQUEST_HEADERS, reset: true, signal });
}

/** The proxy that `HTTPS_PROXY` names, unless `NO_PROXY` lists the host or a domain above it. */
function proxyFor({ hostname, port }: URL): string | undefined {
  const { https_proxy, HTTPS_PROXY, no_proxy, NO_PROXY } = process.env;
  const proxy = https_proxy || HTTPS_PROXY;
  const names = [`.${hostname}`, `.${hostname}:${port || 443}`];
  const isExcepted = (no_proxy || NO_PROXY || "")
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => entry === "*" || names.some((name) => name.endsWith(`.${entry.replace(/^\*?\./, "")}`)));
  if (!proxy || isExcepted) return undefined;
  const address = proxy.includes("://") ? proxy : `http://${proxy}`;
  if (!/^https?:/i.test(address) || !URL.canParse(address)) throw new Error("HTTPS_PROXY is not an http or https URL");
  return address;
}

/** IANA's special-purpose ranges, and Azure's host endpoint, which looks public. */
const RESERVED = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
  192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
  2001::/23 2001:db8::/32 2002::/16 3fff::/20`;
/** Every other IPv6 address is local, or wraps an IPv4 address that could be. */
const GLOBAL_IPV6 = "2000::/3";

export function isPublicAddress(address: string): boolean {
  if (isIP(address) === 0 || isInRanges(address, RESERVED)) return false;
  return isIP(address) === 4 || isInRanges(address, GLOBAL_IPV6);
}

function isInRanges(address: string, ranges: string): boolean {
  const family = (text: string): "ipv4" | "ipv6" => (isIP(text) === 4 ? "ipv4" : "ipv6");
  const list = new BlockList();
  for (const range of ranges.split(/\s+/)) {
    const [network = "", bits] = range.split("/");
    list.addSubnet(network, Number(bits), family(network));
  }
  return list.check(address, family(address));
}
