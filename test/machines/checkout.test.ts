// What single events do to the record of a checkout. Whole orders of them are played in session.test.ts.
import { describe, expect, it } from "vitest";
import { transition } from "xstate";
import { QUIET_MS, sessionMachine, startsAt } from "../../machines/session.ts";

const NOW = 100;
const mark = (tree) => ({ tree, commit: null, moves: 0, at: 0 });
const base = (tree) => ({ tree, commit: null });
const head = { branch: "main", commit: null };
const said = (...texts) => texts.map((text) => ({ text }));
const turn = (more = {}) => ({ received: [], queued: [], ...more });
const WROTE = turn({ hasWritten: true });
const OPEN_FORGE = { isOpen: true, isBriefed: true };

const session = (id, more = {}) => ({ id, host: "claude", isInteractive: true, heardAt: 1, ...more });
const work = (more = {}) => ({
  since: 1,
  session: "a",
  mark: mark("old"),
  base: base("old"),
  tree: "new",
  head,
  frozenAt: 1,
  from: 1,
  due: "soon",
  ...more,
});
const files = (from, to, more = {}) => ({
  mark: mark(to),
  head,
  base: base(from),
  bases: {},
  isProved: false,
  ...more,
});
const PROVING = { state: "proving", works: [work()], proof: { work: 1, pid: 7, upTo: 3 } };

/** Events come from session `a`. */
function after({ state = "clean", ...stored }, ...events) {
  const empty = { sessions: [session("a")], conversation: [], works: [], proved: [], sentBack: 0, activeAt: 0 };
  let snapshot = sessionMachine.resolveState({ value: state, context: { mark: mark("old"), ...empty, ...stored } });
  for (const event of events) [snapshot] = transition(sessionMachine, snapshot, { session: "a", at: NOW, ...event });
  return { ...snapshot.context, state: snapshot.value, a: snapshot.context.sessions.find(({ id }) => id === "a") };
}

const typed = (text, more = {}) => ({ type: "user.typed", message: text && { text }, settings: {}, ...more });
const ended = (frozen, more = {}) => ({
  type: "turn.ended",
  reply: "Done.",
  enforce: "changes",
  files: frozen,
  ...more,
});
const proofEnded = (outcome, more = {}) => ({ type: "proof.ended", pid: 7, outcome, ...more });
const requested = (frozen, more = {}) => ({ type: "proof.requested", files: frozen, endsPause: false, ...more });
const adopted = (more = {}) => ({ type: "work.adopted", works: [1], enforce: "changes", isSuccessor: false, ...more });

describe("sessions", () => {
  const joined = (id, settings = {}) => ({ type: "session.joined", session: id, record: session(id), settings });

  it("keeps each once, and forgets the one longest unheard when there are more than twenty", () => {
    const sessions = Array.from({ length: 20 }, (_, heardAt) => session(`s${heardAt}`, { heardAt }));
    const ids = after({ sessions }, joined("s5"), joined("a")).sessions.map(({ id }) => id);
    expect(ids).toHaveLength(20);
    expect(new Set(ids)).toEqual(new Set(["a", ...sessions.slice(1).map(({ id }) => id)]));
  });

  it("counts wakes afresh for a new session, but not for one that is resumed", () => {
    expect(["a", "b"].map((id) => after({ sentBack: 2 }, joined(id)).sentBack)).toEqual([2, 0]);
  });

  it("moves the mark to the user's files, unless an agent may be writing and there is a mark to keep", () => {
    const sessions = [session("a", { turn: WROTE })];
    const marked = (stored, settings) => after(stored, joined("b", settings)).mark.tree;
    expect(marked({}, {})).toBe("old");
    expect(marked({ sessions }, { mark: mark("new") })).toBe("old");
    expect(marked({ sessions, mark: undefined }, { mark: mark("new") })).toBe("new");
  });

  it("notes that one has ended", () => {
    expect(after({}, { type: "session.ended" }).a.hasEnded).toBe(true);
  });
});

