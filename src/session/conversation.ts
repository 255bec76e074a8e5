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

export const HOW_TO_READ =
  "(This is the conversation in order. A later part overrides an earlier one, and a question asks for no change.)";

/** Three bytes to a character at most, so this always fits the limit of a task. */
const LONGEST_TASK = 33_000;
const ROOM_FOR_HEADINGS = 3000;
const LONGEST_QUESTION = 1200;
const MOST_EXCHANGES = 24;
const MOST_LEADING_UP = 3;
const SHORTEST_REQUEST = 10;
const LONGEST_REFERENCE = 120;
const SHORTEST_NAME = 3;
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

/** The exchanges that are about a change to `files`. */
export function aboutChange(conversation: Exchange[], files: string[]): Exchange[] {
  const kept = new Set<Exchange>();
  for (const [position, exchange] of [...conversation.entries()].reverse()) {
    const next = conversation[position + 1];
    const isLeanedOn = next !== undefined && kept.has(next) && leansOnEarlier(next, files);
    const { text, idleReply, isPlan } = exchange;
    if (idleReply === undefined || isPlan || isLeanedOn || namesAny(`${text}\n${idleReply}`, files)) kept.add(exchange);
  }
  // An agent's "Anything else?" is no part of the request that happens to follow it.
  return conversation.flatMap((exchange, position) => {
    const previous = conversation[position - 1];
    const isAnswer = previous ? kept.has(previous) : leansOnEarlier(exchange, files);
    return kept.has(exchange) ? [{ ...exchange, question: isAnswer ? exchange.question : undefined }] : [];
  });
}

/** Whether the conversation takes an earlier task up again, as "try again" or "rename that" does. */
export function takesUp({ files: earlier }: EarlierTask, [first]: Exchange[], files: string[]): boolean {
  return files.some((file) => earlier.includes(file)) && (first === undefined || pointsBack(first.text));
}

/** A single message is the task, byte for byte. `proved` is quoted if the change builds on it. */
export function taskFrom(conversation: Exchange[], files: string[], proved?: EarlierTask): string {
  const [first] = conversation;
  const follows = proved && (files.some((file) => proved.files.includes(file)) || !first || pointsBack(first.text));
  const context = follows ? proved.conversation : [];
  const fit = fitting([...conversation, ...context].flatMap(({ text, question = "" }) => [text, question]));
  const told = (exchanges: Exchange[]): string =>
    exchanges.map((exchange, position) => sectionOf(exchange, position, fit)).join("\n\n");
  return [
    told(conversation),
    conversation.length > 1 && HOW_TO_READ,
    context.length > 0 && `For context, this follows a task that is already proved:\n${told(context)}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function sectionOf({ text, question, isPlan }: Exchange, position: number, fit: (text: string) => string): string {
  if (isPlan) return `The user approved this plan:\n${fit(text)}`;
  if (question) return `The agent asked:\n${fit(question)}\n\nThe user answered:\n${fit(text)}`;
  return position === 0 ? fit(text) : `Then the user wrote:\n${fit(text)}`;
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

function leansOnEarlier({ text, question, isPlan }: Exchange, files: string[]): boolean {
  if (isPlan) return true;
  return pointsBack(text) || (question !== undefined && text.length <= LONGEST_REFERENCE && !namesAny(text, files));
}

function pointsBack(text: string): boolean {
  return text.trim().length < SHORTEST_REQUEST || (text.length <= LONGEST_REFERENCE && POINTS_BACK.test(text));
}

function namesAny(text: string, files: string[]): boolean {
  const words = new Set(text.toLowerCase().split(/[^\p{L}\p{N}_-]+/u));
  return files.some((file) => {
    const name = basename(file).toLowerCase().replace(/^\./, "").replace(/\..*/, "");
    return name.length >= SHORTEST_NAME && words.has(name);
  });
}
