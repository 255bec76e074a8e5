// Skills, evidence files and session logs, in bulk.
import { appendFileSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { claudeEnvironment } from "../support/agent-programs.ts";
import { REPOSITORY, writeFiles } from "../support/project.ts";
import { scriptedAnthropic } from "../support/scripted-anthropic.ts";
import { type Bench, inNodeStarts } from "./measure.ts";
import { filesBelow, type Project, projectIn, range } from "./projects.ts";

const manual = () => readFileSync(join(REPOSITORY, "docs/checks.md"), "utf8");

export function* skills({ scratch, rounds }: Bench) {
  const body = manual().slice(0, 6000);
  const words = manual().match(/\b[a-z]{3,}\b/g) ?? [];
  const sentence = (seed) =>
    range(20)
      .map((index) => words[(seed * 31 + index * 97) % words.length])
      .join(" ");
  const forms = [
    ...range(6).map(() => (a, b) => `${a}. Use when ${b}`),
    (a, b) => `${a} — use when: ${b}`,
    (a, b) => `"${a}. Use when \\"${b}\\""`,
    (a, b) => `'${a}. Use when ${b}'`,
    (a, b) => `>-\n  ${a}.\n  Use when ${b}`,
  ];
  for (const size of [870, 8700]) {
    const project = projectIn(scratch, `skills-${size}`);
    for (const index of range(size)) {
      const description = forms[index % forms.length](sentence(index), sentence(index + size));
      const text = `---\nname: skill-${index}\ndescription: ${description}\nlicense: MIT\n---\n${body}`;
      writeFiles(project.home, { [`.claude/skills/skill-${index}/SKILL.md`]: text });
    }
    const job = project.crucible(["skill-enrichment", sentence(1), "--json"], { prints: `"scanned": ${size}` });
    yield { name: "Ranking skills", size, ...inNodeStarts(job, rounds(7)) };
  }
}

export function* indexing({ scratch, rounds }: Bench) {
  const isIndex = (path) => /\/(?:README|INDEX)\.md$/.test(path);
  for (const size of [5000, 50_000]) {
    const project = projectIn(scratch, `files-${size}`);
    for (const index of range(size))
      project.write({ [`evidence/validation-artifacts/run-${Math.floor(index / 100)}/MSC-${index}.txt`]: "ok\n" });
    const reset = () => {
      for (const path of filesBelow(join(project.root, "evidence")).filter(isIndex)) rmSync(path);
    };
    const job = project.crucible(["evidence-indexing"], { reset, prints: "Indexed" });
    yield { name: "Indexing, 100 files to a folder", size, ...inNodeStarts(job, rounds(5)) };
  }
}

/** Each log is one that the real `claude` wrote, repeated up to the size. */
export async function* log({ scratch, rounds }: Bench) {
  const sources = ["src/workflows", "src/views", "docs"].flatMap((folder) => filesBelow(join(REPOSITORY, folder)));
  const texts = sources.filter((path) => /\.(?:ts|md)$/.test(path)).filter((_, index) => index % 3 === 0);
  const sessions = {
    "reading and writing code": (root) =>
      texts.flatMap((path, index) => [
        { tool: "Read", input: { file_path: path } },
        ...(index % 4
          ? []
          : [{ tool: "Write", input: { file_path: join(root, `${index}.txt`), content: readFileSync(path, "utf8") } }]),
      ]),
    "short commands": () => range(40).map((index) => ({ tool: "Bash", input: { command: `echo step ${index}` } })),
  };
  for (const [name, callsIn] of Object.entries(sessions)) {
    const project = projectIn(scratch, name);
    const transcript = await transcriptOf(project, [...callsIn(project.root), { text: "The work is complete." }]);
    for (const size of [10, 100]) {
      const path = join(project.home, `${size}.jsonl`);
      do appendFileSync(path, transcript);
      while (statSync(path).size < size * 1e6);
      const job = project.crucible(["session-log-audit", path], { prints: "lines" });
      yield { name: `Auditing a log of ${name}, MB`, size, ...inNodeStarts(job, rounds(7)) };
    }
  }
}

async function transcriptOf({ root, home }: Project, replies) {
  const server = await scriptedAnthropic(
    ({ turn }) => replies[turn] ?? replies.at(-1),
    () => {},
  );
  const args = ["-p", "Go", "--permission-mode", "acceptEdits", "--add-dir", REPOSITORY];
  const env = claudeEnvironment(home, server.url);
  await execa("claude", args, { cwd: root, env, extendEnv: false, stdin: "ignore" }).finally(() => server.close());
  const [path] = filesBelow(join(home, ".claude/projects")).filter((file) => file.endsWith(".jsonl"));
  return readFileSync(path);
}
