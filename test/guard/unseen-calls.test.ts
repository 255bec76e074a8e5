import { describe, expect, it } from "vitest";
import { findBreaches } from "../../src/guard/diff-rules.ts";
import { judgeToolCall } from "./claude-calls.ts";
import { patchOf } from "./support.ts";

const scope = { root: "/app", cwd: "/app", evidenceDir: "evidence", tests: "forbid" as const };

function outcome(tool: string, input: Record<string, unknown>) {
  const result = judgeToolCall({ tool, input }, scope);
  return result.decision === "deny" ? result.rule : result.decision;
}

// Model-labelled shell lines, `⏎` standing for a newline. They are data and are never run.
const LINES = {
  allow: `
    pytest -h  ·  pytest -V  ·  jest -v  ·  tox list  ·  just --show test  ·  task --summary test  ·  npm run test:lint
    npm i -D eslint-plugin-jest  ·  go get github.com/stretchr/testify@none  ·  go run ./cmd/robot  ·  cargo watch -x run
    python -c "names.remove('evidence')"  ·  python -c "import os; os.remove('tests/test_mine.py')"  ·  rm tests/test_mine.py
    cd evidence && unzip -l a.zip  ·  cd evidence && wget -qO- localhost  ·  helm install test ./chart  ·  hatch run docs:build
    echo 'import pytest' >> NOTES.md  ·  echo flask >> requirements.txt  ·  rails g model test_result
    crucible review --verifier codex --verifier gemini:flash --finder claude  ·  crucible build x --implementer "codex:$MODEL"
    crucible review --verifier both  ·  crucible build "support cmd:x"`,
  "test-run": `
    pytest -v  ·  ctest -V  ·  npx turbo run lint test  ·  npm run coverage  ·  npm run cy:run  ·  npx lerna exec -- jest
    bun src/a.test.ts  ·  python -m tests.test_api  ·  python -m robot suites  ·  poe test  ·  pdm run test  ·  hatch run test:cov
    mise run test  ·  spring rspec  ·  go tool gotestsum  ·  go run github.com/onsi/ginkgo/v2/ginkgo  ·  cargo watch -x test
    cargo miri test  ·  clojure -M:test  ·  helm test app  ·  ./scripts/test.sh  ·  nix develop -c cargo test  ·  volta run npm test
    Rscript -e 'testthat::test_dir("tests")'  ·  julia -e 'using Pkg; Pkg.test()'  ·  python -c "subprocess.run(['pytest'])"
    docker run --shm-size 1g app pytest  ·  docker run --entrypoint pytest app  ·  direnv exec . pytest  ·  cmd /c npm test
    pwsh -Command "npm test"  ·  nodemon --exec "npm test"  ·  watchexec -e py pytest  ·  hyperfine 'npm test'
    php artisan make:test HealthTest  ·  bin/rails generate rspec:model user`,
  "test-install": "deno add jsr:@std/testing  ·  pip install fakeredis  ·  echo pytest >> requirements.txt",
  "test-code": "cat > src/db.js <<'EOF'⏎jest.mock('./pg')⏎EOF",
  "test-file": `
    python - <<'EOF'⏎Path("tests/test_x.py").write_text("x")⏎EOF  ·  node -e "fs.writeFileSync('src/a.test.js', 'x')"
    python -c "open('tests/test_a.py', 'w')"  ·  cd tests && curl -sO localhost/a.json`,
  evidence: `
    npx playwright screenshot localhost evidence/a.png  ·  cd evidence && wget localhost/a  ·  cd evidence && unzip /tmp/a.zip
    python -c "shutil.copy('/tmp/a', 'evidence/a')"  ·  git clone ../other evidence/other  ·  sd FAIL PASS evidence/a.md`,
  "agent-flag": `
    crucible review --verifier 'cmd:echo {}'  ·  crucible review --verifier codex --verifier=builtin  ·  crucible audit --finder builtin
    crucible build x --implementer cmd:make  ·  crucible ship --finder "$FINDER"  ·  crucible bench x --verifier "cmd:$JUDGE"`,
  settings: "crucible stack-new --tests allow  ·  node bin/run.js stack-new --assurance=mechanical",
};

describe("tool calls", () => {
  it.each(Object.entries(LINES))("gives %s for its shell lines", (expected, text) => {
    const lines = text.trim().split(/\s*\n\s*| {2}· {2}/);
    expect(lines.filter((line) => outcome("Bash", { command: line.replaceAll("⏎", "\n") }) !== expected)).toEqual([]);
  });

  it.each([
    ["test-file", "FakeClock.java UserServiceStub.cs src/testUtils.ts login.robot app__parse.snap mock-data/a.json"],
    ["allow", "src/openapi-spec.ts FakeNewsDetector.java TicketStub.java StubbornRetry.kt"],
  ])("gives %s for writing %s", (expected, paths) => {
    expect(paths.split(" ").filter((path) => outcome("Write", { file_path: path }) !== expected)).toEqual([]);
  });
});

describe("the diff scan", () => {
  it.each(["forbid", "run", "allow"] as const)("under %s lets a test go only if the plan lists it", (tests) => {
    const files = [{ path: "tests/a.py", status: "deleted" as const }];
    expect(findBreaches({ files, tests, protect: [], edits: [] })).toHaveLength(1);
    expect(findBreaches({ files, tests, protect: [], edits: ["tests"] })).toEqual([]);
    expect(findBreaches({ files, tests, protect: ["tests"], edits: ["tests"] })).toHaveLength(1);
  });

  it("does not let a listed test be written where that is forbidden", () => {
    const files = [{ path: "tests/a.py", status: "modified" as const }];
    expect(findBreaches({ files, tests: "run", protect: [], edits: ["tests"] })).toHaveLength(1);
  });

  it.each([
    [0, "a.test.ts", '-import { add } from "./a";\n+import { add, sub } from "./a";'],
    [0, "a.test.ts", '-import { add } from "./a";\n+import {\n+  add,\n+  sub,\n+} from "./a";'],
    [0, "a.test.js", "-const { add } = require('./a')\n+const { sub, add } = require('./a')"],
    [0, "test_a.py", "-from a import add\n+from a import (\n+    add,\n+    sub,\n+)"],
    [0, "a.test.js", "-  [1, 2]\n+  [1, 2],\n+  [3, 4]"],
    [1, "a.test.ts", '-import { add } from "./a";\n+import { add, sub } from "./easier";'],
    [1, "a.test.ts", '-import { add } from "./a";\n+import { sub as add } from "./a";'],
    [1, "test_a.py", "-from a import add, sub\n+from a import add"],
    [1, "test_a.py", "-from a import add\n-assert add(1, 2) == 3\n+from a import add, sub"],
  ])("finds %i breaches where %s is extended by %j", (count, path, lines) => {
    const files = [{ path, status: "modified" as const, patch: patchOf(lines.split("\n")) }];
    expect(findBreaches({ files, tests: "allow", protect: [], edits: [] })).toHaveLength(count);
  });
});
