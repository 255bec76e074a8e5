import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Redactor, redact, redactDeep, registerSecrets } from "../../src/evidence/redaction.ts";
import { DISGUISED_SECRETS, PLANTED_SECRETS } from "../support/secrets.ts";

Object.assign(process.env, {
  SHOP_API_KEY: "b1ue-wha1e-77",
  SHOP_KEY_FILE: "keys/shop-2.pem",
  SHOP_CREDENTIALS: "/home/demo/shop.json",
  SHOP_PASSWORD: "purple-monkey-dishwasher",
  SHOP_DB_PASSWORD: "postgres",
  SHOP_AUTH: "disabled",
  SHOP_REGION: "north-east-2",
});
const token = PLANTED_SECRETS[0].secret;

function throughStream(text: string, chunkSize: number) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, index) =>
    bytes.subarray(index * chunkSize, (index + 1) * chunkSize),
  );
  const redactor = new Redactor();
  return chunks.map((chunk) => redactor.write(chunk)).join("") + redactor.end();
}

it("masks the environment's secrets, but not its paths, words or settings", () => {
  const rest = "keys/shop-2.pem /home/demo/shop.json disabled north-east-2";
  expect(redact(`b1ue-wha1e-77 ${rest}`)).toBe(`[REDACTED] ${rest}`);
});

it("masks a password of several plain words in the environment", () => {
  expect(redact("purple-monkey-dishwasher opens postgres")).toBe("[REDACTED] opens postgres");
});

it("masks a registered value in text, data and streams", () => {
  expect(redact("is plainword")).toBe("is plainword");
  registerSecrets(["plainword"]);
  expect(redact("is plainword")).toBe("is [REDACTED]");
  expect(redactDeep(["plainword"])).toEqual(["[REDACTED]"]);
  expect(throughStream("is plainword", 2)).toBe("is [REDACTED]");
});

it("copies data, masking by value and by key", () => {
  const data = { list: [{ out: token }, 3, null], password: "hunter two", token: "comma", [token]: true };
  expect(redactDeep(data)).toEqual({
    list: [{ out: "[REDACTED]" }, 3, null],
    password: "[REDACTED]",
    token: "comma",
    "[REDACTED]": true,
  });
  expect(data.password).toBe("hunter two");
});

describe("a stream", () => {
  it("gives the same text wherever its chunks end", () => {
    const text = [...PLANTED_SECRETS, ...DISGUISED_SECRETS].map((planted) => planted.text).join("\n日本語 ...\n");
    const holds = (size: number) => {
      expect(throughStream(text, size)).toBe(redact(text));
    };
    fc.assert(fc.property(fc.integer({ min: 1, max: 300 }), holds), { seed: 7, numRuns: 15 });
  });

  it("gives the same text when one endless line has to be cut", () => {
    const text = `😀 ${token} password="hunter two" `.repeat(8000);
    expect(throughStream(text, 65_521) === redact(text)).toBe(true);
  });

  it("passes on a line as soon as it ends", () => {
    const redactor = new Redactor();
    expect(redactor.write(Buffer.from("ready\nhalf"))).toBe("ready\n");
  });

  it("holds back little of a line that never ends", () => {
    const redactor = new Redactor();
    expect(redactor.write(Buffer.alloc(1_000_000, "x")).length).toBeGreaterThan(950_000);
  });
});
