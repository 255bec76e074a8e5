#!/usr/bin/env bash
# Makes test/samples/format-<n> with the present build. Run it once, at the release that first writes that format.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
format=$(sed -n 's/^export const FORMAT_VERSION = \([0-9]*\);/\1/p' "$repository/src/evidence/journal.ts")
sample=$repository/test/samples/format-$format
[ ! -e "$sample" ] || { echo "$sample exists, and a sample is never made again." >&2; exit 1; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/home" "$scratch/notes/.crucible"
cd "$scratch/notes"
isolated() { env -i PATH="$PATH" HOME="$scratch/home" "$@"; }
crucible() { isolated node "$repository/bin/run.js" "$@"; }

earlier=$repository/test/samples/format-2
cp "$earlier"/{change.sh,package.json,plan.md} .
grep -v -e healthz -e notes/count "$earlier/server.js" > server.js
# A role's copy of the project holds no journals, so the agent finds its run by the task's folder.
sed 's|^for run in .*|for run in evidence/prd/*/; do cited="[\\"${run}task.txt:1\\"]"; done|' "$earlier/agent.sh" > agent.sh
echo '{ "commitProofs": true, "agents": { "default": "cmd:sh agent.sh" }, "verifier": "cmd:sh agent.sh" }' > .crucible/config.json
isolated git init -qb main
isolated git add -A
isolated git -c user.name=Sample -c user.email=sample@example.invalid commit -qm "Serve the notes"

# The first attempt is refused.
crucible forge "Add a /healthz endpoint that reports ok" --plan plan.md --exec "sh change.sh" --yes || [ $? = 2 ]
crucible remediate --yes
sed -i '/404/i\  if (request.url === "/notes/count") return send(response, 200, { count: notes.length });' server.js
crucible prove "Add /notes/count, which gives the number of notes" --yes
crucible verify

# The forge keeps its local folders, and the prove is left to the proof alone. Views and ignore files are made on demand.
rm -rf .git .crucible/state evidence/*/*-prove
find evidence -maxdepth 2 -type f ! -path 'evidence/proofs/*' -delete
find evidence \( -name README.md -o -name INDEX.md \) -delete
cp -R . "$sample"
echo "Made $sample"
