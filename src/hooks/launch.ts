// What every command hook starts. Compiling a bundle takes longer than running it, so the build keeps V8's compiled code
// beside each. V8 sets that aside, and compiles as usual, if it came from another version of Node.
import { readFileSync } from "node:fs";
import { Script } from "node:vm";

function load(name: string): unknown {
  if (!name.startsWith("./")) return require(name);
  const filename = `${__dirname}/${name}`;
  const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(`${filename}.v8`) });
  const module = { exports: {} };
  script.runInThisContext()(module, load);
  return module.exports;
}

load("./hook-tools.cjs");
