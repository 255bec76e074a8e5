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
