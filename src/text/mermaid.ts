const CLASSES = {
  good: "fill:#e4f6ea,stroke:#11703a,color:#0b3d20",
  bad: "fill:#fdebeb,stroke:#b3232a,color:#5c1115",
  warn: "fill:#fff4d3,stroke:#805400,color:#452d00",
};

/** At Mermaid's own width, paths break at every hyphen. */
const WIDE_LABELS = '%%{init: {"flowchart": {"wrappingWidth": 400}}}%%';

export type Shade = keyof typeof CLASSES;

export function shaded(node: string, shade: Shade | undefined): string {
  return shade ? `${node}:::${shade}` : node;
}

export function flowchart(direction: "TD" | "LR", statements: string[]): string {
  const used = Object.entries(CLASSES).filter(([name]) => statements.some((line) => line.endsWith(`:::${name}`)));
  return [
    `flowchart ${direction}`,
    WIDE_LABELS,
    ...statements,
    ...used.map(([name, style]) => `classDef ${name} ${style}`),
  ].join("\n  ");
}

/**
 * A quoted label of one line for each text. Mermaid reads `#34;` as a character, so nothing in it is syntax. It also
 * takes "direction LR" for a statement wherever that stands.
 */
export function label(...texts: string[]): string {
  const encoded = (text: string): string =>
    text.replace(/[^\p{L}\p{N} .,/()-]|(?<=direction) /gu, (character) => `#${character.codePointAt(0)};`);
  return `"${texts.filter(Boolean).map(encoded).join("<br>") || " "}"`;
}
