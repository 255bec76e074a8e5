/** Set once a runner has been found, so that a runner which one of its tests starts is left alone. */
const FOUND = "CRUCIBLE_RUNNER_FOUND";

/**
 * Node loads this before every program of a project check. Jest, Vitest and Mocha have no variable that asks for a
 * report, and a flag could not be passed through a package script or a workspace tool. Each writes one beside this file.
 */
export const RUNNER_HOOK = String.raw`
const fs = require("node:fs");
const path = require("node:path");
const { argv, env } = process;
const program = !env.${FOUND} && argv[1] && fs.existsSync(argv[1]) ? fs.realpathSync(argv[1]) : "";
const report = path.join(__dirname, process.pid + "-" + Date.now());
const has = (flag) => argv.some((word) => flag.test(word));
const add = (...flags) => {
  env.${FOUND} = "1";
  argv.splice(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...flags);
};
const mocha = /^(.*\/mocha)\/(?:bin\/_?mocha(?:\.js)?|lib\/cli\/cli\.js)$/.exec(program);

if (/\/(?:jest(?:-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(program)) {
  if (!has(/^--(?:json|outputFile)\b/)) add("--json", "--outputFile=" + report + ".json");
} else if (program.endsWith("/vitest/vitest.mjs")) {
  const usual = has(/^--reporters?\b/) ? [] : ["--reporter=default"];
  if (!has(/^--outputFile(?:\.json)?(?:=|$)/)) add(...usual, "--reporter=json", "--outputFile.json=" + report + ".json");
} else if (mocha && fs.existsSync(mocha[1] + "/lib/runner.js")) {
  const { prototype } = require(mocha[1] + "/lib/runner.js");
  const { emit } = prototype;
  const statuses = new Map([["pass", "passed"], ["fail", "failed"], ["pending", "skipped"]]);
  prototype.emit = function (event, test) {
    env.${FOUND} = "1";
    if (statuses.has(event)) {
      const result = { titles: test.titlePath(), status: statuses.get(event), file: test.file };
      fs.appendFileSync(report + ".jsonl", JSON.stringify(result) + "\n");
    }
    return emit.apply(this, arguments);
  };
}
`;