describe("a turn", () => {
  it("is begun by a message, which answers the agent's last words, and not by a command", () => {
    const sessions = [session("a", { reply: "Which one?" })];
    expect(after({ sessions }, typed(undefined)).a).toEqual({ ...sessions[0], isInCommand: true });
    expect(after({ sessions }, typed("This one")).a).toMatchObject({
      reply: undefined,
      turn: { received: said("This one") },
    });
  });

  it.each([
    ["t1", "t1", true, true],
    ["t1", undefined, true, true],
    [undefined, "t1", true, true],
    ["t1", "t2", true, false],
    ["t1", "t1", false, false],
  ])("named %s queues a message for %s, told of at Enter: %s, or not: %s", (open, id, isAtEnter, isQueued) => {
    const sessions = [session("a", { turn: turn({ id: open, queued: said("First") }) })];
    const { queued } = after({ sessions }, typed("Second", { turn: id, isAtEnter })).a.turn;
    expect(queued).toEqual(isQueued ? said("First", "Second") : []);
  });

  it("receives what is queued when a call ends, and is not begun again by a call that is heard of late", () => {
    const sessions = [session("a", { turn: turn({ queued: said("Also"), isAsking: true }) })];
    const { turn: next } = after({ sessions }, { type: "tool.ended" }).a;
    expect(next).toMatchObject({ received: said("Also"), queued: [], isAsking: true });
    expect(after({}, { type: "tool.ended" }).a.turn).toBeUndefined();
  });

  it("has received a queued message if the files changed since, and otherwise hands it to the next turn", () => {
    const sessions = [session("a", { turn: turn({ queued: said("Also"), queuedOn: "new" }) })];
    const where = (frozen) => {
      const { conversation, a } = after({ sessions }, ended(frozen));
      return [conversation.length, a.turn?.received];
    };
    expect(where(files("old", "newer"))).toEqual([1, undefined]);
    expect(where(files("old", "new"))).toEqual([0, said("Also")]);
    expect(where(undefined)).toEqual([0, said("Also")]);
  });

  it("numbers its messages, and keeps the agent's reply with the last of them if it changed nothing", () => {
    const kept = (frozen) =>
      after({}, typed("One"), typed("Two"), ended(frozen)).conversation.map(
        ({ number, reply }) => `${number} ${reply}`,
      );
    expect(kept(undefined)).toEqual(["1 undefined", "2 Done."]);
    expect(kept(files("old", "new"))).toEqual(["1 undefined", "2 undefined"]);
  });

  it("keeps all that it has received, however much is said elsewhere meanwhile", () => {
    const conversation = Array.from({ length: 30 }, (_, index) => ({ text: "Hm", number: index + 1, session: "a" }));
    const sessions = [session("a"), session("b", { turn: turn({ from: 1 }) })];
    expect(after({ sessions, conversation }, ended(undefined)).conversation).toEqual(conversation);
  });

  it.each([
    [true, { turn: WROTE }, true],
    [true, { hasShell: true }, true],
    [true, {}, false],
    [false, { hasShell: true, turn: WROTE }, false],
  ])("with a running shell: %s, after %j, leaves one that may write: %s", (hasShell, before, mayWrite) => {
    const { a } = after({ sessions: [session("a", before)] }, ended(files("old", "old"), { hasShell }));
    expect(Boolean(a.hasShell)).toBe(mayWrite);
  });

  it("stays open if it wrote, when it ends without a look at the files or in another worktree", () => {
    const left = (open, event) => after({ sessions: [session("a", { turn: open })] }, event).a.turn;
    expect([left(WROTE, ended(undefined)), left(WROTE, { type: "turn.moved" })]).toEqual([WROTE, WROTE]);
    expect(left(turn(), { type: "turn.moved" })).toBeUndefined();
  });
});

