import * as z from "zod";
import type { ProgramOutput } from "../../agents/backends/backend.ts";
import { UserError } from "../../errors.ts";
import { runProcess } from "../../process/processes.ts";
import { readJson } from "../../agents/backends/output.ts";

/** Runs one of a host's own commands, and returns what it printed. */
export async function askProgram(command: string, args: string[], cwd: string): Promise<ProgramOutput> {
  const result = await runProcess({ command, args, cwd, timeoutMs: 120_000 });
  if (result.exitCode === 0) return result;
  const cause = result.timedOut ? "it took over two minutes" : (result.stderr || result.stdout).trim();
  throw new UserError(`\`${command} ${args.join(" ")}\` failed: ${cause}\nPut that right, then run this again.`);
}

export async function askForList<T>(command: string, args: string[], cwd: string, item: z.ZodType<T>): Promise<T[]> {
  const { stdout, stderr } = await askProgram(command, args, cwd);
  // Gemini CLI prints its lists to stderr, among its notices.
  const output = stdout.trim() || stderr.slice(stderr.search(/^\[$/m), stderr.search(/^\]$/m) + 1);
  const list = readJson(output, z.array(item));
  if (list) return list;
  throw new UserError(`\`${command} ${args.join(" ")}\` printed no list. Update ${command} and try again.`);
}
