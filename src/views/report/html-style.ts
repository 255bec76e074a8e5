export const STYLE = `
:root {
  --page: #f6f7f9; --card: #fff; --sunk: #f8f9fb; --line: #dde1e7; --ink: #1a1f27; --soft: #59626f; --link: #1a56c4;
  --good: #11703a; --good-wash: #e4f6ea; --bad: #b3232a; --bad-wash: #fdebeb; --warn: #805400; --warn-wash: #fff4d3;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #0e1116; --card: #171b22; --sunk: #12161c; --line: #2d343f; --ink: #e4e8ee; --soft: #9aa4b2; --link: #83b1ff;
    --good: #63d68d; --good-wash: #13301f; --bad: #ff8f8b; --bad-wash: #3a1a1c; --warn: #f0c552; --warn-wash: #362b0e;
  }
}
* { box-sizing: border-box; min-width: 0; }
html { scroll-padding-top: 3.5rem; -webkit-text-size-adjust: 100%; }
body {
  max-width: 72rem; margin: 0 auto; padding: 1.25rem 1.5rem 3rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere;
}
a { color: var(--link); }
h1, h2, h3, p, dl, dd, ol, ul, figure { margin: 0; }
h1 { font-size: 1.35rem; line-height: 1.3; }
h2 { font-size: 1.2rem; margin-bottom: .15rem; }
h3 { font-size: .9rem; }
code { font: .8rem/1.55 var(--mono); }
img { display: block; max-width: 100%; }
:focus-visible { outline: 2px solid var(--link); outline-offset: -2px; }
section { margin-top: 2rem; }
article + article, article > .verdict { margin-top: 2.5rem; }
footer, .trees { margin-top: 1rem; }
footer, .more, .brand, dt { color: var(--soft); font-size: .8rem; }
.lead { color: var(--soft); }
.prose { white-space: pre-wrap; }
.good { --tone: var(--good); --wash: var(--good-wash); }
.bad { --tone: var(--bad); --wash: var(--bad-wash); }
.warn { --tone: var(--warn); --wash: var(--warn-wash); }
.plain { --tone: var(--soft); --wash: var(--page); }
.badge {
  flex: none; padding: .1rem .55rem; border-radius: 1rem; background: var(--wash); color: var(--tone);
  font-size: .72rem; font-weight: 700; letter-spacing: .02em; white-space: nowrap;
}
.card { margin-top: .75rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card); overflow: hidden; }
.padded { padding: .85rem 1rem; }
.warnings, .notice { padding: .65rem 1rem; border-radius: 8px; background: var(--warn-wash); color: var(--warn); }
.warnings { display: grid; gap: .4rem; margin-bottom: 1rem; border: 2px solid; font-weight: 600; }
.notice { margin: .4rem 0; font-size: .85rem; }
.side > .notice { margin: .75rem 1rem; }

.brand { display: flex; justify-content: space-between; align-items: baseline; gap: 1rem; }
.brand b { color: var(--ink); font-size: 1rem; }
.verdict { border-top: 4px solid var(--tone); }
.outcome { display: grid; gap: .35rem; padding: 1.1rem 1.5rem 1.25rem; }
.status { display: flex; flex-wrap: wrap; align-items: center; gap: .1rem .9rem; }
.status strong { color: var(--tone); font-size: 1.9rem; letter-spacing: .01em; }
.status span { color: var(--tone); font-size: 1.1rem; font-weight: 600; }
.task > .prose { margin: 0 0 .4rem .4rem; padding-left: .8rem; border-left: 3px solid var(--line); }
.judged { font-weight: 600; }
.caveats { display: grid; gap: .3rem; margin-top: .3rem; padding: .65rem 1rem; border-radius: 8px; background: var(--wash); list-style: none; }
.caveats li { display: grid; grid-template-columns: 9.5rem 1fr; column-gap: .75rem; }
.caveats a, .caveats b { font-weight: 700; }
.caveats.warn a, .caveats.warn b { color: var(--warn); }
.tasks { display: grid; gap: .7rem; margin-top: .4rem; padding: 0; list-style: none; }
.tasks > li { padding-top: .7rem; border-top: 1px solid var(--line); }
.tasks > li > a { font-weight: 600; }
.command { display: inline-block; padding: .2rem .5rem; border: 1px solid var(--line); border-radius: 6px; background: var(--sunk); }
.script { max-height: 18rem; margin: .35rem 0; padding: .45rem .75rem; overflow: auto; border: 1px solid var(--line); border-radius: 6px; background: var(--sunk); line-height: 1.2; white-space: pre-wrap; }
dl { display: flex; flex-wrap: wrap; gap: 1px; border-top: 1px solid var(--line); background: var(--line); }
dl div { flex: 1 1 auto; padding: .7rem 1.5rem; background: var(--sunk); }
dd { font-weight: 600; }
nav {
  position: sticky; top: 0; z-index: 1; display: flex; margin-top: .75rem; overflow-x: auto;
  border-bottom: 1px solid var(--line); background: var(--page);
}
nav a { flex: none; padding: .6rem .75rem; color: var(--link); font-weight: 500; text-decoration: none; }
nav .top { position: sticky; left: 0; background: var(--page); }
nav a:hover { text-decoration: underline; }

summary { cursor: pointer; list-style: none; }
summary::-webkit-details-marker { display: none; }
summary::before {
  content: ""; flex: none; width: .4rem; height: .4rem; border: solid var(--soft); border-width: 0 2px 2px 0; rotate: -45deg;
}
[open] > summary::before { rotate: 45deg; }
.card > summary, .file > summary, .heading { display: flex; align-items: center; gap: .7rem; padding: .65rem 1rem; border-radius: 9px; }
.card > summary:hover, .file > summary:hover { background: var(--sunk); }
.heading { padding-left: 2.1rem; color: var(--soft); }
.claim { flex: 1; font-weight: 600; }
.tags { display: flex; flex: none; gap: .4rem; }
.notes { padding: 0 1rem .65rem 2.1rem; font-size: .9rem; }
.notes:empty { display: none; }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 1px; border-top: 1px solid var(--line); background: var(--line); }
.pair figure { padding: .6rem 1rem .9rem; background: var(--sunk); }
.pair figure:only-child { grid-column: 1 / 3; }
figcaption { margin-bottom: .4rem; color: var(--soft); font-size: .8rem; }
figcaption b { margin-right: .3rem; color: var(--ink); font-size: .9rem; }
.shot { position: relative; aspect-ratio: 16 / 10; width: 100%; max-width: 36rem; }
.enlarge { position: absolute; inset: 0; border: 0; background: none; cursor: zoom-in; }
.shot > div { width: 100%; height: 100%; margin: 0; padding: 0; border: 0; background: var(--page); }
.shot > div:not(:popover-open) { display: contents; }
.shot img { width: 100%; aspect-ratio: 16 / 10; border: 1px solid var(--line); object-fit: contain; object-position: top; }
:popover-open img { width: auto; max-width: none; aspect-ratio: auto; margin: 3.5rem auto; }
.close { display: none; position: fixed; top: .6rem; right: 1.25rem; padding: .55rem 1rem; border: 0; border-radius: 8px; background: var(--ink); color: var(--card); font: inherit; font-weight: 600; cursor: pointer; }
:popover-open .close { display: block; }
.sides { display: grid; grid-auto-flow: column; grid-auto-columns: 1fr; gap: 1px; border-top: 1px solid var(--line); background: var(--line); }
.side { display: flex; flex-direction: column; background: var(--sunk); }
.side h3 { display: flex; align-items: center; gap: .6rem; padding: .6rem 1rem .1rem; }
.side > .more { padding: .2rem 1rem .5rem; }
.side > .code { flex: 1; padding: .35rem 0 .6rem 1rem; }
.side > .code div::before { content: none; }

.code { padding: .35rem 0; background: var(--sunk); tab-size: 4; }
.code div { display: flex; padding-right: .75rem; }
.code div::before {
  content: attr(data-n); flex: none; min-width: 2.9rem; padding: 0 .75rem 0 .25rem; color: var(--soft); text-align: right;
  font: .72rem/1.24rem var(--mono);
}
.code code { min-height: 1.24rem; white-space: pre-wrap; }
.fact, .note { color: var(--soft); }
mark { border-radius: 3px; background: var(--warn-wash); color: var(--ink); font-weight: 700; box-shadow: 0 2px var(--warn); }
.gap { display: flex; align-items: center; gap: .55rem; margin: .2rem 0; padding: .2rem 1rem; background: var(--line); font-size: .8rem; }
.failure code { color: var(--bad); font-weight: 600; }
.output code, .failure code { padding-left: .6rem; border-left: 2px solid var(--line); }
.cited { background: var(--warn-wash); box-shadow: inset 3px 0 var(--warn); }
.added { background: var(--good-wash); }
.removed { background: var(--bad-wash); }
.file + .file { border-top: 1px solid var(--line); }
.file > summary { padding-block: .4rem; }
.file > .code { border-top: 1px solid var(--line); }
.counts { flex: none; font: .8rem var(--mono); }
ins { color: var(--good); text-decoration: none; }
del { color: var(--bad); text-decoration: none; }

.citation > summary, .files > summary { display: flex; align-items: center; gap: .55rem; width: fit-content; padding: .25rem .3rem; color: var(--link); }
.citation > summary:hover { text-decoration: underline; }
.citation > .code, .padded > .code { margin: .25rem 0 .4rem; border: 1px solid var(--line); border-radius: 6px; }
section > .citation { margin-top: .5rem; }
.vote { display: grid; grid-template-columns: 15rem 1fr; gap: .4rem 1.25rem; padding: .8rem 1rem; border-top: 1px solid var(--line); }
.who { display: flex; flex-wrap: wrap; align-content: start; align-items: center; gap: .1rem .6rem; }
.who .more { width: 100%; }
.finding { padding-left: .8rem; border-left: 3px solid var(--tone); }
* + .finding { margin-top: .7rem; }
.finding strong { font-size: .85rem; }

.attempts { margin-top: .75rem; padding: 0 0 0 .4rem; list-style: none; }
.attempts li { position: relative; padding: 0 0 1.25rem 1.4rem; border-left: 2px solid var(--line); }
.attempts li:last-child { padding-bottom: 0; border-color: transparent; }
.attempts li::before { content: ""; position: absolute; top: 0; left: -.5rem; width: .9rem; height: .9rem; border-radius: 50%; background: var(--tone); }
.attempts .card { margin: .1rem 0 .5rem; }
.attempts h3 { display: flex; align-items: center; gap: .6rem; height: .9rem; margin-bottom: .4rem; font-size: 1rem; }
.timeline { width: 100%; border-collapse: collapse; font-size: .85rem; }
.timeline th, .timeline td { padding: .2rem 0; font-weight: 400; text-align: left; white-space: nowrap; }
.timeline th span { display: inline-block; width: 1.6rem; color: var(--soft); }
.timeline td:last-child { color: var(--soft); text-align: right; }
.timeline .bars { width: 100%; padding: 0 1rem; }
.timeline svg { display: block; width: 100%; border-radius: 3px; background: var(--page); fill: var(--link); }
.timeline .refused svg { fill: var(--bad); }
.timeline .halted svg { fill: var(--warn); }
.timeline .refused th, .timeline .refused td:last-child { color: var(--bad); font-weight: 600; }
.timeline .pending { color: var(--soft); }

@media screen and (max-width: 46rem) {
  body { padding: 1rem .75rem 2rem; }
  dl div, .outcome { padding-inline: 1rem; }
  .caveats li { grid-template-columns: 1fr; }
  nav a { padding-inline: .5rem; }
  .sides { grid-auto-flow: row; }
  .vote { grid-template-columns: 1fr; }
  .notes { padding-left: 1rem; }
  .tags { flex-direction: column; align-items: end; }
  .pair figure { padding-inline: .5rem; }
  .code div::before { min-width: 2.2rem; padding-right: .5rem; }
  .timeline tr { display: grid; grid-template-columns: 1fr auto; padding: .15rem 0; }
  .timeline .bars { grid-area: 2 / 1 / 3 / 3; padding: 0; }
  .timeline .pending .bars { display: none; }
}
@media print {
  body { max-width: none; padding: 0; background: none; font-size: 12px; print-color-adjust: exact; }
  html { font-size: 12px; }
  nav, summary::before { display: none; }
  .card, .script { max-height: none; overflow: visible; }
  .card::details-content, section > .card > .file::details-content, .files::details-content, .task::details-content { content-visibility: visible; }
  h2, h3, .lead, summary { break-after: avoid; }
  .side { display: block; }
  .sides, .pair { background: none; }
  .pair, .finding, .vote, .timeline { break-inside: avoid; }
}
`;
