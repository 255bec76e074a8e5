import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished, vi } from "vitest";
import { isRunning } from "../../src/process/owners.ts";

it("takes a killed process that its parent has not collected for ended", async () => {
  const parent = spawn("sh", ["-c", "sleep 100 & echo $!; exec sleep 100"]);
  onTestFinished(() => void parent.kill());
  const pid = Number(String((await once(parent.stdout, "data"))[0]));
  expect(isRunning(pid)).toBe(true);
  process.kill(pid, "SIGKILL");
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), 10_000);
});
