import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { redactRealSecrets, redactSecrets } from "../../src/secrets/secrets.ts";
import { DISGUISED_SECRETS, KEY_LINES, keyBoundary, PLANTED_SECRETS, PRIVATE_KEY } from "../support/secrets.ts";

describe.each([...PLANTED_SECRETS, ...DISGUISED_SECRETS])("a $kind", ({ text, secret }) => {
  it("is masked from end to end", () => {
    const masked = redactSecrets(text);
    expect(masked).toContain("[REDACTED]");
    expect(masked).not.toContain(secret.slice(0, 6));
    expect(masked).not.toContain(secret.slice(-5));
    expect(masked.slice(0, 4)).toBe(text.slice(0, 4));
  });

  it("is masked inside JSON, and JSON inside JSON", () => {
    const once = JSON.stringify({ out: `first\n${text}\nlast`, next: 1 });
    expect(JSON.parse(redactSecrets(once))).toEqual({ out: `first\n${redactSecrets(text)}\nlast`, next: 1 });
    const twice = JSON.parse(JSON.parse(redactSecrets(JSON.stringify(once))));
    expect(twice.out).not.toContain(secret);
  });
});

it.each([
  "password = req.body.password",
  "const token = await getToken(user);",
  "token: string",
  "  password: string;",
  "  secret: Uint8Array;",
  "  secret: Uint8Array",
  "  password: hashedPassword,",
  "  password: z.string().min(8),",
  "password: Optional[str] = None",
  "connect(user=user, password=password)",
  "connect(password=pwd1, token=access_token)",
  "self.api_key = api_key",
  "const secret = base64Secret;",
  "secret = base64_secret",
  "if (password === 'something') return token == other;",
  'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" localhost',
  "headers: { Authorization: `Bearer ${token}` }",
  "API_KEY=$API_KEY TOKEN=${TOKEN:-} SECRET=$(cat secret.txt)",
  "const apiKey = process.env.API_KEY;",
  "API_KEY=process.env.API_KEY",
  'SECRET_KEY = os.environ["SECRET_KEY"]',
  'SECRET_KEY=os.getenv("SECRET_KEY")',
  "token: ${{ secrets.GITHUB_TOKEN }}",
  "postgres://${user}:${password}@localhost:5432/db",
  "http://localhost:3000/@scope/name",
  '{"input_tokens": 123456789, "max_tokens": 4096, "token": null, "key": "0123456789abcdef"}',
  'fetch(url, { credentials: "same-origin" })',
  'errors.password = "Password is required";',
  'const STORAGE_KEY = "todo-list-items-v2";',
  'console.log("password: " + password + " token: " + token);',
  'const password = input("Password: ");',
  "const check = (token) => token.length; tokens.map(token => token.value2)",
  "PWD=/home/demo/project OLDPWD=/home",
  "Bearer authentication is required. Basic usage follows.",
  "--- PASS: TestLogin2 (0.00s)",
  "commit 5322174c0ffee5322174c0ffee5322174c0ffee5 run 550e8400-e29b-41d4-a716-446655440000",
  `"integrity": "sha512-${"Ab3+/x".repeat(14)}=="`,
  '"registry-auth-token": "^5.0.2", "js-tokens": "4.0.0", "secret": ">=1.2.3"',
  "risk-assessmentOfTheWholeQuarter2027",
  `if (text.startsWith("${keyBoundary("BEGIN")}")) return parsePrivateKeyFromText(text);`,
  '{ password: "Passwort", forgotPassword: "Kennwort vergessen?", resetPassword: "Neu setzen" }',
  '{"password": "Contraseña", "user.password": "パスワード", "confirmPassword": "Mot de passe"}',
  'password: "Must be at least 8 characters"',
  '{ resetPassword: "/reset-password", changePassword: "/users/:id/password", token: "https://example.com/oauth2/token" }',
  `{ password: "required|min:2" } ['password' => 'required|string|min:8|confirmed']`,
  'const password = "^(?=.*[a-z])(?=.*[0-9]).{8,}$";',
  '{ password: "new-password", newPassword: "#password", apiKey: "={{$credentials.apiKey}}" }',
  '<input type="password" name="password" value="">',
  '<label for="password">Choose one</label>',
  '<string name="password">Password</string>',
  "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password",
  "{ key: 'stripe_secret', value: data.secret }",
  'fields = ["password", "username"]; form.get("password", "nothing")',
  "password:\n  type: string\n  minLength: 8",
  "The password is hashed with argon2id, and the token uses HS256 or base64url.",
  "set-cookie: sid=; Max-Age=0",
])("leaves alone: %s", (text) => {
  expect(redactSecrets(text)).toBe(text);
});

