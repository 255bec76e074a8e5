// Makes test runners write a report of their own, whatever starts them. Each hook puts it in `reports` beside itself.
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { findProgram } from "../../../process/find-program.ts";
import { shellWord } from "../../../shell-word.ts";
import { NODE_HOOK } from "./node-hook.ts";

/** Python imports this as it starts. It changes a runner's module only once something else has imported that. */
const PYTHON_HOOK = String.raw`
import os, sys
here = os.path.dirname(os.path.abspath(__file__))
report = os.path.join(os.path.dirname(here), "reports", "python-%d.jsonl" % os.getpid())
write, create = os.write, os.open

def leave():
    for name, separator in (("PYTHONPATH", os.pathsep), ("PYTEST_ADDOPTS", " ")):
        kept = [part for part in os.environ.pop(name, "").split(separator) if os.path.dirname(here) not in part]
        if any(kept): os.environ[name] = separator.join(kept)
    from json import dumps
    file = create(report, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    return lambda titles, status: write(file, (dumps(dict(titles=titles, status=status)) + "\n").encode())

def hear_unittest(module):
    result, recorders = module.TextTestResult, []
    def wrap(method, status):
        original = getattr(result, method)
        def heard(self, test, *more):
            self.failfast = False
            if not recorders: recorders.append(leave())
            if status and (method != "addSubTest" or more[1]):
                name = test.id()
                recorders[0]([name] if " " in name else name.rsplit(".", 1), status)
            return original(self, test, *more)
        setattr(result, method, heard)
    wrap("startTest", None)
    wrap("addSuccess", "passed")
    for method in ("addFailure", "addError", "addSubTest", "addUnexpectedSuccess"): wrap(method, "failed")
    for method in ("addSkip", "addExpectedFailure"): wrap(method, "skipped")

def hear_pytest(module):
    original = module.get_config
    class Listener:
        def pytest_configure(self, config): config.option.maxfail = 0
        def pytest_runtest_logreport(self, report):
            if not report.passed or getattr(report, "when", "") == "call":
                self.record(report.nodeid.split("::"), report.outcome if report.passed or report.failed else "skipped")
        def pytest_collectreport(self, report):
            if report.failed: self.pytest_runtest_logreport(report)
    def get_config(*given, **named):
        module.get_config = original
        listener = Listener()
        listener.record = leave()
        config = original(*given, **named)
        config.pluginmanager.register(listener)
        return config
    module.get_config = get_config

class Finder:
    listeners = {"unittest.runner": hear_unittest, "_pytest.config": hear_pytest}
    def find_spec(self, name, path=None, target=None):
        listen = self.listeners.pop(name, None)
        spec = listen and __import__("importlib.util").util.find_spec(name)
        if spec:
            run = spec.loader.exec_module
            spec.loader.exec_module = lambda module: (run(module), listen(module))
        return spec

sys.meta_path.insert(0, Finder())
sys.path[:] = [entry for entry in sys.path if entry != here]
ours = sys.modules.pop(__name__)
try: import sitecustomize
except ImportError: sys.modules[__name__] = ours
`;

/** It loads no library, since that would choose the library's version before Bundler does. */
const RUBY_HOOK = String.raw`
report = File.join(__dir__, "reports", "ruby-#{$$}.jsonl")
quoted = ->(text) { '"' + text.to_s.scrub.gsub(/["\\\x00-\x1f]/) { |char| format("\\u%04x", char.ord) } + '"' }
file = nil
record = lambda do |titles, status, path|
  ENV["RUBYOPT"] = ENV["RUBYOPT"].to_s.sub("-r#{__FILE__}", "") unless file
  file ||= File.open(report, "a").tap { |opened| opened.sync = true }
  file.write(%({"titles":[#{titles.map(&quoted).join(",")}],"status":"#{status}","file":#{quoted.(path)}}\n))
end
listeners = {
  "Minitest::CompositeReporter" => Module.new do
    define_method(:record) do |test|
      status = test.skipped? ? "skipped" : test.passed? ? "passed" : "failed"
      # A spec's examples are numbered, so a new one would rename those after it.
      record.([test.klass, test.name.sub(/\Atest_\d{4}_/, "")], status, test.source_location&.first)
      super(test)
    end
  end,
  "RSpec::Core::Reporter" => Module.new do
    def fail_fast_limit_met?() false end
    define_method(:example_finished) do |test|
      status = { passed: "passed", failed: "failed" }.fetch(test.execution_result.status, "skipped")
      groups = test.example_group.parent_groups.reverse.map(&:description)
      record.([*groups, test.description.sub(/\Aexample at .*/, "example")], status, test.metadata[:rerun_file_path].delete_prefix("./"))
      super(test)
    end
  end,
}
name = Module.instance_method(:name)
TracePoint.new(:class) do |point|
  listener = listeners.delete(name.bind(point.self).call)
  point.self.prepend(listener) if listener
end.enable
`;

