const PROSE = /\.(?:md|rst)$/i;

/** An agent acts on these, so they are behaviour. */
const INSTRUCTIONS = [
  /(?:^|\/)(?:CLAUDE|AGENTS?|GEMINI|SKILL)(?:\.[\w-]+)?\.md$/,
  /(?:^|\/)\.(?:claude|codex|gemini|agents|crucible|cursor|windsurf|clinerules)\//,
  /(?:^|[/.-])(?:instructions|prompt|agent)\.md$/i,
  /^(?!docs?\/)(?:.*\/)?(?:agents|commands|prompts|skills)\//,
];

export function isProse(path: string): boolean {
  return PROSE.test(path) && !INSTRUCTIONS.some((pattern) => pattern.test(path));
}
