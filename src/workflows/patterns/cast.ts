import type { PatternCast, PatternRequest } from "../../../machines/patterns/request.ts";
import type { Config } from "../../../machines/schemas/config.ts";
import { BUILTIN } from "../../../machines/schemas/roles.ts";
import { isInstalled } from "../../agents/call.ts";
import { UserError } from "../../errors.ts";
import { type AgentChoice, backendFor, requireBackend } from "../cast.ts";

/** The backends that the user named for one run. */
export interface PatternChoices extends AgentChoice {
  finder?: string;
  implementer?: string;
  verifier?: string[];
}

type Kind = Pick<PatternRequest, "command" | "contest">;

export function castFor(
  { agents, verifier }: Config,
  { command, contest }: Kind,
  choices: PatternChoices,
): PatternCast {
  // A pattern has nothing that `builtin` could do, so such a setting is for forges alone.
  const config = { agents: Object.fromEntries(Object.entries(agents).filter(([, backend]) => backend !== BUILTIN)) };
  const lead = backendFor(config, choices);
  const named = choices.verifier ?? (command === "bench" ? benchVendors(verifier) : [verifier]);
  return {
    finder: choices.finder ?? lead,
    implementer:
      choices.implementer ?? (contest ? "codex" : (choices.agent ?? backendFor(config, choices, "executor"))),
    judge: lead,
    verifiers: [...new Set(named.flatMap(backendsMeant))],
  };
}

/** Stops a run before it starts if a role that it cannot do without cannot be filled. */
export function requirePatternCast(cast: PatternCast, { command, contest }: Kind): void {
  const requireRole = (role: "finder" | "implementer" | "judge", flag: string): void => {
    if (cast[role] === BUILTIN) throw new UserError(`The ${role} needs an agent. Name one with ${flag}.`);
    requireBackend(role, cast[role], flag);
  };
  if (command !== "bench") requireRole("finder", "--finder");
  if (command === "build") requireRole("implementer", "--implementer");
  if (contest) requireRole("judge", "--agent");
}

function backendsMeant(verifier: string): string[] {
  if (verifier === BUILTIN) return [];
  if (verifier !== "auto" && verifier !== "both") return [verifier];
  return ["codex", googleBackend()].filter((backend) => verifier === "both" || isInstalled(backend));
}

/** A bench seats both other vendors. The configured verifier says which program or model takes one of the seats. */
function benchVendors(verifier: string): string[] {
  if (verifier.startsWith("codex")) return [verifier, googleBackend()];
  return /^(?:gemini|agy|cmd:)/.test(verifier) ? ["codex", verifier] : ["both"];
}

function googleBackend(): string {
  return ["gemini", "agy"].find(isInstalled) ?? "gemini";
}
