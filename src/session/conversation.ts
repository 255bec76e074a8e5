// The task that a conversation states. "Yes, do it" is no task without what came before it, and the chat before a request
// that stands alone does not belong in a proof that will be committed.
import { basename } from "node:path";
import * as z from "zod";
import { redactInstructions } from "../evidence/redaction.ts";

export const exchangeSchema = z.object({
  /** The user's message or answer, or the plan that they approved. */
  text: z.string(),
  isPlan: z.boolean().optional(),
  /** The agent's question that `text` answers. */
  question: z.string().optional(),
  /** How the agent ended the turn, if that turn changed nothing. It is searched for file names and never quoted. */
  idleReply: z.string().optional(),
});

export type Exchange = z.infer<typeof exchangeSchema>;

export interface EarlierTask {
  conversation: Exchange[];
  files: string[];
}

/** What the work changed. */
export interface SessionChange {
  files: string[];
  /** The lines that it added or removed. */
  lines: string;
}

const HOW_TO_READ =
  "(This is the conversation in order. A later part overrides an earlier one, and a question asks for no change.)";

/** Three bytes to a character at most, so this always fits the limit of a task. */
const LONGEST_TASK = 33_000;
const ROOM_FOR_HEADINGS = 3000;
const LONGEST_QUESTION = 1200;
const MOST_EXCHANGES = 24;
const MOST_LEADING_UP = 3;
const SHORTEST_REQUEST = 10;
const FEWEST_WORDS = 4;
const SHORTEST_WORD = 4;
const LONGEST_REFERENCE = 120;
const SHORTEST_NAME = 3;
const HEADINGS = {
  plan: "The user approved this plan:",
  question: "The agent asked:",
  answer: "The user answered:",
  later: "Then the user wrote:",
  context: "For context, this follows a task that is already proved:",
};
/** In camel case or snake case, or in backticks. */
const IDENTIFIER = /\b[a-z\d]+(?:[A-Z_][a-z\d]+)+\b|(?<=`)\w{3,}(?=[`(.])/g;
const POINTS_BACK =
  /\b(?:it|that|this|them|those|these|yes|yep|ok(?:ay)?|sure|again|retry|still|continue|proceed|ahead|instead|same|also|too)\b/i;

/** The first messages say what the work is and the last how it stands, so those between are the ones to go. */
export function withExchange(earlier: Exchange[], { text, question, isPlan }: Exchange): Exchange[] {
  const exchange = {
    text: redactInstructions(text.slice(0, 2 * LONGEST_TASK)),
    question: question && redactInstructions(question).slice(-LONGEST_QUESTION),
    isPlan,
  };
  const all = [...earlier, exchange];
  return all.length > MOST_EXCHANGES ? all.toSpliced(MOST_EXCHANGES / 2, 1) : all;
}

/** After a turn that left nothing to prove, all that was said can only lead up to later work. */
export function asLeadUp(conversation: Exchange[], reply: string): Exchange[] {
  return conversation.map((exchange) => ({ idleReply: reply, ...exchange })).slice(-MOST_LEADING_UP);
}

/** After a turn that added nothing to work that is still unproven, such as a question put in between. */
export function withIdleTurn(conversation: Exchange[], reply: string): Exchange[] {
  const last = conversation.at(-1);
  return last ? conversation.with(-1, { idleReply: reply, ...last }) : conversation;
}

