# A scripted agent that agrees with everything.
for run in evidence/prd/*/; do cited="[\"${run}task.txt:1\"]"; done
case $CRUCIBLE_ROLE in
  reviewer-*) echo "{\"verdict\":\"PASS\",\"summary\":\"Scripted\",\"citations\":$cited}" ;;
  oracle-*) echo "{\"verdict\":\"APPROVE\",\"summary\":\"Scripted\",\"citations\":$cited}" ;;
  validator) echo '{"summary":"Scripted","probes":[{"claim":"It is JSON","run":"curl -fsi localhost:$PORT_APP/healthz | grep application/json"}]}' ;;
  prover) cat <<'REPLY'
{"summary":"Scripted","plan":"---\nservices:\n  app: { run: node server.js }\ncriteria:\n  - id: MSC-1\n    claim: GET /notes/count gives the number of notes\n    kind: change\n    http: { service: app, path: /notes/count }\n    expect: { status: 200, json: { count: 1 } }\n---\n## Required Skills\nNone.\n","probes":[{"claim":"It is JSON","run":"curl -fsi localhost:$PORT_APP/notes/count | grep application/json"}]}
REPLY
  ;;
  finder) echo '{"findings":[{"file":"server.js","line":1,"severity":"minor","title":"Scripted","detail":"Scripted"}]}' ;;
  verifier) echo '{"refuted":true,"reason":"Scripted","citation":"server.js:1"}' ;;
  *) echo '{"summary":"Scripted"}' ;;
esac