describe("the end of a turn", () => {
  const another = session("b", { pid: 2, turn: turn({ hasWritten: true, received: said("Theirs") }) });

  it("leaves the files to another session's forge, and what was refused as it was", () => {
    const held = after({ state: "notComplete", works: [work()] }, ended(files("old", "newer"), { isHeld: true }));
    expect(held).toMatchObject({ state: "notComplete", works: [work()], mark: mark("old") });
  });

  it("takes up unfinished work with no change only if the session had a part in it, and it is here", () => {
    const stateAfter = (more, frozen) =>
      after({ state: "unfinished", works: [work({ due: "afterTurn", ...more })] }, ended(frozen)).state;
    const same = files("new", "new");
    expect(stateAfter({}, same)).toBe("waiting");
    expect(stateAfter({}, undefined)).toBe("unfinished");
    expect(stateAfter({ session: "b" }, same)).toBe("unfinished");
    const aside = { state: "unfinished", works: [work({ due: "afterTurn", isAside: true })] };
    expect(after(aside, ended(same)).works).toEqual(aside.works);
  });

  it("begins work at the mark, with the task of every turn that has written and of no other", () => {
    const reader = session("c", { turn: turn({ received: said("A question") }) });
    const sessions = [session("a"), another, reader];
    const { works, conversation } = after({ sessions }, typed("Mine"), ended(files("old", "new")));
    expect(conversation.map(({ text }) => text)).toEqual(["Mine", "Theirs"]);
    expect(works).toMatchObject([{ mark: mark("old"), from: 1, due: "afterTurn" }]);
    expect(after({ mark: undefined }, ended(files("old", "new"))).works[0].mark).toEqual(mark("new"));
  });

  it.each([
    ["a forge under enforce: runs", { enforce: "runs" }, [session("a")], OPEN_FORGE],
    ["a forge beside a session that writes", {}, [session("a"), another], OPEN_FORGE],
    [
      "a question that nobody is there to answer",
      {},
      [session("a", { isInteractive: false, turn: turn({ isAsking: true }) })],
    ],
    ["a writer that has no process of its own", {}, [session("a", { pid: 1 }), session("b", { turn: WROTE })]],
    ["a session that is no longer on record", {}, []],
  ])("does not put off the proof of %s", (_, more, sessions, forge) => {
    const stored = { state: "executing", sessions, works: [work({ forge })] };
    expect(after(stored, ended(files("old", "newer"), more)).state).toBe("waiting");
  });

  it("moves the work's base with git, and ends a forge that another session has written into", () => {
    const frozen = files("new", "newer", { bases: { 1: base("pulled") } });
    const { works } = after({ state: "waiting", works: [work({ session: "b", forge: OPEN_FORGE })] }, ended(frozen));
    expect(works).toMatchObject([{ base: base("pulled"), session: "a", forge: undefined }]);
  });

  it("keeps the base of work that git says nothing of", () => {
    const { works } = after({ state: "waiting", works: [work()] }, ended(files("new", "newer")));
    expect(works).toMatchObject([{ base: base("old"), tree: "newer" }]);
  });

  it("makes no work of files that are proved, but spares work that lies aside or is a forge's", () => {
    const left = (works, state = "waiting") =>
      after({ state, works }, ended(files("old", "proved", { isProved: true }))).works.map(({ tree }) => tree);
    expect([left([], "clean"), left([work()])]).toEqual([[], []]);
    expect(left([work({ isAside: true })])).toEqual(["new"]);
    expect(left([work({ forge: OPEN_FORGE })])).toEqual(["proved"]);
  });

  it("names later work apart from the work being proved, though the clock went back", () => {
    const stored = { ...PROVING, works: [work({ since: 500 })], proof: { work: 500, pid: 7, upTo: 3 } };
    expect(after(stored, ended(files("new", "newer"))).works.map(({ since }) => since)).toEqual([500, 501]);
  });

  it.each(["mending", "executing"])("of another session leaves the agent %s", (state) => {
    const sessions = [session("a"), session("b", { turn: turn({ isAsking: true }) })];
    expect(after({ state, sessions, works: [work()] }, ended(undefined, { session: "b" })).state).toBe(state);
  });

  it("that changed the files ends the carrying out of a plan, though the user spoke in it", () => {
    const stored = { state: "executing", works: [work({ forge: OPEN_FORGE })] };
    expect(after(stored, typed("Go on"), ended(files("new", "newer"))).state).toBe("waiting");
  });

  it("leaves refused work as it is when it does not look at the files, as does seeing that the work is here", () => {
    const stored = { state: "notComplete", works: [work({ due: "afterTurn" })] };
    expect(after(stored, ended(undefined), { type: "files.seen", places: { 1: "here" } })).toMatchObject(stored);
  });

  it("with a question waits for the answer, if somebody is there to give it", () => {
    const asks = (isInteractive) => {
      const sessions = [session("a", { isInteractive, turn: turn({ isAsking: true }) })];
      return after({ state: "mending", sessions, works: [work()] }, ended(undefined));
    };
    expect(asks(true)).toMatchObject({ state: "unfinished", works: [{ due: "afterTurn" }], a: { reply: "Done." } });
    expect(asks(false).state).toBe("notComplete");
  });
});

describe("a request for a proof", () => {
  const conversation = [{ text: "Earlier", number: 1, session: "a" }];

  it("makes a task that it states the whole task", () => {
    const stored = { state: "waiting", conversation, works: [work()] };
    const next = after(stored, requested(files("new", "new"), { stated: "Greet" }));
    expect(next.conversation.at(-1)).toEqual({ text: "Greet", isStated: true, number: 2, session: "a" });
    expect(next.works).toMatchObject([{ from: 2 }]);
  });

  it("takes the asking turn's messages as the task only if the files have changed", () => {
    const from = (tree) => after({ conversation }, typed("Mine"), requested(files("old", tree))).works[0].from;
    expect([from("new"), from("old")]).toEqual([2, 3]);
  });

  it("begins no turn, ends a pause only if it says so, and leaves out work that lies aside", () => {
    const stored = {
      state: "postponed",
      sessions: [session("a", { isPaused: true })],
      works: [work({ isAside: true })],
    };
    const { a, works } = after(stored, requested(files("other", "newer")));
    expect(a).toEqual(stored.sessions[0]);
    expect(works).toMatchObject([{ base: base("other"), tree: "newer" }]);
    const both = { state: "waiting", works: [...stored.works, work({ since: 2 })] };
    expect(after(both, requested(files("new", "newer"))).works).toMatchObject([{ since: 2, base: base("old") }]);
  });
});

