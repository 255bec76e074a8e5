import type { ForgeState } from "../evidence/current-run.ts";
import { EVIDENCE_FOLDERS } from "../evidence/folders.ts";
import { artifactPath, panelPlace } from "../evidence/layout.ts";
import { runFacts } from "../gate/facts.ts";
import { flowchart, label, type Shade, shaded } from "../text/mermaid.ts";
import { clipped, counted, present } from "../text/phrases.ts";
import { panelsOf } from "./panels.ts";
import type { Standing } from "./standing.ts";
import { naturally, toneOf } from "./terminal.ts";

/** Sixteen folders of this many stay well within the 500 edges that Mermaid draws. */
const MOST_FILES = 16;

interface Note {
  text: string;
  shade?: Shade;
}

/** The run, the folders that it wrote in, and their files with what each one shows. */
export function evidenceGraph(standing: Standing, run: ForgeState | undefined): string {
  const { status, runId, fresh } = standing;
  const title = label(status, runId ?? "", fresh === false ? "the code has changed since" : "");
  const root = shaded(`run([${title}])`, toneOf(status));
  if (!run) return flowchart("LR", [root]);
  const notes = notesOn(run, standing);
  const journal = artifactPath(run.project, run.id, ["runs", "journal.jsonl"]);
  const branches = Object.keys(EVIDENCE_FOLDERS).flatMap((folder, row) => {
    const prefix = `${run.project.config.evidenceDir}/${folder}/${run.id}/`;
    const isBad = (path: string): number => Number(notes.get(path)?.shade === "bad");
    const paths = [...run.artifacts.keys(), ...(run.isProofAlone ? [] : [journal])]
      .filter((path) => path.startsWith(prefix))
      .sort((a, b) => isBad(b) - isBad(a) || naturally(a, b));
    if (paths.length === 0) return [];
    const files = paths.slice(0, MOST_FILES).map((path, column) => {
      const { text = "", shade } = notes.get(path) ?? {};
      const name = clipped(path.slice(prefix.length), 80);
      return shaded(`d${row} --- f${row}_${column}[${label(text ? `${name} (${text})` : name)}]`, shade);
    });
    const more = paths.length > MOST_FILES && `d${row} --- more${row}[${label(`${paths.length - MOST_FILES} more`)}]`;
    return present(`run --> d${row}[${label(`${folder}/`, counted(paths.length, "file"))}]`, files, more);
  });
  return flowchart("LR", [root, ...branches]);
}

function notesOn(run: ForgeState, { altered }: Standing): Map<string, Note> {
  const { baseline, before, validation, probing, votes } = run.context;
  const notes = new Map<string, Note>();
  for (const { capture, status } of [...(baseline?.results ?? []), ...(before?.results ?? [])])
    notes.set(capture, { text: status });
  for (const { capture, status } of [...(validation?.results ?? []), ...(probing?.results ?? [])]) {
    notes.set(capture, { text: status, shade: status === "PASS" ? "good" : "bad" });
  }
  for (const { panel, decision, tone, votes: cast } of panelsOf(runFacts(run).report, votes.appeal)) {
    const path = (name: string): string => artifactPath(run.project, run.id, panelPlace(panel, name));
    notes.set(path("decision.md"), { text: decision, shade: tone === "plain" ? undefined : tone });
    for (const { role, verdict, isAgainst } of cast)
      notes.set(path(`${role}.json`), { text: verdict, shade: isAgainst ? "bad" : "good" });
  }
  for (const { citation } of altered) notes.set(citation, { text: "ALTERED OR MISSING", shade: "bad" });
  return notes;
}
