import { UNKNOWN } from "../paths.ts";
import { foundBy } from "./output.ts";
import { byName, hasOption, names, optionValues, readArguments, withoutVersion } from "../words.ts";

type Runnable = { words: string[]; assigns?: string[] } | { script: string; parameters?: string[] };
/** What a program runs in its turn. One that `alsoActs` does more than hand over, so it is judged as well. */
type Launch = Runnable & { cwd?: string; alsoActs?: boolean };
type Wrapper = (args: string[], input: string | undefined) => Launch[];

const DIRECTORY_OPTIONS = "-C --chdir --cwd --dir --directory --prefix";
export const NODE_MANAGER_OPTIONS = "-C -F -w --cwd --dir --filter --prefix --workspace --registry --loglevel";
export const PYTHON_MANAGER_OPTIONS = `-C -p -n -e --python --project --directory --with --from --spec --group --extra
  --package --env-file --name --prefix --cwd --environment`;
const CONTAINER_OPTIONS = `-e -v -w -u -p -f -l -m -c -n --env --env-file --volume --workdir --user --publish --name --network
  --mount --platform --entrypoint --file --project-name --profile --label --memory --cpus --namespace --container
  --shm-size --add-host --gpus --cap-add --hostname --pull`;
const MAX_REPLACEMENTS = 16;

function launching(words: string[], cwd?: string, assigns?: string[]): Launch[] {
  return words.length > 0 ? [{ words, cwd, assigns }] : [];
}

/** `program [options] [operands to skip] [NAME=value]... command` */
function prefix(valued = "", skipped = 0): Wrapper {
  return (args) => {
    const parsed = readArguments(args, valued, true);
    const rest = parsed.operands.slice(skipped);
    const first = rest.findIndex((word) => !/^(?:\w+=|--?$)/.test(word));
    const assigns = rest.slice(0, Math.max(first, 0)).map((word) => word.split("=", 1)[0] ?? "");
    return launching(first < 0 ? [] : rest.slice(first), optionValues(parsed, DIRECTORY_OPTIONS)[0], assigns);
  };
}

/** `program [options] verb ...`, where the rest is read by `wrapper`. */
function after(verbs: string, wrapper: Wrapper, valued = ""): Wrapper {
  return (args, input) => {
    const [verb = "", ...rest] = readArguments(args, valued, true).operands;
    return names(verbs).has(verb) ? wrapper(rest, input) : [];
  };
}

function either(...wrappers: Wrapper[]): Wrapper {
  return (args, input) => wrappers.flatMap((wrapper) => wrapper(args, input));
}

function scripts(sources: string[]): Launch[] {
  return sources.map((script) => ({ script }));
}

function scriptOption(options: string): Wrapper {
  return (args) => scripts(optionValues(readArguments(args, options), options));
}

const shell: Wrapper = (args, input) => {
  const parsed = readArguments(args, "-o -O --rcfile", true);
  const [first, ...parameters] = parsed.operands;
  if (hasOption(parsed, "-n")) return [];
  if (hasOption(parsed, "-c")) return [{ script: (first ?? "").replaceAll(UNKNOWN, "${_}"), parameters }];
  if (first !== undefined && !hasOption(parsed, "-s")) return launching(parsed.operands);
  return input === undefined ? [] : scripts([input]);
};

const packageRunner: Wrapper = (args) => {
  const parsed = readArguments(args, `-p -c --package --call ${NODE_MANAGER_OPTIONS}`, true);
  const [spec, ...rest] = parsed.operands;
  if (spec === undefined) return scripts(optionValues(parsed, "-c --call"));
  const name = withoutVersion(spec).replace(/^@playwright\/test$/, "playwright");
  return launching([name, ...(rest[0] === "--" ? rest.slice(1) : rest)]);
};

const pythonTool: Wrapper = (args) => {
  const [spec, ...rest] = readArguments(args, PYTHON_MANAGER_OPTIONS, true).operands;
  return spec === undefined ? [] : launching([spec.split(/[@=]/, 1)[0] ?? "", ...rest]);
};

/** `python -m module` runs the module; `php artisan` and `node cli.js` run the script. */
function interpreter(valued: string, inline: string): Wrapper {
  return alsoActing((args) => {
    const parsed = readArguments(args, `${valued} ${inline}`, true);
    if (hasOption(parsed, inline) || parsed.operands[0] === "-") return [];
    return launching(parsed.operands);
  });
}

const python: Wrapper = (args, input) => {
  const at = args.findIndex((arg) => /^-[BEIOSsu]*m/.test(arg));
  const isModule = at >= 0 && readArguments(args.slice(0, at), "-W -X").operands.length === 0;
  if (!isModule) return interpreter("-W -X", "-c")(args, input);
  const attached = args[at]?.replace(/^-[^m]*m/, "");
  return launching([...(attached ? [attached] : []), ...args.slice(at + 1)]);
};

function replacing(words: string[], mark: string, values: string[]): Launch[] {
  const isSmall = words.join("").length * values.join("").length < 1_000_000;
  return (isSmall ? values.slice(0, MAX_REPLACEMENTS) : [UNKNOWN]).map((value) => ({
    words: words.map((word) => word.replaceAll(mark, () => value)),
  }));
}

const xargs: Wrapper = (args, input) => {
  const parsed = readArguments(args, "-a -d -E -I -L -n -P -s -j --max-args --max-procs --delimiter", true);
  const items = input?.trim() ? input.trim().split(/\s+/) : [UNKNOWN];
  const [mark] = optionValues(parsed, "-I");
  if (parsed.operands.length === 0) return [];
  return mark ? replacing(parsed.operands, mark, items) : launching([...parsed.operands, ...items]);
};

