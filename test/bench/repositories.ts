// Start-up, and the work that grows with a repository or with a branch.
import { RIGHT } from "../support/forge.ts";
import { type Bench, inAllowance, inNodeStarts, type Job, time } from "./measure.ts";
import { GREETING, type Project, projectIn, range, sourceFiles } from "./projects.ts";
import { sessionIn } from "./sessions.ts";

const SIZES = [5000, 50_000];
const IDLE = ["after a question", "nothing changed"];
const BLOCKED = { exit: 2, prints: "not complete" };

export function* start({ scratch, rounds }: Bench) {
  const project = projectIn(scratch, "small");
  time(project.forge());
  const commands = { "--help": "USAGE", "--version": "crucible/", explain: "Planning", status: "COMPLETE" };
  for (const [command, prints] of Object.entries(commands)) {
    const limit = command === "status" ? 12 : undefined;
    yield { name: `\`${command}\``, limit, ...inNodeStarts(project.crucible([command], { prints }), rounds(21)) };
  }
}

export function* verify({ scratch, rounds }: Bench) {
  for (const size of SIZES) {
    const project = projectIn(scratch, `files-${size}`, { files: sourceFiles(size) });
    const measured = (name, more: Partial<Job> = {}) => ({
      name: `\`verify\`, ${name}`,
      size,
      ...inAllowance(project.crucible(["verify"], more), 6, rounds(11)),
    });
    time(project.forge());
    yield measured("work uncommitted");
    project.commit();
    yield measured("work committed");
  }
}

export function* stop({ scratch, rounds }: Bench) {
  for (const size of [0, ...SIZES]) {
    // With no prover Stop only decides, which is what these rows measure.
    const config = { agents: { default: "builtin" } };
    const project = projectIn(scratch, `files-${size}`, { files: sourceFiles(size), config });
    for (const [name, job] of stops(project)) {
      // In a small repository Stop is mostly Node's own start, so it is only watched there.
      const limit = size === SIZES.at(-1) && IDLE.includes(name) ? 1 : undefined;
      yield { name: `Stop, ${name}`, size: size || 1, limit, ...inAllowance(job, 3.5, rounds(11)) };
    }
  }
}

function* stops(project: Project): Generator<[string, Job]> {
  let sessions = 0;
  const after = (work: (env: Job["env"]) => unknown, expected: Partial<Job> = {}) => {
    project.write(GREETING);
    const session = sessionIn(project, `session-${sessions++}`);
    session.useTool();
    work(session.env);
    return session.stop(expected);
  };
  const edit = () => project.write({ "greet.sh": "echo edited\n" });
  yield ["after a question", sessionIn(project, "asks").stop()];
  yield ["nothing changed", after(() => {})];
  yield ["unproven change", after(edit, BLOCKED)];
  yield ["its run completed", after((env) => time(project.prove(RIGHT, { env })))];
}

/** A branch whose tasks all changed one file, rebased onto a trunk that changed it too. */
export function* branch({ scratch, rounds }: Bench) {
  for (const size of [2, 20]) {
    const slots = range(size + 1).map((slot) => `slot ${slot} empty\n\n`);
    const project = projectIn(scratch, `tasks-${size}`, { files: { slots: slots.join("") } });
    const fill = (slot) => `sed -i.bak 's/^slot ${slot} empty/slot ${slot} full/' slots && rm slots.bak`;
    project.run("git", "branch", "-M", "main");
    project.run("git", "checkout", "-qb", "topic");
    for (const slot of range(size)) {
      const criterion = `{ id: C, claim: It is full, kind: change, file: slots, expect: { content: slot ${slot} full } }`;
      time(project.prove(fill(slot), {}, `criteria:\n  - ${criterion}\n`));
    }
    project.commit();
    project.run("git", "checkout", "-q", "main");
    project.run("sh", "-c", fill(size));
    project.commit();
    project.run("git", "rebase", "-q", "main", "topic");
    const job = (more: Partial<Job>) => inNodeStarts(project.crucible(["verify", "--base", "main"], more), rounds(7));
    yield { name: "`verify --base`, rebased", size, ...job({ prints: "cover every file" }) };
    project.run("sh", "-c", "echo by hand >> slots");
    yield { name: "`verify --base`, rebased and edited", size, ...job({ exit: 2, prints: "slots" }) };
  }
}
