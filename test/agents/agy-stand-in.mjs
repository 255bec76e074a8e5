#!/usr/bin/env node
// Speaks agy's documented protocol. $SCENARIO names a JSON file that says what to do.
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const { record, shell, result, stderr = "", exit = 0 } = JSON.parse(readFileSync(process.env.SCENARIO, "utf8"));
const input = JSON.parse(readFileSync(0, "utf8"));
const printed = shell && execSync(shell, { encoding: "utf8" });
if (record) writeFileSync(record, JSON.stringify({ args: process.argv.slice(2), cwd: process.cwd(), input, printed }));
console.log(JSON.stringify({ event: "init" }));
if (result) console.log(JSON.stringify({ event: "result", result: { status: "SUCCESS", ...result } }));
process.stderr.write(stderr);
process.exitCode = exit;
