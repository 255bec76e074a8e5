/**
 * Node loads this before every program of a project check. Its runners have no variable that asks for a report, and a flag
 * could not be passed through a package script or a workspace tool.
 */
export const NODE_HOOK = String.raw`
const fs = require("node:fs");
const path = require("node:path");
const { EventEmitter } = require("node:events");
const { argv, env, execArgv } = process;
const program = argv[1] && fs.existsSync(argv[1]) ? fs.realpathSync(argv[1]) : argv[1] || "";
const report = path.join(__dirname, "reports", "node-" + process.pid + "-" + Date.now());
const { appendFileSync } = fs;
const { stringify } = JSON;
const statuses = new Set();

// Tests, and any runner that they start, see the environment as the user has it.
function leave(ending) {
  appendFileSync(report + ending, "");
  env.NODE_OPTIONS = (env.NODE_OPTIONS || "").replace("--require " + stringify(__filename), "").trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  env.PATH = (env.PATH || "").replace(path.join(__dirname, "bin") + ":", "");
}

function record(titles, status, file) {
  statuses.add(status);
  appendFileSync(report + ".jsonl", stringify({ titles, status, file }) + "\n");
}

function addFlags(...flags) {
  argv.splice(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...flags);
}

// A run that stopped at an accepted failure would never reach the tests after it.
function runOn(flag) {
  const at = argv.findIndex((word) => /^(?:-b|--bail)(?:=|$)/.test(word));
  if (at > 0) argv.splice(at, /^\d+$/.test(argv[at + 1]) ? 2 : 1);
  addFlags(flag);
}

function askJest() {
  leave(".json");
  runOn("--bail=0");
  const own = /\0--outputFile[=\0]([^\0]+)/.exec(argv.join("\0"));
  if (own) process.on("exit", () => fs.existsSync(own[1]) && fs.copyFileSync(own[1], report + ".json"));
  else addFlags("--json", "--outputFile=" + report + ".json");
}

// Its own JSON reporter would write to the file that the user's config names.
function hearVitest() {
  leave(".jsonl");
  runOn("--bail=0");
  const walk = ({ name, tasks, result = {} }, titles, file) => {
    const status = { pass: "passed", fail: "failed" }[result.state] || "skipped";
    if (!tasks || (result.errors || []).length > 0) record([...titles, name], status, file);
    for (const task of tasks || []) walk(task, [...titles, name], file);
  };
  globalThis.crucibleReporter = class {
    onInit(vitest) {
      // Ours displaces the config's reporters, and one of the user's own may fail the run. So the run without hooks decides.
      const isOwn = (given) => !/^(?:default|basic|verbose|dot|tree|json|junit|html|blob|tap|tap-flat|github-actions)(?:,|$)/.test(given);
      if ([(vitest.vite || vitest.server).config.test?.reporters || []].flat().some(isOwn)) process.on("exit", () => (process.exitCode ||= 1));
      process.on("exit", () => vitest.state.getFiles().forEach((file) => walk({ ...file, name: file.filepath }, [], file.filepath)));
    }
  };
  fs.writeFileSync(report + ".mjs", "export default globalThis.crucibleReporter;");
  addFlags(...(argv.some((word) => /^--reporters?\b/.test(word)) ? [] : ["--reporter=default"]), "--reporter=" + report + ".mjs");
}

function hearPlaywright() {
  leave(".jsonl");
  const outcomes = { expected: "passed", flaky: "passed", unexpected: "failed", skipped: "skipped" };
  globalThis.crucibleReporter = class {
    printsToStdio() { return false; }
    onBegin(_, suite) { this.suite = suite; }
    onEnd() {
      for (const test of this.suite ? this.suite.allTests() : [])
        record(test.titlePath().filter(Boolean), outcomes[test.outcome()], test.location.file);
    }
  };
  fs.writeFileSync(report + ".cjs", "module.exports = globalThis.crucibleReporter; delete process.env.PW_TEST_REPORTER;");
  env.PW_TEST_REPORTER ||= report + ".cjs";
}

function hearMocha() {
  runOn("--no-bail");
  const { emit } = EventEmitter.prototype;
  const outcomes = new Map([["pass", "passed"], ["fail", "failed"], ["pending", "skipped"]]);
  EventEmitter.prototype.emit = function (event, test) {
    if (this && this.suite && event === "start") leave(".jsonl");
    if (outcomes.has(event) && this.suite && test && test.titlePath) record(test.titlePath(), outcomes.get(event), test.file);
    return emit.apply(this, arguments);
  };
}

// Each process of node:test tells its own tests to a stream, whichever reporters the user chose.
function hearNodeTest() {
  const isChild = Boolean(env.NODE_TEST_CONTEXT);
  const groups = [];
  require("node:stream").Readable.prototype.emit = function (event, test) {
    if (typeof event === "string" && event.startsWith("test:") && this.constructor.name === "TestsStream") {
      if (groups.length === 0 && event === "test:enqueue") leave(".jsonl");
      if (event === "test:start") groups.splice(test.nesting, groups.length, test.name);
      const { type, error } = test.details || {};
      const isGroup = type === "suite" && (!error || error.failureType === "subtestsFailed");
      if ((event === "test:pass" || event === "test:fail") && !isGroup) {
        const status = test.skip || test.todo ? "skipped" : event === "test:pass" ? "passed" : "failed";
        record([...groups.slice(0, test.nesting), test.name], status, isChild ? program : test.file);
      }
    }
    return EventEmitter.prototype.emit.apply(this, arguments);
  };
  if (!isChild) return;
  leave(".jsonl");
  // A file counts as a test if it has none of its own, or fails outside them.
  process.on("exit", (code) => {
    if (code ? !statuses.has("failed") : statuses.size === 0) record([program], code ? "failed" : "passed", program);
  });
}

const startsChildren = execArgv.includes("--test") && !/test-isolation[= ]none/.test(execArgv.join(" "));
if (!require("node:worker_threads").isMainThread || startsChildren) return;
if (/\/(?:jest(?:-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/.test(program)) {
  askJest();
} else if (program.endsWith("/vitest/vitest.mjs")) {
  hearVitest();
} else if (/playwright(?:\/test)?\/cli\.js$/.test(program) && argv[2] === "test") {
  hearPlaywright();
} else if (/\/(?:bin\/_?mocha|mocha\/lib\/cli\/cli)(?:\.[cm]?js)?$/.test(program)) {
  hearMocha();
} else {
  hearNodeTest();
}
`;
