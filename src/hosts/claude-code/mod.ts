// The tool hooks, inside Claude Code's own process. The host reads this source for the calls that it makes, so each must
// stay spelled `$.noun.verb(...)`, and the entry must stay a function declaration.
import { activeSite, type Disk, type Surroundings, surroundingsOf } from "./site.ts";
import { leaveReceipt, noteWriting, policyOf, ruleOn } from "./tool-hooks.ts";

interface Host {
  plugin: { root: string };
  session: Record<"id" | "cwd" | "root", () => Promise<string>> & { waitUntil(work: Promise<unknown>): void };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<unknown>;
  };
  fs: {
    exists(path: string): Promise<boolean>;
    read(path: string): Promise<string>;
    write(path: string, text: string): Promise<void>;
  };
  process: { run(argv: string[], init: { stdin: string }): Promise<unknown> };
}

interface Events {
  "tool.call": [
    { tool: string; tool_use_id: string; agentId?: string } & Record<string, unknown>,
    { deny?: string; isError?: boolean; text?: string },
  ];
  "classic.PreToolUse": [{ tool_use_id: string }, { allow?: true; ask?: string; deny?: string }];
}

type Hook<Name extends keyof Events> = (
  $: Host,
  event: Events[Name][0],
  next: (event: Events[Name][0]) => Promise<Events[Name][1]>,
) => Promise<Events[Name][1]>;

type On = <Name extends keyof Events>(
  name: Name,
  ...hook: [Hook<Name>] | [matcher: { tool: RegExp }, Hook<Name>]
) => { catch(hook: Hook<Name>): void };

const REST_MS = 10_000;

export function register(on: On): void {
  const places = new Map<string, Surroundings>();
  const questions = new Map<string, string>();
  let announced: string | undefined;
  let restsUntil = 0;

  on("tool.call", async ($, event, next) => {
    if (Date.now() < restsUntil) return next(event);
    const disk: Disk = {
      exists: (path) => $.fs.exists(path),
      read: (path) => $.fs.read(path).catch(() => undefined),
      create: async (path, text) => ((await $.fs.exists(path)) ? undefined : $.fs.write(path, text)),
    };
    const [cwd, session, off, role] = await Promise.all([
      $.session.cwd(),
      $.session.id(),
      $.env.get("CRUCIBLE_DISABLE"),
      $.env.get("CRUCIBLE_ROLE"),
    ]);
    const around = places.get(cwd) ?? (await surroundingsOf(disk, cwd, await $.session.root()));
    if (around.here) places.set(cwd, around);
    const site = off === "1" ? undefined : await activeSite(disk, around);
    if (!site) {
      // Until the mod has announced itself the command hooks guard, so it can rest and miss no project that opts in.
      if (announced === undefined) restsUntil = Date.now() + REST_MS;
      return next(event);
    }
    const policy = await policyOf(disk, site);
    // The command hooks stand down while this names their session. /clear changes the id and starts no mod anew.
    if (announced !== session) await $.env.set("CRUCIBLE_MOD", session);
    announced = session;

    const { tool, tool_use_id: id, agentId, ...input } = event;
    const use = { tool, input, id, agentId, session, cwd };
    const ruling = await ruleOn(disk, site, policy, use);
    if (ruling.decision === "deny") {
      await leaveReceipt(disk, site, policy, use, { outcome: "denied", rule: ruling.rule });
      return { deny: `Crucible: ${ruling.reason}` };
    }
    const stdin = JSON.stringify({ hook_event_name: "SessionStart", session_id: session, cwd: site.root });
    const join = (): Promise<unknown> => $.process.run(["node", `${$.plugin.root}/dist/hook.cjs`], { stdin });
    if (!role) await noteWriting(disk, site, use, join);
    if (ruling.decision === "ask") questions.set(id, ruling.reason);
    const began = Date.now();
    const result = await next({ ...event, ...ruling.rewritten });
    const ms = Date.now() - began;
    questions.delete(id);
    const error = result.deny ?? (result.isError ? (result.text ?? "") : undefined);
    // The model need not wait for this, and the host will not exit before it is written.
    $.session.waitUntil(
      leaveReceipt(
        disk,
        site,
        policy,
        use,
        error === undefined ? { outcome: "succeeded", ms } : { outcome: "failed", ms, error },
      ),
    );
    return result;
  }).catch(async ($, event, next) => {
    // Whatever went wrong here, the command hooks judge this call.
    announced = undefined;
    await $.env.set("CRUCIBLE_MOD", undefined);
    return next(event);
  });

  // The permission prompt shows a reason only when it comes from this event.
  on("classic.PreToolUse", { tool: /^(?:Bash|Monitor|PowerShell)$/ }, async (_$, event, next) => {
    const ask = questions.get(event.tool_use_id);
    const beneath = await next(event);
    return ask === undefined || beneath.deny !== undefined ? beneath : { ...beneath, allow: undefined, ask };
  }).catch(async (_$, event, next) =>
    questions.has(event.tool_use_id) ? { deny: "Crucible could not ask the user." } : next(event),
  );
}
