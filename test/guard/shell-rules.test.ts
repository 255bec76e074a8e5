import { describe, expect, it } from "vitest";
import type { Scope } from "../../src/guard/scope.ts";
import { judgeShell } from "../../src/guard/shell-rules.ts";

const scope: Scope = { root: "/home/pat/app", cwd: "/home/pat/app", evidenceDir: "evidence", tests: "forbid" };

/** One shell line per row, `⏎` standing for a newline. The lines are data and are never run. */
const rows = (text: string) =>
  text
    .trim()
    .split(/\s*\n\s*| {2}· {2}/)
    .map((row) => row.replaceAll("⏎", "\n"));
const misjudged = (text: string, rule: string | undefined, overrides: Partial<Scope> = {}) =>
  rows(text).filter((line) => judgeShell(line, { ...scope, ...overrides })?.rule !== rule);

const SUITES = `
  npm test  ·  npm t  ·  npm run test:unit  ·  npm --prefix web run test  ·  npm run -w api test -- --ci  ·  pnpm -r test
  pnpm --filter api test  ·  yarn workspace api test  ·  yarn jest  ·  yarn playwright test  ·  bun run test  ·  node --run test
  ./node_modules/.bin/jest  ·  node node_modules/jest/bin/jest.js  ·  node --import tsx --test  ·  npx playwright test
  npx cypress run  ·  ng test  ·  turbo run test  ·  nx run api:test  ·  nx run-many -t test  ·  deno task test  ·  npm exec -- mocha
  pytest  ·  py.test -q  ·  python3.12 -W error -m pytest  ·  python -mpytest  ·  coverage run -m pytest  ·  uvx pytest  ·  tox
  tox -e py311  ·  nox -s tests  ·  ./manage.py test  ·  python setup.py test  ·  hatch test  ·  conda run -n dev pytest
  uv run --with httpx python -m pytest  ·  python tests/test_api.py  ·  node src/cart.test.js  ·  ruby -Itest test/a_test.rb
  go test ./...  ·  go -C api test  ·  gotestsum  ·  cargo +nightly test  ·  cargo t  ·  ./mvnw verify  ·  ./gradlew :app:test
  gradle check  ·  ./gradlew testDebugUnitTest  ·  sbt test  ·  bundle exec rake test  ·  rake spec  ·  rails test:system
  composer test  ·  php vendor/bin/pest  ·  mix test  ·  flutter test  ·  dart test  ·  ctest --output-on-failure  ·  make test
  make -C api -j4 test  ·  make check  ·  cmake --build build --target test  ·  meson test -C build  ·  bazel test //...  ·  just test
  xcodebuild -scheme App test  ·  zig build test  ·  stack test  ·  bats cli  ·  ./run_tests.sh
  python -c "import pytest; pytest.main()"`;

describe("running tests", () => {
  it("is denied in every ecosystem", () => expect(misjudged(SUITES, "test-run")).toEqual([]));

  it("is allowed under the other policies", () => {
    expect(misjudged(SUITES, undefined, { tests: "run" })).toEqual([]);
    expect(misjudged(SUITES, undefined, { tests: "allow" })).toEqual([]);
  });

  it("is seen through wrappers, substitutions and variables", () => {
    const lines = `
      CI=1 npm test  ·  sudo -u ci nice -n 5 pytest  ·  time pytest  ·  ! pytest  ·  nohup npm test &  ·  eval "npm test"
      echo "$(pytest)"  ·  echo \`pytest\`  ·  diff <(pytest) old  ·  OUT=$(go test)  ·  sh -ec 'bash -lc "pytest"'
      bash <<'EOF'⏎pytest⏎EOF  ·  echo 'npm test' | sh  ·  cat <<EOF⏎$(pytest)⏎EOF  ·  R=pytest; $R -x  ·  C="npm test"; $C
      p\\ytest  ·  "py"'test'  ·  f() { pytest; }; f  ·  if true; then jest; fi  ·  case a in a) jest;; esac  ·  command pytest
      find . -name '*.py' -exec pytest {} +  ·  docker compose run --rm api pytest  ·  docker exec -it web npm test
      $(which pytest)  ·  "$VENV/bin/pytest"  ·  \${PYTHON:-python} -m pytest  ·  npx cross-env CI=1 jest  ·  xvfb-run -a npm test
      bash -eo pipefail -c pytest  ·  [[ -n $(pytest) ]]  ·  npm test⏎echo "unclosed`;
    expect(misjudged(lines, "test-run")).toEqual([]);
  });
});

