import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../support/project.ts";
import { expectDead, pass } from "./support.ts";
import { EnvironmentError } from "../../src/errors.ts";

const SERVER = `
require("fs").writeFileSync("pid", String(process.pid));
let warming = 2;
require("http").createServer(async (request, response) => {
  let body = "";
  for await (const chunk of request) body += chunk;
  console.log("served " + request.url);
  if (request.url === "/ready") return response.writeHead(warming-- > 0 ? 503 : 200).end();
  if (request.url === "/moved") return response.writeHead(302, { location: "/", "set-cookie": "sid=8f14e45fceea167a5a36" }).end();
  if (request.url === "/endless") return response.write("start");
  if (request.url === "/crash") throw new Error("out of cheese");
  response.end(JSON.stringify({ url: request.url, method: request.method, type: request.headers["content-type"], body, warm: warming < 0, list: [{ a: 1, b: 2 }] }));
}).listen(process.env.PORT, process.argv[2] ?? "127.0.0.1");`;

const files = { "server.cjs": SERVER };
const app = { run: "node server.cjs" };
const get = (path, expected, more = {}) => ({ http: { service: "app", path, ...more }, expect: expected });
const hasIpv6 = Object.values(networkInterfaces())
  .flat()
  .some((entry) => entry.address === "::1");

it("judges responses once the service is ready, then stops it", async () => {
  const { reasons, stored, root } = await pass(
    [
      get("/", { status: 200, json: { warm: true, list: [{ a: 1 }] } }),
      get(
        "/é x",
        { json: { url: "/%C3%A9%20x", method: "DELETE", type: "application/json", body: '{"n":1}' } },
        { method: "delete", body: { n: 1 } },
      ),
      get("/moved", { status: 302, headers: { Location: { equals: "/" } } }),
      get("/", { status: 201, json: { list: [{ a: "1" }] } }),
      get("/", { json: { list: [], absent: null } }),
      get("/moved", { json: { a: 1 } }),
      get("/moved", { headers: { "set-cookie": "HttpOnly" } }),
    ],
    { files, plan: { services: { app: { ...app, ready: "/ready" } } } },
  );
  expect(reasons.slice(0, -1)).toEqual([
    "",
    "",
    "",
    'expected status 201, got 200; expected json.list[0].a to be "1", got 1',
    "expected json.list to have 0 items, got 1; expected json.absent to be null, got nothing",
    "expected a JSON body, got nothing",
  ]);
  expect(reasons.at(-1)).toContain("expected header set-cookie to match /HttpOnly/");
  expect(stored["C7.txt"]).not.toContain("8f14e45f");
  expect(stored["C3.txt"]).toContain("request:\n| GET /moved\nheaders:\n| location: /\n");
  expect(stored["_service-app.txt"]).toContain("| served /moved");
  await expectDead(readFileSync(join(root, "pid"), "utf8"));
});

it("starts services in order and tells each the others' ports", async () => {
  const services = {
    "main-db": { run: 'echo $PORT > "$SCRATCH/db"; sleep 600', ready: { run: 'test -s "$SCRATCH/db"' } },
    app: { run: 'test "$(cat "$SCRATCH/db")" = "$PORT_MAIN_DB"; node server.cjs' },
  };
  const { statuses } = await pass([{ run: ": > /dev/tcp/127.0.0.1/$PORT_APP" }], { files, plan: { services } });
  expect(statuses).toEqual(["PASS"]);
});

it.runIf(hasIpv6)("reaches a service that binds only ::1", async () => {
  const { statuses } = await pass([get("/", { status: 200 })], {
    files,
    plan: { services: { app: { run: "node server.cjs ::1" } } },
  });
  expect(statuses).toEqual(["PASS"]);
});

it.each(["127.0.0.1", ...(hasIpv6 ? ["::1"] : [])])("never lets an older server on %s answer", async (host) => {
  const old = createServer((_request, response) => response.end("old")).listen(0, host);
  onTestFinished(() => void old.close());
  await once(old, "listening");
  const { port } = old.address();
  const running = pass([get("/", { status: 200 })], { files, plan: { services: { app: { ...app, port } } } });
  await expect(running).rejects.toThrow(EnvironmentError);
  await expect(running).rejects.toThrow(`Port ${port} is already in use`);
});

it("reports a service that dies at the start with its log", async () => {
  const { results, setupFailure, stored } = await pass([get("/", { status: 200 })], { plan: { services: { app } } });
  expect(setupFailure).toMatch(/^service app ended with exit status 1: "Error: Cannot find module/);
  expect(results[0]).toMatchObject({ status: "NOT_RUN", capture: "evidence/_service-app.txt" });
  expect(stored["_service-app.txt"]).toContain("MODULE_NOT_FOUND");
});

it("reports a service that never becomes ready", async () => {
  const { setupFailure } = await pass([{ run: "ls" }], {
    plan: { services: { app: { run: "sleep 600" } } },
    timeoutSeconds: 0.2,
  });
  expect(setupFailure).toContain("was not ready within 0.2 s: nothing listens on its $PORT");
});

it("explains a failure by the death of a service", async () => {
  const gone = 'while kill -0 "$(cat pid)" 2>/dev/null; do sleep 0.05; done; sleep 0.2';
  const checks = [get("/crash", { status: 200 }), { run: gone }, get("/", { status: 200 })];
  const { statuses, reasons } = await pass(checks, { files, plan: { services: { app } } });
  expect(statuses).toEqual(["FAIL", "PASS", "FAIL"]);
  expect(reasons[2]).toContain('service app ended with exit status 1: "Error: out of cheese"');
});

it.each(["an abort", "a store that fails"])("stops its services after %s", async (cause) => {
  const root = scratchFolder();
  const controller = new AbortController();
  const reason = new Error(cause);
  const trouble =
    cause === "an abort"
      ? { signal: controller.signal, store: async () => String(setTimeout(() => controller.abort(reason), 50)) }
      : { store: () => Promise.reject(reason) };
  const checks = [get("/", { status: 200 }), get("/endless", { status: 200 })];
  await expect(pass(checks, { root, files, plan: { services: { app } }, ...trouble })).rejects.toBe(reason);
  await expectDead(readFileSync(join(root, "pid"), "utf8"));
});
