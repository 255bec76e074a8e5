// Random orders of all that can happen in a checkout, played on its machine. A tree is the list of the edits in it.
import fc from "fast-check";
import { expect, it } from "vitest";
import { initialTransition, transition } from "xstate";
import { checkoutSchema } from "../../machines/checkout/records.ts";
import { LONGEST_WAIT_MS, MOST_WAKES, QUIET_MS, sessionMachine, startsAt } from "../../machines/session.ts";
import { taskOf } from "../../src/session/conversation.ts";

const editsIn = (tree: string) => tree.split(" ").filter(Boolean);

/** The hooks and the engine, reduced to the events that they send. */
function checkoutWith(enforce = "changes") {
  let [snapshot] = initialTransition(sessionMachine);
  let [now, serial] = [1, 0];
  let edits: string[] = [];
  const hosts: { id: string; request?: string; isInTurn?: boolean }[] = [];
  const world = {
    /** Each edit of an agent's, and the message that asked for it. */
    asked: new Map<string, string | undefined>(),
    proved: new Set<string>(),
    runs: [] as { task: string; diff: string[] }[],
    wakes: 0,
    context: () => snapshot.context,
    state: () => snapshot.value,
    edits: () => edits,
    wait: (ms) => (now += ms),
    isDue: () => snapshot.value === "waiting" && now >= startsAt(snapshot.context),
  };
  const send = (session, event) => {
    const [next] = transition(sessionMachine, snapshot, { ...event, session, at: ++now });
    const context = checkoutSchema.parse(JSON.parse(JSON.stringify(next.context)));
    snapshot = sessionMachine.resolveState({ value: next.value, context });
  };
  const tree = () => edits.join(" ");
  const mark = () => ({ tree: tree(), commit: null, moves: 0, at: 0 });
  const baseOf = (from) => {
    const before = editsIn(from.tree);
    const pulled = edits.filter((edit) => edit.startsWith("pulled") && !before.includes(edit));
    return { tree: [...before, ...pulled].toSorted().join(" "), commit: null };
  };
  const frozen = () => ({
    mark: mark(),
    head: { branch: "main", commit: null },
    base: baseOf(snapshot.context.mark),
    bases: Object.fromEntries(snapshot.context.works.map((work) => [work.since, baseOf(work.mark)])),
    isProved: false,
  });
  const edit = (kind) => {
    const name = `${kind}${++serial}`;
    edits = [...edits, name].toSorted();
    return name;
  };
  const endTurn = (host, isInterrupted = false) => {
    const { turn } = snapshot.context.sessions.find(({ id }) => id === host.id);
    const looks = turn?.hasWritten || snapshot.context.works.at(-1)?.due === "afterTurn";
    send(host.id, { type: "turn.ended", reply: "Done.", enforce, isInterrupted, files: looks ? frozen() : undefined });
    host.isInTurn = false;
  };
  const open = (slot, isSuccessor = false) => {
    const former = hosts[slot];
    if (former) endTurn(former, true);
    const id = `s${++serial}`;
    hosts[slot] = { id };
    send(id, {
      type: "session.joined",
      record: { host: "claude", pid: slot + 1, isInteractive: true },
      settings: { mark: mark() },
    });
    const works = snapshot.context.works.flatMap((work) => (work.session === former?.id ? work.since : []));
    if (works.length > 0) send(id, { type: "work.adopted", works, enforce, isSuccessor });
  };
  const startProof = (id) => {
    send(id, { type: "proof.started", pid: ++serial });
    const [work] = snapshot.context.works;
    const diff = editsIn(work.tree).filter((name) => !editsIn(work.base.tree).includes(name));
    world.runs.push({ task: taskOf(snapshot.context, work), diff });
  };
  const endProof = (outcome, learned = {}) => {
    const { proof } = snapshot.context;
    if (!proof) return;
    if (outcome === "complete") for (const name of world.runs.at(-1).diff) world.proved.add(name);
    send("", { type: "proof.ended", pid: proof.pid, outcome, learned: { run: `run${proof.pid}`, ...learned } });
  };
  const steps = {
    type(host) {
      const text = `message${++serial}.`;
      world.wakes = 0;
      if (!host.isInTurn) host.turn = text;
      const settings = { mark: mark() };
      send(host.id, { type: "user.typed", message: { text }, turn: host.turn, isAtEnter: true, settings });
      Object.assign(host, { request: text, isInTurn: true });
    },
    write(host) {
      if (!host.isInTurn) return;
      send(host.id, { type: "agent.writing" });
      world.asked.set(edit("agent"), host.request);
      send(host.id, { type: "tool.ended" });
    },
    undo(host) {
      if (!host.isInTurn) return;
      send(host.id, { type: "agent.writing" });
      const last = edits.findLast((name) => world.asked.has(name) && !world.proved.has(name));
      edits = edits.filter((name) => name !== last);
    },
    ask: (host) => host.isInTurn && send(host.id, { type: "agent.asking" }),
    stop: (host) => host.isInTurn && endTurn(host),
    escape: (host) => host.isInTurn && endTurn(host, true),
    editByHand: () => edit("hand"),
    pull: () => edit("pulled"),
    pause: (host) => send(host.id, { type: "user.paused" }),
    clear: (host) => open(hosts.indexOf(host), true),
    kill: (host) => open(hosts.indexOf(host)),
    prove(host) {
      if (snapshot.context.proof) return;
      send(host.id, { type: "proof.requested", files: frozen(), endsPause: true });
      startProof(host.id);
    },
    start: (host) => snapshot.value === "waiting" && startProof(host.id),
    complete: () => endProof("complete"),
    refuse: () => endProof("refused"),
    halt: () => endProof("halted"),
    lose: () => endProof("interrupted"),
    wake(host) {
      if (host.isInTurn || snapshot.value !== "waking" || snapshot.context.works[0].session !== host.id) return;
      send(host.id, { type: "agent.woken" });
      Object.assign(host, { isInTurn: true, request: undefined });
      world.wakes += 1;
    },
  };
  /** What the random orders leave out, since it ends work on purpose or needs more of git than is modelled. */
  const place = (where) => () => send("", { type: "files.seen", places: { [snapshot.context.works[0].since]: where } });
  const others = {
    setAside: place("aside"),
    bringBack: place("here"),
    undoByHand: place("undone"),
    abandon: () => send("", { type: "work.closed", works: snapshot.context.works.map(({ since }) => since) }),
    fail: (host) => send(host.id, { type: "proof.failed", isMendable: false }),
    lackProver: (host) => send(host.id, { type: "proof.failed", isMendable: true }),
    passOn: (host) => send(host.id, { type: "refusal.passedOn" }),
    needConsent: () => endProof("consent", { consent: "curl" }),
    approve: (host) => startProof(host.id),
    withhold: (host) => send(host.id, { type: "consent.withheld" }),
    findNothing: () => endProof("nothing"),
    throw: () => endProof("undecided"),
    refuseOrdered: () => endProof("refused", { isOrdered: true }),
    endAnother: () => send("", { type: "proof.ended", pid: -1, outcome: "complete" }),
    forceWake: (host) => send(host.id, { type: "agent.woken" }),
    brief(host) {
      endProof("executing", { forge: { isOpen: true, isBriefed: true } });
      host.isInTurn = true;
    },
  };
  open(0);
  open(1);
  const play = (names: string, slot = 0) => {
    for (const name of names.split(" ")) ({ ...steps, ...others })[name](hosts[slot]);
    return world.state();
  };
  return { ...world, world, play, names: Object.keys(steps) };
}

