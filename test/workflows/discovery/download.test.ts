import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, globalAgent } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it, onTestFinished } from "vitest";
import { download } from "../../../src/workflows/discovery/download.ts";
import { fetchSource } from "../../../src/workflows/discovery/sources.ts";
import { scratchFolder } from "../../support/project.ts";

const NEW_CERTIFICATE =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key -out cert -subj /CN=test " +
  "-addext subjectAltName=IP:127.0.0.1";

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
  globalAgent.options.ca = cert;
  const { port } = server.address();
  const get = (path: string, options = {}) =>
    download(`https://127.0.0.1:${port}${path}`, {
      mayConnectTo: (address) => address === "127.0.0.1",
      signal: new AbortController().signal,
      ...options,
    });
  return { root, port, seen, get };
}

it("follows redirects to the document, but not for ever", async () => {
  const { get } = await serve();
  expect(await text(await get("/go?/docs"))).toBe("the manual");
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