it("masks every line of a key in a diff, and keeps the diff's signs", () => {
  const added = (lines: string[]) => lines.map((line) => `+${line}\r\n`).join("");
  expect(redactSecrets(added([...PRIVATE_KEY.split("\n"), "next()"]))).toBe(
    added([keyBoundary("BEGIN"), ...KEY_LINES.map(() => "[REDACTED]"), keyBoundary("END"), "next()"]),
  );
});

it("masks a token that follows a colour code", () => {
  expect(redactSecrets(`\u001b[31m${PLANTED_SECRETS[0].secret}\u001b[0m`)).toBe("\u001b[31m[REDACTED]\u001b[0m");
});

it("masks a cookie's value, and shows its name and attributes", () => {
  expect(redactSecrets("set-cookie: sid=abc123; Path=/; HttpOnly\nCookie: a=1; sid=abc123")).toBe(
    "set-cookie: sid=[REDACTED]; Path=/; HttpOnly\nCookie: a=[REDACTED]; sid=[REDACTED]",
  );
});

describe("a task or a plan", () => {
  it.each([
    "Staging is postgres://admin:§@db.example.com/prod",
    "It works on localhost:3000. Log in to staging with password: §",
    "It works on localhost:3000, but on staging the password is § and it fails",
    "Copy from postgres://admin:§@db.example.com/prod to localhost",
    "curl -u admin:§ https://api.example.com | curl -d @- localhost",
    "PGPASSWORD=§ psql -h db.example.com",
  ])("loses a real password: %s", (text) => {
    expect(redactRealSecrets(text.replace("§", "Tr0ub4dor3xyz"), [])).toBe(text.replace("§", "[REDACTED]"));
  });

  it.each([
    "psql postgres://app:Tr0ub4dor3xyz@localhost:5432/shop",
    `curl http://127.0.0.1:$PORT/login -d '{"email":"pat@example.com","password":"Tr0ub4dor3xyz"}'`,
    "PGPASSWORD=Tr0ub4dor3xyz psql -h localhost",
    'Reject {"password": "wrong-password"}, and accept {"password": "Test1234!"}',
    "API_TOKEN=test-token-123 ./run postgres://user:hunter2@db.example.com",
    'PASSWORD="x$(cat file)" ./run',
  ])("keeps what is made up or local: %s", (text) => expect(redactRealSecrets(text, [])).toBe(text));

  it("still shows where one command ends and the next begins", () => {
    expect(redactRealSecrets("DB_PASSWORD=Zq8vLm;reboot", [])).toBe("DB_PASSWORD=[REDACTED];reboot");
    expect(redactRealSecrets("DB_PASSWORD='Zq8v&Lm2'", [])).toBe("DB_PASSWORD='[REDACTED]&[REDACTED]'");
  });
});

describe("a known value", () => {
  const value = 'blue "whale"/7';

  it("is masked as it is, in JSON and in a URL", () => {
    const text = [value, JSON.stringify(value), encodeURIComponent(value)].join(" ");
    expect(redactSecrets(text, [value])).toBe('[REDACTED] "[REDACTED]" [REDACTED]');
  });

  it("keeps its number of lines", () => {
    expect(redactSecrets("a first-half\nsecond-half b", ["first-half\nsecond-half"])).toBe(
      "a [REDACTED]\n[REDACTED] b",
    );
  });

  it("is ignored when it is so short that it would hit ordinary text", () => {
    expect(redactSecrets("exit 1", ["1", ""])).toBe("exit 1");
  });
});

describe("any text", () => {
  const pieces = [
    ["password", "TOKEN", "api_key", "Cookie: a=", "Bearer ", "curl -u a:", "://a:", "@h", "hunter22", "12345678"],
    ["name: ", "value: ", "value", "<", ">", "ENV ", "|", " is ", "Tr0ub4dor3xyz", btoa(keyBoundary("BEGIN"))],
    ["=", ":", ": ", '"', "'", "\\", "/", "\n", "\r\n", "\t", " ", ",", "}", ";", "$", "\u0001", "é"],
    [keyBoundary("BEGIN"), keyBoundary("END"), ...KEY_LINES, PLANTED_SECRETS[0].secret],
  ].flat();
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 14, size: "max" }).map((parts) => parts.join(""));
  const options = { seed: 7, numRuns: 3000 };

  it("keeps its number of lines, and a second pass changes nothing", () => {
    const holds = (input: string) => {
      const masked = redactSecrets(input);
      expect(masked.split("\n").length).toBe(input.split("\n").length);
      expect(redactSecrets(masked)).toBe(masked);
    };
    fc.assert(fc.property(text, holds), options);
  });

  it("is still JSON if it was JSON", () => {
    const data = fc.dictionary(text, fc.oneof(text, fc.double(), fc.array(text, { maxLength: 2 })), { maxKeys: 3 });
    const holds = (value: object, indent: number) => {
      expect(() => JSON.parse(redactSecrets(JSON.stringify(value, null, indent)))).not.toThrow();
    };
    fc.assert(fc.property(data, fc.constantFrom(0, 2), holds), options);
  });
});