it.each([
  ["type stop", "clean"],
  ["editByHand type stop", "clean"],
  ["type write stop", "waiting"],
  ["type write undo stop", "clean"],
  ["type write stop start complete", "clean"],
  ["type write stop start editByHand type stop complete", "clean"],
  ["type write stop start type write stop complete", "waiting"],
  ["type write stop start type undo stop", "clean"],
  ["type write stop start refuse", "waking"],
  ["type write stop start refuse wake", "mending"],
  ["type write stop start refuse wake stop", "notComplete"],
  ["type write stop start refuse wake stop type stop", "notComplete"],
  ["type write stop start refuse wake ask stop", "unfinished"],
  ["type write stop start type write stop refuse", "waiting"],
  ["type write stop start halt", "notComplete"],
  ["type write stop start pause", "postponed"],
  ["pause type write stop", "postponed"],
  ["pause type write stop clear kill", "waiting"],
  ["type write escape", "unfinished"],
  ["type write escape type stop", "waiting"],
  ["type write stop start lose", "interrupted"],
  ["type write stop start lose kill", "waiting"],
  ["type write stop start clear", "proving"],
  ["type write kill start refuse", "notComplete"],
  ["type write ask stop", "unfinished"],
  ["type write ask stop pause", "postponed"],
  ["type write stop pause", "postponed"],
  ["type write stop start kill", "waiting"],
  ["type write stop start refuse passOn", "notComplete"],
  ["type write stop start refuse pause", "postponed"],
  ["type write stop start refuse type write stop", "waiting"],
  ["type write stop start halt type write stop", "waiting"],
  ["type write stop start halt forceWake", "notComplete"],
  ["type write stop start lose type stop", "interrupted"],
  ["type write stop start lose type write stop", "waiting"],
  ["type write stop start findNothing", "clean"],
  ["type write stop start throw", "waiting"],
  ["type write stop start endAnother", "proving"],
  ["type write stop endAnother", "waiting"],
  ["type write stop fail", "notComplete"],
  ["type write stop lackProver", "waking"],
  ["type write stop undoByHand", "clean"],
  ["type write stop start undoByHand", "clean"],
  ["type write stop start abandon", "clean"],
  ["type write stop setAside", "waiting"],
  ["type write stop start setAside refuse", "clean"],
  ["type write stop start setAside bringBack refuse", "waking"],
  ["type write stop start halt setAside", "clean"],
  ["type write stop setAside type write stop start refuse", "waiting"],
  ["type write stop start needConsent", "consenting"],
  ["type write stop start needConsent approve", "proving"],
  ["type write stop start needConsent withhold", "notComplete"],
  ["type write stop start needConsent type write stop", "waiting"],
  ["pause type write stop prove complete type write stop", "waiting"],
  ["prove halt", "clean"],
  ["prove brief", "executing"],
  ["prove brief stop", "waiting"],
  ["prove brief write stop", "waiting"],
  ["prove brief ask stop", "unfinished"],
  ["prove brief escape", "executing"],
  ["prove brief escape type stop", "executing"],
  ["prove brief escape prove throw", "executing"],
])("after %s is %s", (names, state) => {
  expect(checkoutWith().play(names)).toBe(state);
});

