import type { Bias, SeatedProposal, RankedProposal } from "../../../../machines/patterns/jury.ts";
import { composeBrief, type Section } from "../compose.ts";
import { listExhibit } from "../exhibit.ts";
import { replySections, taskSection } from "./common.ts";
import { BIASES } from "./prompts.ts";

const QUESTION = "The question";

const PROPOSER_REPLY = `- \`title\`: the approach, in one line.
- \`proposal\`: the proposal in Markdown, in about 600 words or fewer.`;

const JUROR_REPLY = `\`scores\`: exactly one entry for each proposal, with \`proposal\` (its letter), \`score\` (0 to 10) and \
\`reason\` (its best idea and its worst weakness).`;

const SYNTHESISER_REPLY = `- \`proposal\`: the whole final proposal, in Markdown.
- \`borrowed\`: each \`idea\` that you took, in one line, and the runner-up that it is \`from\`, such as "P2".`;

export function proposerBrief(task: string | undefined, bias: Bias, retry?: string): string {
  const body = [taskSection(task, QUESTION), { title: "Your emphasis", text: BIASES[bias] }];
  return composeBrief(body, replySections(PROPOSER_REPLY, retry));
}

/** `entries` is by letter, in the order to be shown. */
export function jurorBrief(task: string | undefined, entries: Map<string, SeatedProposal>, retry?: string): string {
  const proposals = [...entries].map(([letter, entry]) => proposalSection(`Proposal ${letter}`, entry));
  return composeBrief([taskSection(task, QUESTION), ...proposals], replySections(JUROR_REPLY, retry));
}

export function synthesiserBrief(task: string | undefined, ranked: RankedProposal[], retry?: string): string {
  const proposals = ranked.map((entry, place) =>
    proposalSection(
      place === 0 ? "The winner" : `Runner-up ${entry.id}`,
      entry,
      entry.scores.map(({ score, reason }) => `${score} of 10: ${reason}`),
    ),
  );
  return composeBrief([taskSection(task, QUESTION), ...proposals], replySections(SYNTHESISER_REPLY, retry));
}

function proposalSection(heading: string, { title, proposal }: SeatedProposal, remarks: string[] = []): Section {
  return {
    title: heading,
    exhibits: [...listExhibit("proposal", [title, "", proposal]), ...listExhibit("jurors", remarks)],
  };
}
