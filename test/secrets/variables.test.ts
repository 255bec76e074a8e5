import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { hideEnvFiles } from "../../src/evidence/env-files.ts";
import { redact } from "../../src/evidence/redaction.ts";
import { secretsOfEnvFile } from "../../src/secrets/variables.ts";
import { createProject } from "../support/project.ts";

it.each([
  ["SMTP", "plainvalue9912x"],
  ["SEED", "qwzxkjhgfdsa"],
  ["DB_PASSWORD", "purple-monkey-dishwasher"],
  ["DB_PASSWORD", "4815162342"],
  ["SENTRY", "https://4f2a@o12.ingest.example.com/7"],
])("takes %s=%s for a secret", (name, value) => expect(secretsOfEnvFile({ [name]: value })).toEqual([value]));

it.each([
  ["TIMEOUT", "3000000"],
  ["DEBUG", "false"],
  ["NODE_ENV", "development"],
  ["DB_PASSWORD", "postgres"],
  ["JWT_SECRET", "change-me"],
  ["REGION", "us-east-1"],
  ["APP_NAME", "My Little Shop"],
  ["UPLOADS", "./data/uploads"],
  ["API", "http://localhost:3000/api"],
  ["DATABASE_URL", "postgres://postgres:postgres@db:5432/shop"],
  ["OTHER", "${API}/v2"],
])("does not take %s=%s for one", (name, value) => expect(secretsOfEnvFile({ [name]: value })).toEqual([]));

it("knows a URL's password by itself", () => {
  expect(secretsOfEnvFile({ DB: "postgres://app:Zq8v%40Lm2p@localhost/shop" })).toEqual(["Zq8v%40Lm2p", "Zq8v@Lm2p"]);
});

it("masks the values of every ignored .env file, however it was saved, and waits on no pipe", async () => {
  const project = createProject({
    ".gitignore": ".env*\n!.env.defaults\n",
    "api/a.js": "",
    ".env.defaults": "A=tracked9x1",
  });
  project.write({
    ".env": '\uFEFFA=first9x1\r\n# Pat\'s note\r\n\r\nexport B="second9x1" # why\r\nnot a setting\rC=third#9x1',
    "api/.env.local": Buffer.from("\uFEFFD='fourth9x1'\n", "utf16le"),
  });
  execFileSync("mkfifo", [`${project.root}/.env.pipe`]);
  await hideEnvFiles(project);
  expect(redact("first9x1 second9x1 third#9x1 fourth9x1 tracked9x1")).toBe(`${"[REDACTED] ".repeat(4)}tracked9x1`);
});

it("reads the .env files in a wholly ignored folder, but not those of dependencies", async () => {
  const project = createProject({ ".gitignore": "secrets/\nnode_modules/\n" });
  project.write({ "secrets/prod/app.env": "A=fifth9x1", "node_modules/lib/.env": "B=sixth9x1" });
  await hideEnvFiles(project);
  expect(redact("fifth9x1 sixth9x1")).toBe("[REDACTED] sixth9x1");
});
