# Adds the route with a wrong body, and corrects it when run again.
if grep -q healthz server.js; then sed -i 's/"up"/"ok"/' server.js
else sed -i '/404/i\  if (request.url === "/healthz") return send(response, 200, { status: "up" });' server.js; fi
