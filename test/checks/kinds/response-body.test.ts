import { spawnSync } from "node:child_process";
import { afterEach, describe, expect, it, vi } from "vitest";
import { pass } from "../support.ts";

const HANDLER = `
const zlib = require("zlib");
const packers = { gzip: zlib.gzipSync, br: zlib.brotliCompressSync, deflate: zlib.deflateSync, raw: zlib.deflateRawSync };
const handle = ({ url, headers }, response) => {
  const name = url.slice(1);
  const send = (head, body) => response.writeHead(200, head).end(body);
  if (packers[name]) return send({ "content-encoding": name.replace("raw", "deflate") }, packers[name]('{"salary":1}'));
  if (name === "bomb") return send({ "content-encoding": "gzip" }, zlib.gzipSync(" ".repeat(11e6) + "salary"));
  if (name === "broken") return send({ "content-encoding": "gzip" }, "salary");
  if (name === "latin") return send({ "content-type": "text/plain; charset=ISO-8859-1" }, Buffer.from("Café", "latin1"));
  if (name === "meta") return send({ "content-type": "text/html" }, Buffer.from('<meta charset="latin1">Café', "latin1"));
  send({}, "accepts " + headers.accept);
};`;
const LISTEN = '.listen(process.env.PORT, "127.0.0.1");';
const files = { "plain.cjs": `${HANDLER}\nrequire("http").createServer(handle)${LISTEN}` };
const plan = { services: { app: { run: "node plain.cjs" } } };
const get = (path, expected) => ({ http: { service: "app", path }, expect: expected });
const hasOpenssl = spawnSync("openssl", ["version"]).status === 0;

afterEach(() => vi.unstubAllEnvs());

describe("a response", () => {
  it("is judged as a browser would show it", async () => {
    const packed = ["/gzip", "/br", "/deflate", "/raw"].map((path) => get(path, { json: { salary: 1 } }));
    const spelt = ["/latin", "/meta"].map((path) => get(path, { body: { contains: "Café" } }));
    const { reasons } = await pass([...packed, ...spelt, get("/", { body: { equals: "accepts */*" } })], {
      files,
      plan,
    });
    expect(reasons).toEqual(Array(7).fill(""));
  });

  it("never passes for lacking what could not be decoded", async () => {
    const checks = ["/gzip", "/bomb", "/broken"].map((path) => get(path, { body: { not: "salary" } }));
    const { reasons } = await pass([...checks, get("/broken", { status: 200 })], { files, plan });
    expect(reasons).toEqual([
      expect.stringContaining('got "{\\"salary'),
      expect.stringContaining("over 10 MB"),
      expect.stringContaining("cannot be decoded"),
      "",
    ]);
  });

  it.runIf(hasOpenssl)("comes over TLS from a service that speaks it", async () => {
    const keys = '{ key: require("fs").readFileSync("key"), cert: require("fs").readFileSync("cert") }';
    const { reasons } = await pass([get("/gzip", { json: { salary: 1 } })], {
      files: { "tls.cjs": `${HANDLER}\nrequire("https").createServer(${keys}, handle)${LISTEN}` },
      plan: {
        prepare:
          "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=a",
        services: { app: { run: "node tls.cjs", ready: "/" } },
      },
    });
    expect(reasons).toEqual([""]);
  });
});

it("keeps the user's proxy off loopback, and its exceptions as they were", async () => {
  vi.stubEnv("http_proxy", "http://proxy.invalid");
  vi.stubEnv("no_proxy", "intranet");
  const expected = { stdout: { equals: "intranet,localhost,127.0.0.1,::1" } };
  expect((await pass([{ run: "echo $no_proxy", expect: expected }])).reasons).toEqual([""]);
});

it("holds a service's input open", async () => {
  const { statuses } = await pass([{ run: "sleep 0.1; test ! -e ended" }], {
    plan: { services: { app: { run: "touch up; cat; touch ended", ready: { run: "test -e up" } } } },
  });
  expect(statuses).toEqual(["PASS"]);
});

describe("a matcher", () => {
  const run = String.raw`printf '\357\273\277errors: \033[33m3\033[0m\r\ndone\r\n'`;
  const statusesOf = async (...matchers) =>
    (await pass(matchers.map((stdout) => ({ run, expect: { stdout } })))).statuses;

  it("sees no colour code, CR or BOM", async () => {
    expect(await statusesOf({ not: "errors: [1-9]" }, { equals: "errors: 3\ndone" })).toEqual(["FAIL", "PASS"]);
  });

  it("sees the ones that it names", async () => {
    const statuses = await statusesOf(
      { not: "\\x1b\\[" },
      { not: { contains: "\r" } },
      { contains: "[33m" },
      "^\\uFEFF",
    );
    expect(statuses).toEqual(["FAIL", "FAIL", "PASS", "PASS"]);
  });
});