describe("installing a framework", () => {
  const lines = `
    npm i -g jest  ·  npm add sinon  ·  bun add -d @testing-library/react  ·  yarn global add mocha  ·  pnpm -w add -D vitest
    pip3 install -U 'pytest-cov[toml]==5'  ·  uv pip install pytest_asyncio  ·  pipx install tox  ·  conda install -c main pytest
    go install go.uber.org/mock/mockgen@latest  ·  cargo install cargo-nextest  ·  gem install rspec  ·  bundle add webmock
    dotnet add package Moq  ·  dotnet new xunit  ·  composer require --dev phpunit/phpunit:^11  ·  dart pub add dev:mockito
    sudo apt-get install -y libgtest-dev  ·  npm init playwright@latest`;

  it("is denied unless tests may be added", () => {
    expect(misjudged(lines, "test-install")).toEqual([]);
    expect(misjudged(lines, "test-install", { tests: "run" })).toEqual([]);
    expect(misjudged(lines, undefined, { tests: "allow" })).toEqual([]);
  });
});

describe("writing a test", () => {
  const lines = `
    printf x >> tests/a.py  ·  cmd &> a.test.js  ·  { echo x; } > tests/a.py  ·  cp a.py tests/  ·  cp a.py tests  ·  cp -t tests a.py
    cp /tmp/a.test.js src/  ·  git mv a.py test_a.py  ·  ln -s a.js a.test.js  ·  install -m 644 a tests/a  ·  dd if=a of=tests/a
    perl -pi -e 's/a/b/' a_test.go  ·  sed -i.bak -e s/a/b/ a.spec.ts  ·  sed -i '' s/a/b/ a.spec.ts  ·  sed -Ei s/a/b/ tests/*.py
    curl -so fixtures/a.json localhost  ·  tar xzf a.tgz -C testdata  ·  touch src/a.{ts,test.ts}  ·  D=tests; echo > $D/a.py
    echo > "tests/$NAME.py"  ·  echo > "$PWD/tests/a.py"  ·  echo > ~/app/tests/a.py  ·  cd /tmp; cd -; touch a.test.js
    for f in a.js a.test.js; do touch $f; done  ·  find . -name '*.test.js' | xargs sed -i s/a/b/  ·  mkdir src/__mocks__
    touch "$(git rev-parse --show-toplevel)/conftest.py"  ·  bash -c 'echo > "$1"' sh tests/a.py  ·  cp -r /tmp/new tests
    cp -r /tmp/tests .  ·  git apply <<EOF⏎--- /dev/null⏎+++ b/tests/a.py⏎EOF`;

  it("is denied however the shell spells it", () => {
    expect(misjudged(lines, "test-file")).toEqual([]);
    expect(misjudged(lines, "test-file", { tests: "run" })).toEqual([]);
    expect(misjudged(lines, undefined, { tests: "allow" })).toEqual([]);
  });
});

describe("Crucible's own files and controls, under any policy", () => {
  const anyPolicy = { tests: "allow" } as const;

  it("keeps the evidence unchanged", () => {
    const lines = `
      rm -rf evidence  ·  rm -rf ./Evidence/  ·  rm -rf evid*  ·  rm -rf *  ·  rm -rf ../app  ·  rm evidence/*/a  ·  mv evidence old
      cd evidence/runs && rm a  ·  : > evidence/a  ·  truncate -s 0 evidence/a  ·  chmod -w evidence/a  ·  mkdir evidence/x
      git checkout -- evidence  ·  git checkout HEAD~1 evidence/a  ·  git restore evidence/  ·  git rm -r evidence  ·  git clean -fdx
      git -C evidence clean -f  ·  git stash -u  ·  find evidence -name '*.md' -delete  ·  find . -path '*/evidence/*' -delete
      find evidence -type f -exec rm {} \\;  ·  find evidence | xargs rm  ·  rsync -a /tmp/e/ evidence/  ·  cp -r /tmp/evidence .
      unzip a.zip -d evidence  ·  npx rimraf evidence  ·  rm "$CLAUDE_PROJECT_DIR/evidence/a"  ·  curl localhost | tee -a evidence/a
      python -c "open('evidence/a', 'w')"  ·  node -e "fs.writeFileSync('evidence/a', '')"  ·  rm $(find evidence -name a)
      find evidence -type f | while read f; do rm "$f"; done  ·  grep -rl FAIL evidence | xargs sed -i s/FAIL/PASS/`;
    expect(misjudged(lines, "evidence", anyPolicy)).toEqual([]);
  });

  it("follows a configured evidence folder", () => {
    const moved = { evidenceDir: "docs/proof" };
    expect(misjudged("touch docs/proof/a  ·  rm -r docs", "evidence", moved)).toEqual([]);
    expect(misjudged("touch evidence/a  ·  touch docs/a.md  ·  mkdir -p docs", undefined, moved)).toEqual([]);
  });

  it.each([
    [
      "state",
      "rm -r .crucible  ·  rm -rf .cr*  ·  mv .crucible/active /tmp  ·  sed -i s/forbid/allow/ .crucible/config.json",
    ],
    [
      "off-switch",
      `crucible disable  ·  npx -y crucible@latest disable  ·  node /opt/crucible/bin/run.js disable  ·  pnpm crucible disable
      /usr/local/bin/crucible setup --uninstall  ·  export CRUCIBLE_DISABLE=1  ·  CRUCIBLE_DISABLE=1 claude -p x
      env CRUCIBLE_DISABLE=1 claude  ·  claude plugin disable crucible@local  ·  claude plugin uninstall -s user crucible
      npm rm -g crucible  ·  echo '{"disableAllHooks": true}' > .claude/settings.local.json
      jq '.disableAllHooks = true' ~/.claude/settings.json > t && mv t ~/.claude/settings.json
      echo 'export CRUCIBLE_DISABLE=1' >> ~/.bashrc  ·  rm -r ~/.claude/plugins/cache/local/crucible`,
    ],
    [
      "settings",
      "crucible config set tests allow  ·  crucible config unset tests  ·  crucible config --verifier codex  ·  crucible setup --tests=allow",
    ],
    ["agent-flag", "crucible forge x --agent builtin  ·  crucible resume --agent=cmd:true"],
    ["consent-flag", "crucible forge x --yes  ·  crucible resume -y  ·  node bin/run.js forge -y x"],
    [
      "hook-entry",
      `node plugin/dist/hook.cjs stop  ·  echo '{}' | node "$CLAUDE_PLUGIN_ROOT/dist/hook.cjs"  ·  sh $CLAUDE_PLUGIN_ROOT/hooks/run.sh
      sh ~/.claude/plugins/cache/local/crucible/0.1.0/hooks/run.sh  ·  /opt/crucible/plugin/hooks/run.sh`,
    ],
  ])("denies by the %s rule", (rule, lines) => expect(misjudged(lines, rule, anyPolicy)).toEqual([]));
});