const find: Wrapper = (args) => {
  const actions: string[][] = [];
  let action: string[] | undefined;
  for (const arg of args) {
    if (arg === ";" || arg === "+") action = undefined;
    else if (action) action.push(arg);
    else if (/^-(?:exec|ok)(?:dir)?$/.test(arg)) actions.push((action = []));
  }
  const found = foundBy(args);
  return actions.flatMap((words) => replacing(words, "{}", found));
};

/** A container has its own file system, so its paths are not the project's. */
const container: Wrapper = (args) => {
  const parsed = readArguments(args, CONTAINER_OPTIONS, true);
  const words = [...optionValues(parsed, "--entrypoint"), ...parsed.operands.slice(1)];
  return launching(words.slice(words.indexOf("--") + 1), UNKNOWN);
};
const isNoLongOption = (arg: string): boolean => !arg.startsWith("--");
const compose = after("run exec", alsoActing(container), CONTAINER_OPTIONS);
const pythonRun = after("run", prefix(PYTHON_MANAGER_OPTIONS), PYTHON_MANAGER_OPTIONS);

/** What follows `run` may be one of the project's own tasks, so the runner is judged as well. */
function alsoActing(wrapper: Wrapper): Wrapper {
  return (args, input) => wrapper(args, input).map((launch) => ({ ...launch, alsoActs: true }));
}

function following(marker: RegExp, args: string[]): Launch[] {
  const at = args.findIndex((arg) => marker.test(arg));
  return at < 0 ? [] : launching(args.slice(at + 1));
}

/** `go run example.com/cmd/tool/v2@latest` runs `tool`. A local package is the project's own program. */
const goPackage: Wrapper = ([spec = "", ...rest]) =>
  /^\w/.test(spec) ? launching([withoutVersion(spec).replace(/\/v\d+$/, ""), ...rest]) : [];

const WRAPPERS = byName<Wrapper>({
  "sh bash zsh dash ksh ash": shell,
  "source .": (args) => launching(args),
  eval: (args) => scripts([args.join(" ").replaceAll(UNKNOWN, "${_}")]),
  trap: (args) => scripts(args.slice(0, 1)),
  watch: (args) => scripts([readArguments(args, "-n --interval", true).operands.join(" ")]),
  "concurrently hyperfine": (args) => scripts(readArguments(args, "-n -c --names").operands),
  "su script nix-shell": scriptOption("-c --command --run"),
  nodemon: scriptOption("-x --exec"),
  watchexec: prefix("-e -w -i"),
  "cmd powershell pwsh": (args) => following(/^(?:\/c|-c|-command)$/i, args.join(" ").split(" ")),
  command: (args, input) => (/^-p?[vV]/.test(args[0] ?? "") ? [] : prefix()(args, input)),
  "nohup builtin setsid unbuffer chronic caffeinate busybox cross-env corepack valgrind winpty entr spring": prefix(),
  exec: prefix("-a"),
  env: (args, input) =>
    args[0] === "-S" ? scripts([args.slice(1).join(" ")]) : prefix("-u -C --unset --chdir")(args, input),
  "sudo doas": prefix("-u -g -h -p --user --group --chdir"),
  "time strace": prefix("-f -o -e"),
  "nice ionice stdbuf xvfb-run": prefix("-n -c -i -o -e -s"),
  "timeout gtimeout": prefix("-k -s --kill-after --signal", 1),
  "flock taskset": prefix("-w -E --timeout", 1),
  "dotenv env-cmd": prefix("-e -f -c"),
  "nyc c8": prefix("-r -x -n --reporter --exclude --include --lines --branches --functions --statements"),
  "xargs parallel": xargs,
  find: alsoActing(find),
  "npx pnpx bunx": packageRunner,
  "npm pnpm bun lerna": after("exec dlx x", packageRunner, NODE_MANAGER_OPTIONS),
  yarn: either(
    after("exec dlx", packageRunner, NODE_MANAGER_OPTIONS),
    after("workspace", (args) => launching(["yarn", ...args.slice(1)])),
  ),
  uvx: pythonTool,
  pipx: after("run", pythonTool),
  uv: either(pythonRun, after("tool", after("run", pythonTool))),
  "poetry conda mamba micromamba": pythonRun,
  "pipenv pdm hatch rye pixi devbox": alsoActing(pythonRun),
  go: after("run tool", goPackage),
  volta: after("run", prefix("--node")),
  "nvm direnv": after("exec", prefix("", 1)),
  coverage: after("run", (args, input) => python(args.filter(isNoLongOption), input)),
  "bundle bundler composer rbenv pyenv asdf fvm": after("exec", prefix()),
  "mise op doppler dotenvx": (args) => following(/^--$/, args),
  nix: (args) => following(/^(?:--|-c|--command)$/, args),
  xcrun: prefix("--sdk"),
  python,
  "node nodejs tsx ts-node": interpreter(
    "-r --require --import --loader --env-file",
    "-e -p --eval --print --check -c",
  ),
  php: interpreter("-d -c", "-r -l -S"),
  ruby: interpreter("-I -r", "-e -c"),
  "docker podman nerdctl kubectl": either(compose, after("compose container", compose, CONTAINER_OPTIONS)),
  "docker-compose podman-compose": compose,
});

/** `python` for `python3.12`, `pip` for `pip3`. */
export function programFamily(program = ""): string {
  return program.replace(/^(python|pip|pytest|php|ruby|perl)-?[\d.]+$/, "$1").replace(/^(?:py|pypy3?)$/, "python");
}

export function launchedBy(command: { program?: string; words: string[]; input?: string }): Launch[] {
  return WRAPPERS.get(programFamily(command.program))?.(command.words.slice(1), command.input) ?? [];
}