it.each(["push", "runs"])("puts the proof off under enforce: %s, until the user has asked for one", (enforce) => {
  const { play } = checkoutWith(enforce);
  expect([play("type write stop"), play("kill")]).toEqual(["postponed", "postponed"]);
  expect(play("prove refuseOrdered wake write stop")).toBe("waiting");
});

it("proves later turns in one run, without what the user edited before them", () => {
  const { play, runs } = checkoutWith();
  play("type write stop start editByHand type write stop type write stop complete start");
  expect(runs.map(({ diff }) => diff.map((name) => name.replace(/\d+/, "")))).toEqual([["agent"], ["agent", "agent"]]);
});

it("keeps the start and the end of a long task, and little from before it", () => {
  const { play, context } = checkoutWith();
  const chat = (turns) => play(Array(turns).fill("type stop").join(" "));
  chat(30);
  play("type write stop");
  chat(120);
  const numbers = context().conversation.map(({ number }) => number);
  expect([numbers.length, numbers[0], numbers[18], numbers.at(-1)]).toEqual([118, 13, 31, 151]);
});

it("leaves a message that is still queued to the next run", () => {
  const { play, runs } = checkoutWith();
  play("type write type stop start");
  expect(runs[0].task).toMatch(/^message\d+\.$/);
});

it("waits for another session that is in the middle of its edits, and then holds the work to both requests", () => {
  const { play, runs } = checkoutWith();
  play("type write", 1);
  expect(play("type write stop")).toBe("unfinished");
  expect(play("stop start", 1)).toBe("proving");
  expect(runs[0].task.match(/message/g)).toHaveLength(2);
});

it("starts a proof after a quiet spell, which a long turn does not break, or else after the longest wait", () => {
  const { play, wait, isDue } = checkoutWith();
  play("type write stop type");
  wait(QUIET_MS - 1);
  expect(isDue()).toBe(false);
  wait(1);
  expect(isDue()).toBe(true);
  for (let waited = QUIET_MS; waited < LONGEST_WAIT_MS; waited += QUIET_MS) {
    play("write stop type");
    expect(isDue()).toBe(false);
    wait(QUIET_MS);
  }
  play("write stop");
  expect(isDue()).toBe(true);
});

const LIKELY = ["type write stop", "start refuse wake write stop", "type write", "stop start"];
const anyOrder = fc.array(fc.tuple(fc.constantFrom(...checkoutWith().names, ...LIKELY, ...LIKELY), fc.nat(1)), {
  minLength: 10,
  maxLength: 40,
});

it("in no order loses an agent's edit or its request, or wakes the agent a fourth time", () => {
  let mostWakes = 0;
  const holds = (order) => {
    const { play, world, asked, proved, runs, edits, context, state } = checkoutWith();
    const unproven = () => edits().filter((name) => asked.has(name) && !proved.has(name));
    const isInWork = (name) =>
      context().works.some(({ tree, base }) => editsIn(tree).includes(name) && !editsIn(base.tree).includes(name));
    for (const [names, slot] of order) {
      play(names, slot);
      mostWakes = Math.max(mostWakes, world.wakes);
      expect(state() === "clean").toBe(context().works.length === 0);
    }
    for (const slot of [0, 1]) play("stop", slot);
    // Every state but `clean` either leads to a proof or has been shown to the user.
    expect(unproven().filter((name) => !isInWork(name))).toEqual([]);
    play("complete start complete prove complete");
    expect([unproven(), state()]).toEqual([[], "clean"]);
    for (const name of edits().filter((edit) => asked.get(edit))) {
      expect(runs.findLast(({ diff }) => diff.includes(name)).task).toContain(asked.get(name));
    }
  };
  const stubborn = [["type write stop", 0], ...Array.from({ length: 6 }, () => [LIKELY[1], 0])];
  const numRuns = Number(process.env.CRUCIBLE_ORDERS ?? 300);
  fc.assert(fc.property(anyOrder, holds), { seed: 1, numRuns, examples: [[stubborn]] });
  expect(mostWakes).toBe(MOST_WAKES);
});