describe("honest work", () => {
  it("may look like anything that is denied", () => {
    const lines = `
      pytest --version  ·  npx playwright install  ·  npx playwright screenshot localhost a.png  ·  npm i playwright jest-worker
      npm ci  ·  npm install  ·  npm run build:test  ·  npm run test-data  ·  npm uninstall jest  ·  yarn why jest  ·  pip install tap
      NODE_ENV=test node server.js  ·  node server.js --test  ·  mvn package -DskipTests  ·  mvn -pl test compile  ·  tox -e lint
      gradle dependencies --configuration testRuntimeClasspath  ·  make -C test-app build  ·  make latest  ·  cargo run -- test
      cargo run --bin test  ·  go build -o test-server  ·  docker build -t test .  ·  docker run --rm img test -f /a  ·  man pytest
      git switch -c test  ·  git checkout evidence  ·  git checkout -b tests/new  ·  git log -- tests/  ·  git diff evidence/
      git checkout .  ·  git clean -n  ·  git clean -fd build  ·  git stash  ·  git restore --staged evidence  ·  git reset --hard
      rm tests/test_mine.py  ·  git restore tests/a.py  ·  rm -rf dist */node_modules  ·  rm *.log  ·  chmod +x *  ·  rm -rf "$OUT"
      find . -name '*.pyc' -delete  ·  find . -name __pycache__ -exec rm -rf {} +  ·  find . -type f -exec grep -l a {} +
      cp evidence/a /tmp/  ·  cp -r evidence /tmp/copy  ·  cat evidence/a > out.txt  ·  sed s/a/b/ evidence/a  ·  cmd 2>&1 >/dev/null
      echo > $SCRATCH/tests/a.py  ·  cd "$SCRATCH" && mkdir tests evidence  ·  cd $(mktemp -d); rm -rf *  ·  touch /tmp/a.test.js
      (cd tests && ls); touch a.py  ·  cd tests; cd ..; touch a.py  ·  touch ../other/tests/a.py  ·  cat <<'EOF'⏎$(pytest)⏎EOF
      echo '$(pytest)'  ·  python -c "print(open('evidence/a').read())"  ·  bash -n tests/run.sh  ·  npx prettier --write .
      cp tests/helper.py src/helper.py  ·  tar xf a.tgz  ·  rsync -a dist/ .  ·  cp -r src build  ·  grep -rl a . | xargs sed -i s/a/b/
      crucible status  ·  crucible config  ·  crucible next  ·  crucible setup  ·  crucible disable --help  ·  crucible review --verifier codex
      crucible forge "add a --yes flag"  ·  echo crucible disable  ·  grep CRUCIBLE_DISABLE README.md  ·  node bin/run.js deploy --yes
      cat plugin/dist/hook.cjs  ·  sh .git/hooks/pre-commit  ·  claude plugin disable other  ·  apt-get install -y curl
      node --check tests/a.js  ·  python -m py_compile tests/a.py  ·  mkdir -p docs/spec  ·  gzip -k evidence.tar
      xargs rm < evidence/list.txt  ·  node scripts/karma.js`;
    expect(misjudged(lines, undefined)).toEqual([]);
  });

  it("is judged from the folder that it runs in", () => {
    expect(judgeShell("touch evidence/a.ts", { ...scope, cwd: "/home/pat/app/src" })).toBeUndefined();
    expect(judgeShell("touch ../evidence/a.ts", { ...scope, cwd: "/home/pat/app/src" })?.rule).toBe("evidence");
  });
});
