// The part of Claude Code's interface for mods that Crucible uses.
import type { Payload } from "../protocol.ts";

type ChildOutput = { stream: "stdout" | "stderr"; text: string } | { exit: object };
type Child = { token: unknown };

export interface Api {
  plugin: { root: string };
  session: Record<"id" | "cwd" | "root", () => Promise<string>> & {
    waitUntil(work: Promise<unknown>): void;
    messages(of: { agentId: string; last: number }): Promise<{ text: string }[] | { deny: string }>;
    append(row: { message: { type: "user"; content: { type: "text"; text: string }[] } }): Promise<unknown>;
  };
  prompt: {
    submit(prompt: { text: string }): Promise<{ drop?: string }>;
    read(): Promise<{ text: string }>;
  };
  env: {
    get(name: string): Promise<string | undefined>;
    set(name: string, value: string | undefined): Promise<unknown>;
  };
  fs: {
    exists(path: string): Promise<boolean>;
    read(path: string): Promise<string>;
    write(path: string, text: string): Promise<void>;
  };
  process: {
    hookEnv(): Promise<Record<string, string>>;
    open(request: { argv: string[]; env: Record<string, string> }): Promise<Child>;
    send(message: Child & { text: string }): Promise<void>;
    read(child: Child): Promise<ChildOutput>;
    signal(request: Child & { signal: "SIGTERM"; to: "child" }): Promise<void>;
  };
  agent: {
    list(): Promise<{ id: string; cost?: { usd: number } }[]>;
    register(spec: {
      name: string;
      description: string;
      prompt: string;
      tools: string[];
      model: string;
      permissionMode: "dontAsk";
      omitClaudeMd: true;
    }): Promise<{ agent: string; dispose: () => Promise<void> }>;
    spawn(request: {
      prompt: string;
      description: string;
      subagentType: string;
      cwd: string;
    }): Promise<{ agentId?: string; deny?: string }>;
  };
  clock: { after(ms: number, work: () => void): unknown };
  tool: { call(call: { tool: "TaskStop"; task_id: string }): Promise<{ deny?: string }> };
  ui: {
    status(text: string | undefined): void;
    log(text: string): void;
    ask(question: string, options: { header: string; options: string[] }): Promise<string>;
  };
}

export interface ClassicResult {
  block?: string;
}

export interface AgentEnd {
  agentId?: string;
  reason: "answer" | "aborted" | "refusal" | "error";
  answer: string;
  usage?: Record<"input_tokens" | "output_tokens" | "cache_read_input_tokens" | "cache_creation_input_tokens", number>;
}

interface Events {
  "tool.call": [
    { tool: string; tool_use_id: string; agentId?: string } & Record<string, unknown>,
    { deny?: string; isError?: boolean; text?: string },
  ];
  "classic.PreToolUse": [{ tool_use_id: string }, { allow?: true; ask?: string; deny?: string }];
  "classic.UserPromptSubmit": [Payload, ClassicResult];
  "session.start": [object, object];
  "classic.Stop": [Payload, ClassicResult];
  "classic.UserPromptExpansion": [Payload, ClassicResult];
  "command.run": [{ command: string; args: string }, { text?: string }];
  "turn.complete": [AgentEnd, object];
  "turn.start": [{ agentId?: string }, object];
  "classic.SessionStart": [Payload, ClassicResult];
  "agent.report": [{ agentId: string }, object];
  "prompt.attachment": [{ type: string; agentId?: string }, { text: string | null }];
  "agent.offer": [{ agent: string }, { isOffered: boolean }];
}

type Next<Name extends keyof Events> = ((event: Events[Name][0]) => Promise<Events[Name][1]>) & {
  /** Fires when the user interrupts. */
  signal: AbortSignal;
};

type ModHook<Name extends keyof Events> = (
  $: Api,
  event: Events[Name][0],
  next: Next<Name>,
) => Promise<Events[Name][1]>;

export type On = <Name extends keyof Events>(
  name: Name,
  ...hook: [ModHook<Name>] | [matcher: Record<string, RegExp>, ModHook<Name>]
) => { catch(hook: ModHook<Name>): void };
