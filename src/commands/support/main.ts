import { resolve } from "node:path";
import { Config, run, settings } from "@oclif/core";
import chalk from "chalk";
import { hasCode, UserError } from "../../errors.ts";
import { didYouMean } from "./suggestion.ts";

const HELP = ["help", "--help", "-h"];
const VERSION = ["--version", "-v"];

export async function main(root: string): Promise<void> {
  settings.enableAutoTranspile = false;
  // Compiling a schema costs more than its few uses save. zod reads this as it loads, which --help never makes it do.
  Object.assign(globalThis, { __zod_globalConfig: { jitless: true } });
  // Not through FORCE_COLOR, which the checks' commands would inherit.
  if (process.env.NO_COLOR) chalk.level = 0;
  // A reader that has gone, such as `head`, is no reason to drop a run half-way.
  process.stdout.on("error", (error) => {
    if (!hasCode(error, "EPIPE")) throw error;
  });
  try {
    const config = await Config.load(resolve(root));
    const isForHook = process.argv[2] === "--from-hook" && process.connected;
    await route(isForHook ? await (await import("./hook-call.ts")).receiveCall(config) : process.argv.slice(2), config);
  } catch (error) {
    (await import("./base.ts")).reportFailure(error);
  }
}

async function route([first = "help", ...rest]: string[], config: Config): Promise<void> {
  if (VERSION.includes(first)) {
    process.stdout.write(`${config.userAgent}\n`);
  } else if (HELP.includes(first)) {
    const subject = rest.find((word) => !HELP.includes(word) && !word.startsWith("-"));
    if (subject !== undefined) return route([subject, "--help"], config);
    process.stdout.write(`${(await import("./help.ts")).rootHelp(config)}\n`);
  } else if (config.findCommand(first)) {
    await run([first, ...rest], config);
  } else {
    const names = [...config.commandIDs, ...HELP, ...VERSION];
    const advice = didYouMean(first, names) ?? "`crucible --help` lists the commands.";
    throw new UserError(`There is no command ${JSON.stringify(first.slice(0, 100))}. ${advice}`);
  }
}
