// How much of the serial time a review takes. Alone, from the repository's root:
//   npm run build && npx esbuild test/bench/verifiers.ts | node --input-type=module
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const FINDINGS = 12;
const VERIFIERS = ["first", "second"];
const CALL_SECONDS = 1;
const SERIAL_MS = FINDINGS * VERIFIERS.length * CALL_SECONDS * 1000;

const agent = (reply, before = ":") => `cmd:cat >/dev/null; ${before}; echo '${JSON.stringify(reply)}'`;

/** The whole command's time, start-up and finder included, over the time that the verifiers alone would take in turn. */
export function verifierTimeRatio(cli = resolve("bin/run.js")): number {
  const root = mkdtempSync(join(tmpdir(), "crucible-bench-"));
  const env = { PATH: process.env.PATH, HOME: root };
  try {
    execFileSync("git", ["init", "-q"], { cwd: root, env });
    const lines = Array.from({ length: FINDINGS }, (_, index) => index + 1);
    writeFileSync(join(root, "app.js"), lines.map((line) => `step(${line});\n`).join(""));
    const findings = lines.map((line) => ({ file: "app.js", line, severity: "major", title: `Defect ${line}` }));
    const verifiers = VERIFIERS.flatMap((reason) => [
      "--verifier",
      agent({ refuted: false, reason }, `sleep ${CALL_SECONDS}`),
    ]);
    const args = [cli, "review", "--json", "--finder", agent({ findings }), ...verifiers];
    const began = performance.now();
    const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: root, env, encoding: "utf8" });
    const ms = performance.now() - began;
    const { confirmed, usage } = JSON.parse(stdout);
    if (confirmed?.length !== FINDINGS || usage.calls !== 1 + FINDINGS * VERIFIERS.length) {
      throw new Error(`The review did not put every finding to every verifier:\n${stderr}`);
    }
    return ms / SERIAL_MS;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

if (process.argv[1] === undefined || process.argv[1] === import.meta.filename) {
  const ratio = verifierTimeRatio();
  console.log(
    `${((ratio * SERIAL_MS) / 1000).toFixed(2)} s, or ${ratio.toFixed(3)} of the serial ${SERIAL_MS / 1000} s`,
  );
}
