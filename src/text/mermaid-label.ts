/**
 * A quoted label of one line for each text. Mermaid reads `#34;` as a character, so nothing in it is syntax. It also
 * takes "direction LR" for a statement wherever that stands.
 */
export function label(...texts: string[]): string {
  const encoded = (text: string): string =>
    text.replace(/[^\p{L}\p{N} .,/()-]|(?<=direction) /gu, (character) => `#${character.codePointAt(0)};`);
  return `"${texts.filter(Boolean).map(encoded).join("<br>") || " "}"`;
}
