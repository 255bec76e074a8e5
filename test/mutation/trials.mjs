import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { LEFT_OUT } from "./areas.mjs";

/** A trial is one file that holds an area's tests and a mutant. Many then share a worker, and its loaded packages. */
export async function bundleTrial(copy, name, tests, mutant) {
  const mutate = (bundler) =>
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const source = mutant && path === join(copy, mutant.file) ? mutant.source : readFileSync(path, "utf8");
      // Each module still finds the files that lie beside it.
      const meta = JSON.stringify({ url: pathToFileURL(path), dirname: dirname(path) });
      return { contents: source.replaceAll("import.meta", `(${meta})`), loader: "ts" };
    });
  const imports = ["test/mutation/bail.mjs", ...tests].map((path) => `import "./${path}";`);
  await build({
    stdin: { contents: imports.join("\n"), resolveDir: copy },
    outfile: join(copy, "test/trials", `${name}.mjs`),
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    logLevel: "error",
    plugins: [{ name: "mutate", setup: mutate }],
  });
}

/** Runs the bundled trials in the order of their names. One that hangs or ends the worker fails, and the rest go on. */
export async function* runTrials(copy, names, timeout) {
  const waiting = [...names];
  const scratch = join(copy, "tmp");
  mkdirSync(scratch, { recursive: true });
  // The tests' projects lie below it, and would otherwise take the copy's "type" for their own.
  writeFileSync(join(scratch, "package.json"), "{}");
  while (waiting.length > 0) {
    const files = waiting.map((name) => `trials/${name}.mjs`);
    const flags = ["--config", "test/mutation/vitest.config.mjs", "--testNamePattern", `^(?!.*${LEFT_OUT})`];
    const child = spawn(process.execPath, ["node_modules/vitest/vitest.mjs", "run", ...flags, ...files], {
      cwd: copy,
      env: { ...process.env, TMPDIR: scratch },
      stdio: ["ignore", "ignore", "ignore", "pipe"],
      detached: true,
    });
    const stop = () =>
      child.exitCode === null && child.signalCode === null && process.kill(-Number(child.pid), "SIGKILL");
    process.prependListener("exit", stop);
    const watchdog = setTimeout(stop, timeout);
    for await (const line of createInterface({ input: child.stdio[3] })) {
      watchdog.refresh();
      const outcome = JSON.parse(line);
      if (outcome.name !== waiting.shift()) throw new Error(`Trial ${outcome.name} ran out of turn`);
      rmSync(join(copy, "test/trials", `${outcome.name}.mjs`));
      yield outcome;
    }
    clearTimeout(watchdog);
    process.off("exit", stop);
    if (waiting.length > 0) yield { name: waiting.shift(), failure: "a hang or a crash", hung: true };
  }
}