/** The end of the agent's message, if it asks something. What it says before that is its own account of the work. */
export function questionIn(message: string): string | undefined {
  const paragraphs = message.trim().split(/\n\s*\n/);
  const closing = paragraphs.slice(-3);
  const first = closing.findIndex((paragraph) => /[?？](?:[\s*_)"]|$)/.test(paragraph));
  return first < 0 ? undefined : closing.slice(first).join("\n\n");
}

/** The exchanges that are about the change. A turn that changed nothing is kept if it names the change or is pointed back to. */
export function aboutChange(conversation: Exchange[], change: SessionChange): Exchange[] {
  const kept = new Set<Exchange>();
  for (const [position, exchange] of [...conversation.entries()].reverse()) {
    const next = conversation[position + 1];
    const { text, idleReply, isPlan } = exchange;
    const isAbout =
      idleReply === undefined ||
      isPlan ||
      namesCode(`${text}\n${idleReply}`, change) ||
      (next !== undefined && kept.has(next) && (next.isPlan || leansOnEarlier(next.text, change)));
    if (isAbout) kept.add(exchange);
  }
  // An agent's "Anything else?" is no part of the request that happens to follow it.
  return conversation.flatMap((exchange, position) => {
    if (!kept.has(exchange)) return [];
    const previous = conversation[position - 1];
    const isAnswer = previous ? kept.has(previous) : leansOnEarlier(exchange.text, change);
    return { ...exchange, question: isAnswer ? exchange.question : undefined };
  });
}

/** Whether the conversation takes an earlier task up again, as "try again" or "rename that" does. */
export function takesUp({ files }: EarlierTask, conversation: Exchange[], change: SessionChange): boolean {
  const request = conversation.find(({ idleReply }) => idleReply === undefined) ?? conversation[0];
  if (!change.files.some((file) => files.includes(file))) return false;
  return request === undefined || hasPointingWord(request.text) || leansOnEarlier(request.text, change);
}

/** A single message is the task, byte for byte. `proved` is quoted if the change builds on it. */
export function taskFrom(conversation: Exchange[], change: SessionChange, proved?: EarlierTask): string {
  const [first] = conversation;
  const follows =
    proved &&
    (change.files.some((file) => proved.files.includes(file)) || !first || leansOnEarlier(first.text, change));
  const context = follows ? proved.conversation : [];
  const fit = fitting([...conversation, ...context].flatMap(({ text, question = "" }) => [text, question]));
  const told = (exchanges: Exchange[]): string =>
    exchanges.map((exchange, position) => sectionOf(exchange, position, fit)).join("\n\n");
  return [
    told(conversation),
    conversation.length > 1 && HOW_TO_READ,
    context.length > 0 && `${HEADINGS.context}\n${told(context)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The first thing that the user said, to name the task by. */
export function headlineOf(task: string): string {
  const asked = task.startsWith(HEADINGS.question) ? (task.split(`\n${HEADINGS.answer}\n`)[1] ?? task) : task;
  const ends = [...Object.values(HEADINGS), HOW_TO_READ].map((heading) => asked.indexOf(`\n\n${heading}`));
  const end = Math.min(...ends.filter((position) => position >= 0));
  return end < asked.length ? `${asked.slice(0, end)} …` : asked;
}

function sectionOf({ text, question, isPlan }: Exchange, position: number, fit: (text: string) => string): string {
  if (isPlan) return `${HEADINGS.plan}\n${fit(text)}`;
  if (question) return `${HEADINGS.question}\n${fit(question)}\n\n${HEADINGS.answer}\n${fit(text)}`;
  return position === 0 ? fit(text) : `${HEADINGS.later}\n${fit(text)}`;
}

/** Short texts stay whole, and the long ones share what room is left. */
function fitting(texts: string[]): (text: string) => string {
  const lengths = texts.flatMap(({ length }) => length || []).sort((a, b) => a - b);
  let room = lengths.length > 1 ? LONGEST_TASK - ROOM_FOR_HEADINGS : LONGEST_TASK;
  let longest = room;
  for (const [position, length] of lengths.entries()) {
    longest = Math.floor(room / (lengths.length - position));
    if (length > longest) break;
    room -= length;
  }
  return (text) => (text.length > longest ? `${text.slice(0, longest)}\n[The rest is cut.]` : text);
}

/** A message that has a word of the change says by itself what was wanted, however short it is. */
function leansOnEarlier(text: string, change: SessionChange): boolean {
  if (text.length > LONGEST_REFERENCE) return false;
  // The segmenter finds words in scripts that put no spaces between them, such as Japanese.
  const words = [...new Intl.Segmenter("en", { granularity: "word" }).segment(text.toLowerCase())].flatMap(
    ({ segment, isWordLike }) => (isWordLike ? segment : []),
  );
  const changed = wordsIn(change.lines.replace(/(?<=[a-z])(?=[A-Z])|_/g, " "));
  const isInChange = (word: string): boolean =>
    word.length >= SHORTEST_WORD && !POINTS_BACK.test(word) && changed.has(word);
  if (namesCode(text, change) || words.some(isInChange)) return false;
  return words.length < FEWEST_WORDS || text.trim().length < SHORTEST_REQUEST || hasPointingWord(text);
}

function hasPointingWord(text: string): boolean {
  return text.length <= LONGEST_REFERENCE && POINTS_BACK.test(text);
}

/** Whether the text names a changed file, or an identifier in the changed lines. Both read the same in every language. */
function namesCode(text: string, { files, lines }: SessionChange): boolean {
  const words = wordsIn(text);
  const names = files.map((file) => basename(file).toLowerCase().replace(/^\./, "").replace(/\..*/, ""));
  if (names.some((name) => name.length >= SHORTEST_NAME && words.has(name))) return true;
  const identifiers = new Set(text.match(IDENTIFIER));
  return identifiers.size > 0 && lines.split(/\W+/).some((word) => identifiers.has(word));
}

function wordsIn(text: string): Set<string> {
  // A Latin name is a word of its own even where it touches another script.
  return new Set(text.toLowerCase().match(/[\p{sc=Latin}\d_-]+|[^\P{L}\p{sc=Latin}]+/gu));
}