describe("the end of a proof", () => {
  const later = (since, more = {}) => work({ since, base: base("new"), tree: `tree${since}`, ...more });

  it("remembers what is proved, and keeps the work's mark while the agent could still spoil the evidence", () => {
    const stored = { ...PROVING, mark: mark("new"), proved: [{ base: "older", tree: "old" }] };
    expect(after(stored, proofEnded("complete"))).toMatchObject({
      proved: [...stored.proved, { base: "old", tree: "new" }],
      mark: mark("new"),
    });
    expect(after(stored, proofEnded("complete", { isAgents: true })).mark).toEqual(mark("old"));
  });

  it.each([
    ["refused", { run: "run" }, 3],
    ["interrupted", undefined, 3],
    ["undecided", undefined, 2],
  ])("as %s, having learned %j, leaves the task judged up to message %i", (outcome, learned, judgedUpTo) => {
    const { works } = after({ ...PROVING, works: [work({ judgedUpTo: 2 })] }, proofEnded(outcome, { learned }));
    expect(works).toMatchObject([{ judgedUpTo }]);
  });

  it("folds refused work into the next, and keeps what waits behind that", () => {
    const { works } = after(
      { ...PROVING, works: [work(), later(2, { isAside: true }), later(3)] },
      proofEnded("refused"),
    );
    expect(works.map((one) => [one.base.tree, one.tree])).toEqual([
      ["old", "tree2"],
      ["new", "tree3"],
    ]);
  });

  it("goes on to later work when it settles the first, whatever it has learned", () => {
    const stored = { ...PROVING, works: [work({ isAside: true }), later(2)] };
    expect(after(stored, proofEnded("refused"))).toMatchObject({ state: "waiting", works: [later(2)] });
  });

  it("leaves a briefed forge to be carried out only while it is here and undecided", () => {
    const stateAfter = (outcome, ...works) => after({ ...PROVING, works }, proofEnded(outcome)).state;
    expect(stateAfter("undecided", work({ forge: OPEN_FORGE }))).toBe("executing");
    expect(stateAfter("refused", work({ forge: OPEN_FORGE }))).toBe("waking");
    expect(stateAfter("undecided", work({ forge: OPEN_FORGE, isAside: true }), later(2))).toBe("waiting");
  });

  it("comes early when its work is undone, and later work stays", () => {
    const seen = { type: "files.seen", places: { 1: "undone" } };
    const stored = { ...PROVING, works: [work(), later(2, { isAside: true })] };
    expect(after(stored, seen)).toMatchObject({ state: "waiting", proof: undefined, works: stored.works.slice(1) });
  });

  it("by a run of the user's closes the work, and moves the mark only if it brings one", () => {
    const closed = (more) => after({ state: "waiting", works: [work()] }, { type: "work.closed", works: [1], ...more });
    expect([closed({}).mark, closed({ mark: mark("new") }).mark]).toEqual([mark("old"), mark("new")]);
  });
});

describe("taking over from a session that has gone", () => {
  const theirs = (more = {}) => work({ session: "gone", ...more });

  it.each([
    ["onRequest", [session("a", { isPaused: true })]],
    ["afterTurn", [session("a"), session("b", { pid: 2, turn: WROTE })]],
    ["soon", []],
  ])("makes the proof due %s", (due, sessions) => {
    const { works } = after({ state: "interrupted", sessions, works: [theirs()] }, adopted());
    expect(works).toMatchObject([{ session: "a", isAdopted: true, due }]);
  });

  it("passes an open forge only to the conversation's successor", () => {
    const stored = { state: "waiting", works: [theirs({ forge: OPEN_FORGE })] };
    expect(after(stored, adopted()).works).toEqual(stored.works);
    expect(after(stored, adopted({ isSuccessor: true })).works).toEqual([work({ forge: OPEN_FORGE })]);
  });

  it("starts the proof again if it was of their work, and leaves any other running", () => {
    const stored = { ...PROVING, works: [theirs(), theirs({ since: 2 })] };
    expect(after(stored, adopted())).toMatchObject({ state: "waiting", works: [{ since: 1 }] });
    expect(after({ ...PROVING, works: [theirs()] }, adopted()).works).toMatchObject([{ session: "a" }]);
    expect(after(stored, adopted({ works: [2] }))).toMatchObject({
      state: "proving",
      works: [theirs(), { session: "a" }],
    });
  });

  it("keeps their work apart from later work if it lies aside", () => {
    const stored = { ...PROVING, works: [theirs({ isAside: true }), work({ since: 2 })] };
    expect(after(stored, adopted()).works.map(({ since }) => since)).toEqual([1, 2]);
  });
});

it("has a time for the next proof even when there is no work", () => {
  expect(startsAt(after({ activeAt: NOW }))).toBe(NOW + QUIET_MS);
});
