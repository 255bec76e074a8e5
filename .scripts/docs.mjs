// Rewrites the generated parts of the docs from the built CLI. With --check it only names the pages that have drifted.
// A part lies between `<!-- generated: NAME -->` and `<!-- end generated -->`. NAME is `commands`, `machines` or a machine.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const repository = fileURLToPath(new URL("..", import.meta.url));
const PART = /(<!-- generated: ([\w-]+) -->\n)[\s\S]*?(<!-- end generated -->)/g;

/** Outside any project, so that no run's position is marked. */
function crucible(...args) {
  const options = { cwd: "/", encoding: "utf8", env: { PATH: process.env.PATH } };
  return execFileSync(process.execPath, [join(repository, "bin/run.js"), ...args], options).trimEnd();
}

function fenced(language, text) {
  return `\`\`\`${language}\n${text}\n\`\`\``;
}

/** Help is plain text, apart from what it puts in backticks. */
function prose(text) {
  return text.replace(/`[^`]*`|[<>*_]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

function optionRow(name, { summary, description, default: fallback }) {
  const meaning = prose(summary ?? description ?? "") + (fallback ? ` (default \`${fallback}\`)` : "");
  return `| ${[`\`${name}\``, meaning].map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
}

function commandReference({ id, summary, description, args, flags, examples }) {
  const flagName = ({ name, char, type, options, helpValue }) =>
    `${char ? `-${char}, ` : ""}--${name}${type === "boolean" ? "" : ` ${options?.join("|") ?? helpValue ?? "VALUE"}`}`;
  const rows = [
    ...Object.values(args).map((arg) => optionRow(arg.options?.join("|") ?? arg.name.toUpperCase(), arg)),
    ...Object.values(flags)
      .filter(({ name, hidden }) => !hidden && name !== "json")
      .map((flag) => optionRow(flagName(flag), flag)),
  ];
  return [
    `### ${id}`,
    prose([`${summary}.`, description, flags.json && "Takes `--json`."].filter(Boolean).join(" ")),
    rows.length > 0 && ["| Argument or flag | Meaning |", "| --- | --- |", ...rows].join("\n"),
    fenced("sh", examples.map((example) => example.command ?? example).join("\n")),
  ].filter(Boolean);
}

function generate(name) {
  if (name === "commands") {
    const { commands } = JSON.parse(readFileSync(join(repository, "oclif.manifest.json"), "utf8"));
    const listed = Object.values(commands).filter(({ hidden }) => !hidden);
    const sorted = listed.sort((a, b) => (a.id < b.id ? -1 : 1));
    return [fenced("text", crucible("--help")), "## Reference", ...sorted.flatMap(commandReference)];
  }
  if (name === "machines") {
    const { machines } = JSON.parse(crucible("explain", "--json"));
    return machines.flatMap((machine) => [`## ${machine}`, ...generate(machine)]);
  }
  return [fenced("mermaid", crucible("explain", name, "--format", "mermaid"))];
}

const pages = ["README.md", ...readdirSync(join(repository, "docs")).map((name) => `docs/${name}`)];
for (const page of pages.filter((name) => name.endsWith(".md") && existsSync(join(repository, name)))) {
  const before = readFileSync(join(repository, page), "utf8").replaceAll("\r\n", "\n");
  const after = before.replace(PART, (_, start, name, end) => `${start}${generate(name).join("\n\n")}\n${end}`);
  if (after === before) continue;
  if (process.argv.includes("--check")) {
    console.error(`${page} has drifted. Run: npm run build && node .scripts/docs.mjs`);
    process.exitCode = 1;
  } else {
    writeFileSync(join(repository, page), after);
    console.log(`Rewrote ${page}`);
  }
}
