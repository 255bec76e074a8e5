// The task that a conversation states. Nothing here reads the user's words: what they mean is for the roles to say.
import type { Checkout, Exchange, Message, Work } from "../../machines/checkout/records.ts";
import { redactInstructions } from "../evidence/redaction.ts";
import { fairShares } from "../text/room.ts";

/** Three bytes to a character at most, so this always fits the limit of a task. */
const LONGEST_TASK = 33_000;
const LONGEST_QUESTION = 1200;
const MOST_IN_CONTEXT = 6;
const CUT = "\n[The rest is cut.]";
const HOW_TO_READ =
  "(This is the conversation in order. A later part overrides an earlier one, and a question asks for no change.)";
const CONTEXT = "For context only, this was said before. It is part of the task only where the task refers to it.";

interface Section {
  heading?: string;
  text: string;
}

export function keptMessage({ text, question, isPlan }: Message): Message {
  return {
    text: redactInstructions(text.slice(0, 2 * LONGEST_TASK)),
    question: question && redactInstructions(question).slice(-LONGEST_QUESTION),
    isPlan,
  };
}

/** The end of the agent's message, if it asks something. What it says before that is its own account of the work. */
export function questionIn(reply: string): string | undefined {
  const closing = reply
    .trim()
    .split(/\n\s*\n/)
    .slice(-3);
  const first = closing.findIndex((paragraph) => /[?？](?:[\s*_)"]|$)/.test(paragraph));
  return first < 0 ? undefined : closing.slice(first).join("\n\n");
}

/** All that was said since the work began, until any other began without it, and what led up to it in that session. */
export function taskOf({ conversation, works }: Checkout, work: Work): string {
  const until = (work.isAside && works[1]?.from) || Infinity;
  const said = conversation.filter(({ number }) => number === work.from || (number > work.from && number < until));
  const [first] = said;
  const before = conversation.filter(({ number, session }) => number < work.from && session === first?.session);
  return taskFrom(said, first?.isStated ? [] : before.slice(-MOST_IN_CONTEXT));
}

/** A single message with nothing before it is the task, byte for byte. */
export function taskFrom(said: Message[], before: (Message & Pick<Exchange, "reply">)[]): string {
  const context = before.flatMap((exchange, position): Section[] => [
    ...sectionsOf(before[position - 1]?.reply ? { ...exchange, question: undefined } : exchange, "The user wrote:"),
    ...(exchange.reply ? [{ heading: "The agent changed nothing, and replied:", text: exchange.reply }] : []),
  ]);
  const sections = [
    ...said.flatMap((message, position) => sectionsOf(message, position > 0 ? "Then the user wrote:" : undefined)),
    ...(said.length > 1 ? [{ heading: HOW_TO_READ, text: "" }] : []),
    ...(context.length > 0 ? [{ heading: CONTEXT, text: "" }, ...context] : []),
  ];
  const claims = sections.map((section) => ({ ...section, need: section.text.length }));
  const headings = sections.reduce((sum, { heading = "" }) => sum + heading.length + CUT.length + 3, 0);
  const shares = fairShares(claims, LONGEST_TASK - headings);
  return claims
    .map((claim) => {
      const kept = claim.text.slice(0, shares.get(claim));
      return [claim.heading, kept === claim.text ? kept : kept + CUT].filter(Boolean).join("\n");
    })
    .join("\n\n");
}

function sectionsOf({ text, question, isPlan }: Message, heading: string | undefined): Section[] {
  if (isPlan) return [{ heading: "The user approved this plan:", text }];
  if (!question) return [{ heading, text }];
  return [
    { heading: "The agent asked:", text: question },
    { heading: "The user answered:", text },
  ];
}
