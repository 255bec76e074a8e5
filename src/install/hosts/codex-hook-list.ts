import { execa } from "execa";
import * as z from "zod";
import { readJson } from "../../agents/backends/output.ts";
import { UserError } from "../../errors.ts";

const hookSchema = z.object({ command: z.string().catch(""), enabled: z.boolean(), trustStatus: z.string() });
const replySchema = z.object({
  id: z.literal("hooks"),
  result: z.object({ data: z.tuple([z.object({ hooks: z.array(hookSchema) })]) }).optional(),
});

/** The hooks that Codex finds in `cwd`. It skips untrusted ones in silence, and only its app server tells which they are. */
export async function listHooks(cwd: string): Promise<z.infer<typeof hookSchema>[]> {
  const requests = [
    { id: "start", method: "initialize", params: { clientInfo: { name: "crucible", version: "1" } } },
    { method: "initialized" },
    { id: "hooks", method: "hooks/list", params: { cwds: [cwd] } },
  ];
  const server = execa("codex", ["app-server"], { cwd, timeout: 30_000, reject: false });
  // It ends with its input, without answering what is still open.
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(""));
  let reply: z.infer<typeof replySchema> | undefined;
  for await (const line of server) {
    reply ??= readJson(line, replySchema);
    if (reply) server.stdin.end();
  }
  if (reply?.result) return reply.result.data[0].hooks;
  throw new UserError(`\`codex app-server\` did not list its hooks. ${(await server).stderr.slice(-300)}`.trim());
}
