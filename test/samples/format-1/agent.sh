# A scripted agent that agrees with everything.
for run in evidence/runs/*Z; do cited="[\"evidence/prd/${run##*/}/task.txt:1\"]"; done
case $CRUCIBLE_ROLE in
  reviewer-*) echo "{\"verdict\":\"PASS\",\"summary\":\"Scripted\",\"citations\":$cited}" ;;
  oracle-*) echo "{\"verdict\":\"APPROVE\",\"summary\":\"Scripted\",\"citations\":$cited}" ;;
  validator) echo '{"summary":"Scripted","probes":[{"claim":"It is JSON","run":"curl -fsi localhost:$PORT_APP/healthz | grep application/json"}]}' ;;
  finder) echo '{"findings":[{"file":"server.js","line":1,"severity":"minor","title":"Scripted","detail":"Scripted"}]}' ;;
  verifier) echo '{"refuted":true,"reason":"Scripted","citation":"server.js:1"}' ;;
  *) echo '{"summary":"Scripted"}' ;;
esac
