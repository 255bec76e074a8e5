import { lookup } from "node:dns";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { isIP, type LookupFunction } from "node:net";

interface DownloadOptions {
  mayConnectTo: (address: string) => boolean;
  signal: AbortSignal;
}

const MOST_REDIRECTS = 5;
const REQUEST_HEADERS = {
  accept: "text/markdown, text/plain, text/html, */*",
  "accept-encoding": "identity",
  "user-agent": "crucible",
  // A connection kept open would be used again without its address being judged.
  connection: "close",
};

/** The body at an https URL. Each redirect is judged afresh. Throws the reason for a refusal. */
export async function download(location: string, options: DownloadOptions): Promise<IncomingMessage> {
  let url = new URL(location);
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects += 1) {
    const response = await request(url, options);
    const { statusCode = 0, headers } = response;
    if (statusCode === 200) return response;
    response.destroy();
    if (statusCode < 300 || statusCode > 399 || !headers.location) throw new Error(`the server answered ${statusCode}`);
    url = new URL(headers.location, url);
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

function request(url: URL, { mayConnectTo, signal }: DownloadOptions): Promise<IncomingMessage> {
  if (url.protocol !== "https:") throw new Error(`only https is fetched, not ${url.protocol.slice(0, -1)}`);
  if (url.username || url.password) throw new Error("the URL holds credentials");
  const host = url.hostname.replace(/^\[|\]$/g, "");
  if (isIP(host) && !mayConnectTo(host)) throw notPublic(host);
  return new Promise((resolve, reject) => {
    const options = { headers: REQUEST_HEADERS, lookup: guardedLookup(mayConnectTo), signal };
    get(url, options, resolve).on("error", reject);
  });
}

/** The socket connects to the very addresses that were judged, so a second DNS answer cannot differ. */
function guardedLookup(mayConnectTo: DownloadOptions["mayConnectTo"]): LookupFunction {
  return (host, options, done) =>
    lookup(host, options, (error, found, family) => {
      if (error) return done(error, found, family);
      const addresses = typeof found === "string" ? [found] : found.map(({ address }) => address);
      done(addresses.every((address) => mayConnectTo(address)) ? null : notPublic(host), found, family);
    });
}

function notPublic(host: string): Error {
  return new Error(`${host} is not a public address`);
}
