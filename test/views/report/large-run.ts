import { approving, byTurn, engineProject, planning, writing } from "../../support/engine.ts";

/** Draws a PNG of 1.5 MB: a bar in the colour that theme.txt names, above noise that does not compress. */
const DRAW = `const { crc32, deflateSync } = require("node:zlib");
const { readFileSync, writeFileSync } = require("node:fs");
const [width, height] = [1280, 800];
const bar = Buffer.from(readFileSync("theme.txt", "utf8").trim(), "hex");
const rows = Array.from({ length: height }, (_, y) => {
  const row = y < 410 ? Buffer.alloc(3 * width, y < 120 ? bar : 245) : require("node:crypto").randomBytes(3 * width);
  return Buffer.concat([Buffer.of(0), row]);
});
const number = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
const chunk = (name, data) => {
  const body = Buffer.concat([Buffer.from(name), data]);
  return Buffer.concat([number(data.length), body, number(crc32(body))]);
};
const header = Buffer.concat([number(width), number(height), Buffer.of(8, 2, 0, 0, 0)]);
const chunks = [chunk("IHDR", header), chunk("IDAT", deflateSync(Buffer.concat(rows))), chunk("IEND", Buffer.of())];
writeFileSync(process.argv[2], Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), ...chunks]));
console.log("bar", bar.toString("hex"));
`;

const server = (onTotal) => `require("node:http").createServer((request, response) => {
  const rows = Array.from({ length: 400 }, (_, id) => ({ id, name: "row " + id }));
  if (request.url === "/total") { ${onTotal} }
  response.end("{}");
}).listen(process.env.PORT, "127.0.0.1");
`;

const IMPORT = `seq -f 'ok %g - row imported' 2499
if grep -q 1250 total.txt; then echo 'ok 2500 - totals add up'; else printf 'not ok 2500 - totals add up\\n  wanted 1250\\n'; fi
seq -f 'ok %g - row imported' 2501 5000
`;

const criteria = (total) => `services:
  shop: { run: node server.cjs }
criteria:
  - { id: IMPORT, claim: All 5000 rows are imported and add up, kind: change, run: sh import.sh, expect: { stdout: ^ok 2500 - totals } }
  - { id: THEME, claim: The basket's bar is green, kind: change, run: node draw.cjs $SCRATCH/basket.png, expect: { stdout: bar 11703a }, artifacts: [$SCRATCH/basket.png] }
  - { id: API, claim: The API reports the total, kind: change, http: { service: shop, path: /total }, expect: { status: 200, json: { total: 1250 } } }
  - { id: TOTAL, claim: The total is stored, kind: change, file: total.txt, expect: { content: "${total}" } }
${Array.from({ length: 21 }, (_, n) => `  - { id: PART-${n}, claim: Part ${n} of the basket is priced in cents, kind: change, file: src/part-${n}.js, expect: { content: cents } }\n`).join("")}`;

const source = (name, lines) =>
  Array.from(
    { length: lines },
    (_, n) => `export const ${name}${n + 1} = (cents) => Math.round(cents * ${n + 1}) / 100; // in whole cents\n`,
  ).join("");

const blocker = (severity, summary, citation) => ({ severity, summary, citation });

/**
 * A forge of 40 files and 25 criteria. Its first attempt fails a check of 5,000 lines and crashes a service, its second is
 * refused by a reviewer, and its third completes with an amendment, an overruled probe and a minor finding.
 */
export async function largeRun(afterEachAttempt = async (_project) => {}) {
  const parts = Array.from({ length: 36 }, (_, n) => [`src/part-${n}.js`, source("price", 35)]);
  const project = await engineProject({
    files: {
      "draw.cjs": DRAW,
      "import.sh": IMPORT,
      "server.cjs": server(""),
      "theme.txt": "b3232a\n",
      "total.txt": "0\n",
    },
    roles: {
      planner: byTurn(
        planning(criteria("^1250$")),
        planning(criteria("^1250$")),
        planning(criteria("^1250"), [{ subject: "TOTAL", reason: "The file now also holds the currency." }]),
      ),
      executor: byTurn(
        writing({
          ...Object.fromEntries(parts),
          "src/basket.js": source("total", 301),
          "theme.txt": "11703a\n",
          "server.cjs": server('throw new TypeError("rows.sum is not a function");'),
        }),
        writing({
          "total.txt": "1250\n",
          "server.cjs": server("return response.end(JSON.stringify({ rows, total: 1250, more: rows }));"),
        }),
        writing({ "total.txt": "1250 EUR\n" }),
      ),
      validator: byTurn(
        () => ({ summary: "Nothing more to try" }),
        () => ({ summary: "One more", probes: [{ claim: "The total is in dollars", run: "grep USD total.txt" }] }),
      ),
      "reviewer-a": (call) => {
        const patch = `evidence/validation-artifacts/${call.run.id}/diff.patch`;
        const nits = [1, 2, 3, 4, 5].map((n) =>
          blocker("minor", `The name price${n} says little.`, `src/part-0.js:${n}`),
        );
        const critical = blocker("critical", "The stored total has no currency.", "total.txt:1");
        return call.turn === 1
          ? { verdict: "FAIL", summary: "Not yet.", citations: [call.cited], blockers: [...nits, critical] }
          : { ...approving(call), citations: ["src/basket.js:150-290", `${patch}:30-32`], blockers: nits.slice(0, 1) };
      },
    },
  });
  await project.forge({
    task: "Price the basket in cents\n\nStore the total, report it in the API, and make the bar green.",
  });
  for (const _ of [2, 3]) {
    await afterEachAttempt(project);
    await project.remediate();
  }
  return project;
}
