import { autopilot } from "./autopilot.ts";
import { evidenceAudit } from "./evidence-audit.ts";
import { forge } from "./forge/machine.ts";
import { prove } from "./prove/machine.ts";
import { PATTERNS } from "./patterns/machines.ts";
import type { Workflow } from "./workflow.ts";

/** Every workflow that keeps a journal. A run's id names its kind. */
export const WORKFLOWS: Workflow<unknown, { type: string }>[] = [forge, prove, autopilot, ...PATTERNS, evidenceAudit];
