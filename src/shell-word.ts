/** The text as one word of a POSIX shell, quoted only where it has to be. */
export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * The names and paths that a script mentions, also in a string or a here-document that it hands to another program.
 * What it would run is a question for the parser, in guard/shell.
 */
export function mentionsIn(script: string): string[] {
  return script.match(/[^\s"'`;&|()<>=]+/g) ?? [];
}
