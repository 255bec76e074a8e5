import { createServer } from "node:http";

const notes = [{ id: 1, text: "Buy milk" }];

function send(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify(body));
}

createServer((request, response) => {
  if (request.url === "/notes") return send(response, 200, notes);
  if (request.url === "/healthz") return send(response, 200, { status: "ok" });
  if (request.url === "/notes/count") return send(response, 200, { count: notes.length });
  send(response, 404, { error: "not found" });
}).listen(process.env.PORT ?? 3000, "127.0.0.1");
