// What a user feels of proofs in the background, in the real interactive `claude`, with roles that take 30 s.
import { spawnSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { startsAt } from "../../machines/session.ts";
import { adding, DONE, gate, greetingsIn } from "../hosts/claude-code/background.ts";
import { type Bench, median } from "./measure.ts";
import { projectIn, range } from "./projects.ts";

const ROLE_SECONDS = 30;
/** A first proof runs the project's check twice: before the work and after it. */
const CHECK_SECONDS = 12;
const COMPLETE = "crucible: COMPLETE";

export async function* background({ scratch, rounds }: Bench) {
  if (spawnSync("tmux", ["-V"]).status !== 0) {
    console.error("The row background needs tmux, and is skipped.");
    return;
  }
  let opened = 0;
  async function inSession<T>(play: (session, project) => Promise<T>, { active = true, config = {} } = {}) {
    const settings = { assurance: undefined, agents: undefined, ...config };
    const project = greetingsIn(projectIn(scratch, `project-${opened++}`, { active, config: settings }), {
      roleSeconds: ROLE_SECONDS,
    });
    const session = await project.open(active ? {} : { plugin: "" });
    // The host takes no answer to a permission dialog while there is a draft.
    session.press("BTab");
    return play(session, project).finally(() => session.close());
  }

  const next = (session) => nextMessage(session, rounds(9));
  const [off, on] = [await inSession(next, { active: false }), await inSession(next)];
  const name = "A message sent as a writing turn ends";
  yield { name, ms: on, ratio: on - off, unit: `ms more than ${off.toFixed(0)} with Crucible off`, limit: 300 };

  const five = await inSession(async (session) => {
    const began = Date.now();
    for (const word of ["hi", "hola", "ciao", "hej", "ahoj"]) await session.play(`Add ${word}.sh`, adding(word), DONE);
    const ms = Date.now() - began;
    await session.shows(COMPLETE);
    return { ms, ratio: session.roleRequests().length };
  });
  yield { name: "Five quick turns", ...five, unit: "role calls", limit: 2 };

  const config = { tests: "allow", checks: { slow: `sleep ${CHECK_SECONDS}` } };
  const alone = await inSession((session, project) => firstVerdict(session, project, false), { config });
  const beside = await inSession((session, project) => firstVerdict(session, project, true), { config });
  yield {
    name: "The first verdict, during a long second task",
    ms: beside.sinceTurn,
    ratio: beside.sinceTurn / alone.sinceTurn,
    unit: "of its time alone",
    limit: 1.05,
  };
  // The criteria here take no time of their own, so all that their passes cost counts against the limit.
  const least = (Math.max(2 * CHECK_SECONDS, ROLE_SECONDS) + ROLE_SECONDS) * 1000;
  yield {
    name: "A proof, from when it is due",
    ms: alone.sinceDue,
    ratio: alone.sinceDue / least,
    unit: "of the longer of checks and prover, plus the judge",
    limit: 1.1,
  };
}

/** From the model's last word of a turn that wrote, when Enter is pressed, to its next request. */
async function nextMessage(session, rounds: number): Promise<number> {
  const times: number[] = [];
  for (const round of range(rounds)) {
    const [last, heard] = [gate(), gate()];
    const asked = session.heard.length;
    await session.send(
      `Add w${round}.sh`,
      adding(`w${round}`),
      last.opened.then(() => DONE),
    );
    await session.until(() => session.heard.length === asked + 2);
    session.steps.push(() => (heard.open(performance.now()), DONE));
    session.draft("And what now?");
    await setTimeout(500);
    last.open();
    const began = performance.now();
    session.press("Enter");
    times.push(Number(await heard.opened) - began);
    await session.settle();
  }
  return median(times);
}

async function firstVerdict(session, project, hasSecondTask: boolean) {
  await session.play("Add hi.sh", adding("hi"), DONE);
  const ended = project.stored().activeAt;
  if (hasSecondTask) await session.send("Add hola.sh", adding("hola"), { hang: true });
  await setTimeout(2000);
  const due = startsAt(project.stored());
  await session.shows(COMPLETE);
  return { sinceTurn: Date.now() - ended, sinceDue: Date.now() - due };
}