const PHP_HOOK = String.raw`<?php
if (preg_match('/(?:^|\/)(?:phpunit|pest)(?:\.phar)?$/', $_SERVER['argv'][0] ?? '') && !preg_grep('/^--log-junit/', $_SERVER['argv'])) {
    touch(__DIR__ . '/reports/php-' . getmypid() . '.xml');
    array_splice($_SERVER['argv'], 1, 0, '--log-junit=' . __DIR__ . '/reports/php-' . getmypid() . '.xml');
}
if (get_cfg_var('crucible.displaced')) require get_cfg_var('crucible.displaced');
`;

/** What a script that stands ahead of each program on the PATH does first. `ask` is for a runner that gets more flags. */
const SHIMS: Record<string, string> = {
  // A package script may set NODE_OPTIONS anew.
  node: `case $NODE_OPTIONS in *"$hooks/"*) ;; *) export NODE_OPTIONS="--require \\"$hooks/hook.cjs\\" $NODE_OPTIONS";; esac`,
  go: `[ "$1" = test ] && ask && shift && set -- test -v "$@"
[ "$1" = test ] && for word; do shift; case $word in -failfast|--failfast) ;; *) set -- "$@" "$word";; esac; done`,
  bun: `[ "$1" = test ] && lacks --reporter && ask && shift && set -- test --reporter=junit --reporter-outfile="$report.xml" "$@"`,
  ctest: `lacks --output-junit && ask && set -- --output-junit "$report.xml" "$@"`,
  cargo: `if [ "$1 $2" = "nextest run" ]; then
  ask && printf '[profile.default]\\nfail-fast = false\\njunit.path = "%s"\\n' "$report.xml" > "$report.toml"
  shift 2 && set -- nextest run --tool-config-file "crucible:$report.toml" "$@"
elif [ "$1" = test ]; then
  ask && shift && export CARGO_TERM_QUIET=false
  for word; do shift; case $word in -q|--quiet|--no-fail-fast) ;; *) set -- "$@" "$word";; esac; done
  set -- test --no-fail-fast "$@"
fi`,
};

function shim(folder: string, program: string, body: string): string {
  return `#!/bin/sh
hooks=${shellWord(folder)}; report=$hooks/reports/${program}-$$; words=" $*"
real=$(PATH=\${PATH##*"$hooks/bin:"}; command -v ${program})
lacks() { case $words in *" $1"*) return 1;; esac; }
ask() { : > "$report.asked"; PATH=\${PATH%%"$hooks/bin:"*}\${PATH##*"$hooks/bin:"}; }
${body}
exec "$real" "$@"
`;
}

/** Writes the hooks into `folder`, and returns the variables that load them, each added to what `given` has. */
export function installHooks(folder: string, given: NodeJS.ProcessEnv): Record<string, string> {
  const at = (path: string): string => join(folder, path);
  for (const name of ["reports", "bin", "python", "php"]) mkdirSync(at(name));
  const files = {
    "hook.cjs": NODE_HOOK,
    "python/sitecustomize.py": PYTHON_HOOK,
    "hook.rb": RUBY_HOOK,
    "hook.php": PHP_HOOK,
    "php/hook.ini": `crucible.displaced=\${auto_prepend_file}\nauto_prepend_file="${at("hook.php")}"\n`,
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(at(path), text);
  for (const [program, body] of Object.entries(SHIMS)) {
    if (findProgram(program)) writeFileSync(at(`bin/${program}`), shim(folder, program, body), { mode: 0o755 });
  }
  const before = (name: string, ours: string, separator = " "): Record<string, string> => ({
    [name]: given[name] ? `${ours}${separator}${given[name]}` : ours,
  });
  return {
    ...before("PATH", at("bin"), delimiter),
    ...before("NODE_OPTIONS", `--require ${JSON.stringify(at("hook.cjs"))}`),
    ...before("GRADLE_OPTS", "-Dorg.gradle.continue=true"),
    ...before("PYTHONPATH", at("python"), delimiter),
    // An empty entry stands for PHP's own folder.
    PHP_INI_SCAN_DIR: `${given.PHP_INI_SCAN_DIR ?? ""}${delimiter}${at("php")}`,
    // Neither variable can hold a path with a space. The second serves a line that sets PYTHONPATH anew.
    ...(!/\s/.test(folder) && {
      ...before("RUBYOPT", `-r${at("hook.rb")}`),
      ...before("PYTEST_ADDOPTS", `--junitxml=${at("reports/pytest.xml")}`),
    }),
  };
}
