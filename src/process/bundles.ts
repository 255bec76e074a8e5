// Every command and hook is a new process, and compiling a bundle takes longer than running it. So the build rehearses
// the commonest of them and keeps the code that V8 made, from which later processes start.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { Script } from "node:vm";

/** Set by the bundler, and false in all that is shipped. */
declare const IS_REHEARSAL: boolean;

/**
 * Runs a bundle that lies beside the caller's own, and returns its exports.
 * Any Node but the one that built it compiles as usual.
 */
export function loadBundle(name: string): unknown {
  const filename = `${__dirname}/${name}`;
  const source = readFileSync(filename, "latin1");
  // V8 would take code made from any source of the same length, or on another kind of machine. The name rules both out.
  const hash = source.slice("//".length, source.indexOf("\n"));
  const compiled = `${__dirname}/compiled/${hash}-${process.version}-${process.platform}-${process.arch}.v8`;
  const script = new Script(source, {
    filename: name,
    cachedData: existsSync(compiled) ? readFileSync(compiled) : undefined,
  });
  if (IS_REHEARSAL) process.on("exit", () => writeFileSync(compiled, script.createCachedData()));
  const module = { exports: {} };
  const load = (id: string): unknown => (id.startsWith("./") ? loadBundle(id) : require(id));
  script.runInThisContext()(module, Object.assign(load, require), filename);
  return module.exports;
}
