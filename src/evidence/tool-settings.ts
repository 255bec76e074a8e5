// The files in the evidence folder that tell git and other tools to leave it alone.

/** In each of them. A file of the same name without it is the user's. */
export const SETTINGS_MARK = "Crucible evidence";

/** In the .gitignore that release 0.1 committed, under which git takes every run's folders. */
export const FORMAT_1_RULES = `${SETTINGS_MARK} is committed whatever`;

/** Git ignores these, so they stay in place whichever branch is checked out, and no two branches disagree about them. */
export const LOCAL_SETTINGS = {
  ".gitignore": `# ${SETTINGS_MARK} stays on this machine, and so does this file. Git takes any proofs, whatever its other rules say.
/*
!/proofs/
/proofs/*
!/proofs/*.proof
!/proofs/.gitattributes
!/proofs/.npmignore
`,
  "biome.jsonc": `// ${SETTINGS_MARK} is hashed, so Biome must leave it as it is.
{ "root": false, "files": { "includes": ["!**"] } }
`,
  ".markdownlint-cli2.jsonc": `// ${SETTINGS_MARK} is hashed, so markdownlint must leave it as it is.
{ "ignores": ["**"] }
`,
  ".prettierrc": `# ${SETTINGS_MARK} is hashed. Prettier leaves alone any Markdown that does not ask to be formatted.
parser: markdown
requirePragma: true
`,
};

/** Never rewritten, so that two branches which each add them merge cleanly. */
export const PROOF_FOLDER_SETTINGS = {
  ".gitattributes": `# ${SETTINGS_MARK} is hashed, so git must keep its text as it is. GitHub folds it in a diff.
*.proof -filter -ident -working-tree-encoding linguist-generated
`,
  ".npmignore": `# ${SETTINGS_MARK} is no part of a package.
*
`,
};

/** The .gitignore of each of the sixteen folders, for branches on which the one above it is format 1's or is gone. */
export function folderRules(committedRuns: string[]): string {
  return `# ${SETTINGS_MARK} stays on this machine.
/*
${committedRuns.map((id) => `!/${id}/\n`).join("")}`;
}
