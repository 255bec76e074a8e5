import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createProxy } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import tls from "node:tls";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { download } from "../../../src/workflows/discovery/download.ts";
import { fetchSource } from "../../../src/workflows/discovery/sources.ts";
import { scratchFolder } from "../../support/project.ts";

const NEW_CERTIFICATE =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert -subj /CN=test " +
  "-addext subjectAltName=IP:127.0.0.1,DNS:docs.example,DNS:localhost";

// No name is put to a real resolver: those with a dot are unknown, as they are behind some proxies.
vi.mock("node:dns/promises", async (original) => {
  const { lookup } = await original();
  return {
    lookup: (host, options) =>
      /\.[a-z]+$/.test(host) ? Promise.reject(new Error("ENOTFOUND")) : lookup(host, options),
  };
});
beforeEach(() => {
  for (const name of ["HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

/** An https server on loopback that this process trusts. `/go?URL` redirects, `/loop` does so for ever, `/hang` never ends. */
async function serve() {
  const root = scratchFolder();
  execFileSync("openssl", NEW_CERTIFICATE.split(" "), { cwd: root, stdio: "pipe" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(root, name)));
  const seen = { connections: 0, paths: [] };
  const server = createServer({ key, cert }, (request, response) => {
    const [path, target] = request.url.split("?");
    seen.paths.push(path);
    if (path === "/go" || path === "/loop") response.writeHead(302, { location: target ?? "/loop" }).end();
    else if (path === "/hang") response.write("start");
    else response.writeHead(path === "/docs" ? 200 : 404).end("the manual");
  }).on("connection", () => (seen.connections += 1));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const connectSecurely = tls.connect;
  vi.spyOn(tls, "connect").mockImplementation((options) => connectSecurely({ ...options, ca: cert }));
  const { port } = server.address();
  const get = (path: string, options = {}) =>
    download(`https://127.0.0.1:${port}${path}`, {
      mayConnectTo: (address) => address === "127.0.0.1",
      signal: new AbortController().signal,
      ...options,
    });
  return { root, port, seen, get };
}

it("follows a redirect to the document", async () => {
  const { get } = await serve();
  expect(await text(await get("/go?/docs"))).toBe("the manual");
});

it("says why it gave up on a loop or a missing page", async () => {
  const { get } = await serve();
  await expect(get("/loop")).rejects.toThrow("redirects more than 5 times");
  await expect(get("/missing")).rejects.toThrow("answered 404");
});

it("judges each redirect afresh", async () => {
  const { get, port, seen } = await serve();
  await expect(get(`/go?http://127.0.0.1:${port}/docs`)).rejects.toThrow("only https");
  await expect(get(`/go?https://a:b@127.0.0.1:${port}/docs`)).rejects.toThrow("credentials");
  for (const host of ["127.0.0.1", "localhost"]) {
    const answers = [true];
    const mayConnectTo = () => answers.pop() ?? false;
    await expect(get(`/go?https://${host}:${port}/docs`, { mayConnectTo })).rejects.toThrow("not a public address");
  }
  expect(seen.paths).not.toContain("/docs");
});

it("stops reading an endless answer when told to", async () => {
  const { get } = await serve();
  const controller = new AbortController();
  const reading = text(await get("/hang", { signal: controller.signal }));
  controller.abort();
  await expect(reading).rejects.toThrow(/abort/);
});

it("never connects to this machine for a source, however it is spelled", async () => {
  const { root, port, seen } = await serve();
  for (const host of ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"]) {
    expect(await fetchSource(`https://${host}:${port}/docs`, { root })).toEqual({
      ok: false,
      reason: expect.stringContaining("not a public address"),
    });
  }
  expect(seen.connections).toBe(0);
});

it("connects to the address that it judged for a name", async () => {
  const { get, port } = await serve();
  const mayConnectTo = (address) => ["127.0.0.1", "::1"].includes(address);
  expect(await text(await get(`/go?https://localhost:${port}/docs`, { mayConnectTo }))).toBe("the manual");
});

describe("behind a proxy", () => {
  /** Whatever is asked for, the tunnel leads to the test's own server. */
  async function proxied({ answers = true } = {}) {
    const site = await serve();
    const tunnels = [];
    const proxy = createProxy().on("connect", ({ url, headers }, client) => {
      tunnels.push([url, headers["proxy-authorization"]]);
      client.on("error", () => {});
      onTestFinished(() => void client.destroy());
      if (!answers) return;
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(connect(site.port, "127.0.0.1").on("error", () => {})).pipe(client);
    });
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    vi.stubEnv("HTTPS_PROXY", `http://pat:sesame@127.0.0.1:${proxy.address().port}`);
    return { ...site, tunnels };
  }

  it("fetches a name that only the proxy can look up", async () => {
    const { root, tunnels } = await proxied();
    expect(await fetchSource("https://docs.example/docs", { root })).toMatchObject({ ok: true, content: "the manual" });
    expect(tunnels).toEqual([["docs.example:443", `Basic ${btoa("pat:sesame")}`]]);
  });

  it("goes straight to a host that NO_PROXY lists", async () => {
    const { get, tunnels } = await proxied();
    vi.stubEnv("no_proxy", ".example.org, 127.0.0.1");
    expect(await text(await get("/docs"))).toBe("the manual");
    expect(tunnels).toEqual([]);
  });

  it("asks the proxy for no private address or name", async () => {
    const { root, port, tunnels } = await proxied();
    for (const host of ["127.0.0.1", "localhost", "wiki.internal"]) {
      const { reason } = await fetchSource(`https://${host}:${port}/docs`, { root });
      expect(reason).toContain("not a public address");
    }
    expect(tunnels).toEqual([]);
  });

  it("stops waiting for a silent proxy when told to", async () => {
    const { get, tunnels } = await proxied({ answers: false });
    const controller = new AbortController();
    const waiting = get("/docs", { signal: controller.signal });
    await vi.waitFor(() => expect(tunnels).toHaveLength(1));
    controller.abort();
    await expect(waiting).rejects.toThrow(/abort|destroyed/);
  });
});
