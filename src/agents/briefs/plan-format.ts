import { MAX_CRITERIA } from "../../../machines/schemas/plan.ts";
import { fenced } from "../../text/markdown.ts";
import type { Section } from "./compose.ts";
import { SHELL_RULES } from "./rules.ts";

const EXAMPLE = `---
prepare: npm run build
protect: ['scripts/smoke.sh']
services:
  app:
    run: DATA_DIR=$SCRATCH/data node dist/server.js --port $PORT
criteria:
  - id: MSC-1
    claim: A note without a title is rejected
    kind: change
    http: { service: app, method: POST, path: /notes, body: { text: milk } }
    expect: { status: 422, json: { error: title is required } }
  - id: MSC-2
    claim: A note with a title is still stored and listed
    kind: preserve
    run: |
      curl -fsS -H 'content-type: application/json' -d '{"title":"Shop"}' localhost:$PORT_APP/notes > "$SCRATCH/reply"
      curl -fsS localhost:$PORT_APP/notes
    expect:
      stdout: '"title":\\s*"Shop"'
  - id: MSC-3
    claim: The API guide says that a title is required
    kind: change
    file: docs/api.md
    expect:
      content: { contains: title is required }
---
## Steps

1. In src/notes.ts, check the title before the note is stored.
2. Describe the new error in docs/api.md.

## Required Skills

None.`;

const FORMAT = `A plan is Markdown with YAML front matter. This one is for another project and shows only the form:

${fenced(EXAMPLE, "markdown")}

Only \`criteria\` is required, and an unknown key is an error.

- \`prepare\`: a shell line that runs before each pass of the checks, such as a build. It runs before the services, so a step \
that needs one, such as a migration, goes in a criterion or at the start of a later service's line.
- \`network: true\`: only if a check needs the internet, Docker or a database that is already running. Without it, checks \
reach nothing but the plan's services. With it, the user is asked first.
- \`needs\`: names of environment variables that the user must supply. Their values are redacted; an unset one halts the run.
- \`protect\`: existing files, folders or globs that the change must leave alone, such as a script or data that a check trusts. \
\`absent\`: paths that it must not create.
- \`edits\`: existing tests, fixtures, snapshots and test settings that the work changes, moves, deletes or makes obsolete. \
Search the tests for every name and output that the task changes: one that is not listed can only be added to, and must \
still pass. The project's own suite runs by itself, so make no criterion of it.
- \`refactor: true\`: required when no criterion is a \`change\`, and right only if the task changes no behaviour.
- \`services\`: by name, started in order and stopped for you. \`run\` stays in the foreground and listens on \`$PORT\`, a free \
port, which everything else knows as \`$PORT_<NAME>\`. Set \`port: 8000\` only if the program cannot be told a port. It is \
ready when the port accepts, or by \`ready: /path\` or \`ready: { run: <shell line> }\`. Never call a server that the plan \
does not start. It must start on the base tree too, unless it has \`kind: change\`. A service has no \`cwd\` or \`env\`: write \`cd web && MODE=dev exec node server.js\`.
- \`criteria\`: 1 to ${MAX_CRITERIA}. Each has a unique \`id\` (MSC-1, MSC-2, ...), a \`claim\` of one observable outcome, a \`kind\` \
(\`change\` or \`preserve\`), and exactly one of these checks:
  - \`run\`: a shell script, with optional \`cwd\`, \`env\`, \`timeout\` (seconds) and \`artifacts\` (globs of files to keep as \
evidence). \`expect\` takes \`exit\` (0 by default), \`stdout\` and \`stderr\`.
  - \`http\`: \`service\`, \`path\`, and optional \`method\`, \`headers\` and \`body\` (text, or a value sent as JSON). \`expect\` \
takes \`status\`, \`json\` (objects match as subsets, arrays in full), \`body\` and \`headers\` (a matcher for each name). It keeps \
no cookie or token, so use \`run\` for a request that depends on another.
  - \`file\`: a project-relative path. \`expect\` takes \`content\`, or \`exists: false\`.

\`stdout\`, \`stderr\`, \`body\`, \`content\` and each header take a matcher: \`{ contains: text }\`, \`{ equals: text }\` (less one \
final newline), \`{ not: <matcher> }\`, or a bare string. A bare string is a JavaScript regular expression that may match \
anywhere, with ^ and $ at every line, so prefer \`equals\` or \`contains\` for literal text. A capture keeps only the ends \
of a long output, so print what matters.

The body has \`## Steps\`, for an executor who has not seen the code yet, and \`## Required Skills\`, which gives the name and \
path of each skill from discovery that suits the task, or "None." Never name a skill that discovery did not find.

YAML traps:
- Write any shell line that holds a quote, ": " or " #" as a \`run: |\` block. A bare value ends at " #".
- Quote any value that holds ": " or starts with one of ! * & { [ % @ > | or a backtick or quote, claims included. Inside \
{ } or [ ], also quote a value with a comma or bracket.
- Put regular expressions in single quotes, where a backslash stays a backslash.

${SHELL_RULES}`;

export const PLAN_FORMAT: Section = { title: "The plan format", text: FORMAT };
