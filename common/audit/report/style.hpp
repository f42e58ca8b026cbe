#pragma once

#include "core/html/html.hpp"

namespace referee::audit {

inline constexpr HtmlTemplate kReportStyle = R"css(
:root, .sheet { --ink: #1c2127; --quiet: #57606a; --page: #fff; --panel: #f5f6f8; --rule: #d8dce1;
  --reproduced: #17692f; --fragile: #8a5300; --failed: #b3231b; --unverifiable: #4a5470; --accent: #1d5bb5; }
:root { color-scheme: light dark; }
@media screen and (prefers-color-scheme: dark) {
  :root { --ink: #e7eaee; --quiet: #a3acb7; --page: #15181c; --panel: #1f242a; --rule: #39414b;
    --reproduced: #62cf82; --fragile: #efb653; --failed: #ff8c83; --unverifiable: #aab6d8; --accent: #84b3f8; }
}
* { box-sizing: border-box; print-color-adjust: exact; }
[hidden] { display: none !important; }
body { margin: 0 auto; max-width: 76rem; padding: 1rem 1.25rem 3rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 1.15rem; line-height: 1.3; }
h2 { margin: 2.25rem 0 .5rem; font-size: 1.2rem; }
h3 { margin: 1.25rem 0 0; font-size: 1rem; }
h2, h3, summary, figcaption { break-after: avoid; }
p { margin: .35rem 0; max-width: 56rem; }
a { color: var(--accent); }
code, pre { font: .9em ui-monospace, monospace; }
pre { padding: .75rem; background: var(--panel); white-space: pre-wrap; }
button, input, select { font: inherit; color: inherit; }
.reproduced, .regenerated, .match, .done, .confirmed { --tone: var(--reproduced); }
.fragile, .warning, .unchecked, .unverifiable { --tone: var(--fragile); }
.failed, .mismatch, .differs { --tone: var(--failed); }
.unresolved, .unchecked.other { --tone: var(--unverifiable); }
.tag { color: var(--tone); font-weight: 600; white-space: nowrap; }
.quiet, figcaption, dt, th[scope=col] { color: var(--quiet); }
.wide { overflow-x: auto; }
table { width: 100%; margin: .5rem 0; border-collapse: collapse; }
th, td { padding: .35rem .6rem; text-align: left; vertical-align: top; font-weight: normal; }
th:first-child { padding-left: 0; }
th[scope=col] { font-size: .87em; overflow-wrap: normal; }
tr, li { break-inside: avoid; }
figure { margin: 0; }
figcaption { font-size: .87em; }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: .15rem 1rem; margin: .5rem 0; }
dt { min-width: 5rem; }
dd { margin: 0; }
details { padding: .5rem 0; border-top: 1px solid var(--rule); }
summary { cursor: pointer; font-weight: 600; }
summary .quiet { font-weight: normal; }
blockquote { margin: .15rem 0; padding-left: .7rem; border-left: 2px solid var(--rule); }
mark { padding: 0 .15em; background: color-mix(in srgb, var(--tone) 18%, transparent); color: inherit; font-weight: 600; }
cite { color: var(--quiet); font-size: .87em; font-style: normal; }

/* The first screen */
nav { display: flex; flex-wrap: wrap; gap: 0 1rem; margin: .15rem 0 .75rem; font-size: .87em; }
.findings { padding: 1rem 1.25rem; border-radius: .4rem; background: var(--panel); }
.findings h2 { margin: 0 0 .6rem; font-size: clamp(1.25rem, 3.4vw, 1.9rem); line-height: 1.2; }
.bar { display: flex; gap: 2px; height: .5rem; }
.findings > .bar { height: 1.25rem; }
.bar i { flex: 1 0 .4rem; border: 1px solid var(--tone); background: var(--tone); }
.bar .differs { background: repeating-linear-gradient(45deg, var(--tone) 0 4px, var(--page) 4px 6px); }
.bar .unchecked { border-style: dashed; background: color-mix(in srgb, var(--tone) 10%, var(--page)); }
.legend { display: flex; flex-wrap: wrap; gap: .2rem 1.25rem; margin: .5rem 0; padding: 0; list-style: none; font-size: .87em; }
.legend .bar { display: inline-flex; width: 1.1rem; height: .75rem; margin-right: .4rem; }
.verdict { margin-bottom: 0; max-width: none; }
.verdict strong { color: var(--tone); }
.actions h2 { margin: 1.25rem 0 .25rem; }
.actions ol { margin: 0; padding-left: 1.6rem; max-width: 62rem; }
.jump { white-space: nowrap; }
.actions li { margin: .3rem 0; }
#required li::marker { color: var(--failed); font-weight: 700; }

/* The checklists */
.checklist tbody tr, .comparison tbody tr { border-top: 1px solid var(--rule); }
.checklist th[scope=row] { width: 28%; }
.checklist th a { font-weight: 600; }
.checklist td:nth-child(2) { width: 8rem; }
#exhibits td:nth-child(3) { width: 22%; }
.checklist .bar { margin-top: .2rem; }
.checklist .quiet { font-size: .87em; }
.checklist details { padding: 0; border: 0; font-size: .87em; }
.checklist ul { margin: 0; padding-left: 1.2rem; }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(18rem, 100%), 1fr)); gap: 1rem;
  margin: .75rem 0; break-inside: avoid; }
.pair img { width: 100%; max-height: 46rem; object-fit: contain; border: 1px solid var(--rule); background: #fff; }

/* The toolbar and the inspector */
.explorer { display: grid; grid-template-columns: minmax(0, 1fr) auto; margin-top: 2rem; }
.explorer :is(.page, .passage, .claim, .group, section, tr) { scroll-margin-top: 3.75rem; }
.sections > :first-child > h2 { margin-top: 1rem; }
#toolbar { position: sticky; top: 0; z-index: 3; grid-column: 1 / -1; display: flex; flex-wrap: wrap; align-items: center;
  gap: .35rem .5rem; padding: .5rem 0; border-bottom: 1px solid var(--rule); background: var(--page); }
#toolbar :is(input, select, button), .close { height: 2.1rem; padding: 0 .7rem; border: 1px solid var(--quiet);
  border-radius: .3rem; background: var(--page); }
#toolbar input { flex: 0 1 22rem; min-width: 0; }
#toolbar :disabled { opacity: .5; }
#toolbar [aria-pressed=true] { background: var(--ink); color: var(--page); }
button:enabled { cursor: pointer; }
#inspector { position: sticky; top: 4rem; align-self: start; width: 20rem; max-height: calc(100dvh - 5rem);
  margin: 1rem 0 0 1.25rem; padding: .75rem 1rem; overflow-y: auto; border-radius: .4rem; background: var(--panel); }
#inspector h3 { margin: 0; }
#inspector h3::first-letter { text-transform: uppercase; }
.close { float: right; margin-left: .5rem; font-size: .87em; }
.values { grid-template-columns: 1fr 1fr; clear: both; }
.values dd { font-size: 1.35rem; font-weight: 600; line-height: 1.2; }
.differs .values dd, tr.differs > td { color: var(--failed); font-weight: 700; }
.steps { margin: .25rem 0; padding: 0; list-style: none; font-size: .87em; }
.steps button { width: 100%; padding: .25rem 0; border: 0; background: none; text-align: left; }
.steps button:hover { text-decoration: underline; }

/* The marked-up paper. Each status has its own border, so that colour is not needed to tell them apart. */
.page, .passage { margin: 1rem 0; }
.page { break-inside: avoid; }
.sheet { content-visibility: auto; position: relative; aspect-ratio: var(--ratio); width: min(100%, var(--points) * 1.6px); margin: .25rem 0;
  outline: 1px solid var(--rule); outline-offset: -1px; }
.sheet img { position: absolute; width: 100%; height: 100%; }
.mark { position: relative; padding: 0 .1em; border-bottom: 2px solid var(--tone); color: inherit; text-decoration: none;
  background: color-mix(in srgb, var(--tone) 13%, transparent); white-space: nowrap; }
.sheet .mark { position: absolute; margin: -1px -1px -2px; padding: 0; }
.mark.unchecked { border: 1px dashed var(--tone); background: color-mix(in srgb, #f5b400 20%, transparent); }
.mark.unchecked.other { border: 0; border-bottom: 2px dotted var(--tone); background: none; }
.mark.differs { z-index: 1; border: 0; box-shadow: 0 0 0 2px var(--tone); }
.mark:is(.differs, .flagged)::after { content: "!" / ""; position: absolute; bottom: calc(100% - .4rem); left: calc(100% - .1rem); width: .85rem;
  border-radius: 50%; background: var(--fragile); color: var(--page); font: 700 .62rem/.85rem system-ui, sans-serif; text-align: center; }
.mark.differs::after { content: "✗" / ""; background: var(--tone); }
.legend .mark { margin-right: .6rem; }
a.mark:hover { outline: 1px solid var(--accent); }
.mark.selected, a.mark.selected:hover { z-index: 2; outline: 3px solid var(--accent); outline-offset: 2px; }
a.mark.dimmed { border-color: transparent; background: none; box-shadow: none; }
a.mark.dimmed::after { content: none; }
.notes { margin: .35rem 0; padding: 0; list-style: none; font-size: .87em; }
.passage > p:first-child { line-height: 1.75; }
figure.passage { padding: .75rem 0; border-block: 1px solid var(--rule); }
.passage figcaption { color: inherit; font-size: 1em; font-weight: 600; }
.passage cite { font-weight: normal; }
.passage > .quiet { font-size: .87em; }
.printed { width: auto; overflow-wrap: normal; font-variant-numeric: tabular-nums; }
.printed :is(td, th[scope=col]:not(:first-child)) { text-align: center; }
.printed td:has(.mark) { white-space: nowrap; }
.printed .headings { border-bottom: 1px solid var(--rule); }
.printed .title { font-style: italic; }

/* The lists of numbers and claims */
.comparison :is(td, th[scope=col]:not(:first-child)) { width: 6.5rem; padding-right: 0; text-align: right;
  font-variant-numeric: tabular-nums; }
.comparison { table-layout: fixed; }
.claim .comparison { max-width: 38rem; }
.reason, #numbers q, #inspector q { color: var(--quiet); font-size: .87em; quotes: none; }
#numbers .reason p { margin: 0; }
.interactive tr.confirmed:not(.flagged) .reason { display: none; }
#inspector .reason, .caution { color: var(--ink); }
.claim { margin: .4rem 0; padding: .35rem .75rem; border: 1px solid var(--rule); border-left: .3rem solid var(--tone); }
.claim > summary .tag { display: inline-block; }
.claim > summary .tag::first-letter { text-transform: uppercase; }
.claim.selected { outline: 2px solid var(--accent); }
.figures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(22rem, 100%), 1fr)); gap: 1.5rem;
  margin: .75rem 0; break-inside: avoid; }
.found { margin: .5rem 0; padding: 0; list-style: none; }
.found li { margin: .6rem 0; }
.cell { width: auto; margin: 0; }
.cell :is(th, td) { padding-block: 0; }
svg { width: 100%; overflow: visible; }
svg text { fill: var(--ink); font-size: 12px; }
svg .middle { text-anchor: middle; }
svg .end { text-anchor: end; }
svg path { fill: none; }
svg circle { fill: var(--tone); }
.grid { stroke: var(--rule); }
.bins { stroke: var(--quiet); }
.fit { stroke: var(--accent); stroke-width: 2; }
.without { stroke: var(--fragile); stroke-width: 2; stroke-dasharray: 6 4; }
svg .marked { fill: none; stroke: var(--fragile); stroke-width: 2.5; }
svg .absent { fill: var(--page); stroke: var(--failed); stroke-width: 2.5; }
.band { fill: var(--accent); opacity: .25; }

@media screen {
  .zoomed .page { overflow-x: auto; }
  .zoomed .sheet { width: calc(var(--points) * 2.6px); }
}
@media screen and (max-width: 56rem) {
  .zoomed .sheet { width: calc(var(--points) * 1.8px); }
  #inspector { position: fixed; inset: auto 0 0; z-index: 4; width: auto; max-height: 42dvh; margin: 0;
    border-top: 2px solid var(--quiet); border-radius: 0; }
  #inspector:not(.active) { display: none; }
  .mark { scroll-margin-bottom: 30dvh; }
}
@media screen and (max-width: 40rem) {
  body { padding: .75rem .75rem 3rem; }
  .findings { padding: .75rem; }
  #toolbar input { flex: 1 1 55%; font-size: 16px; }
  #toolbar :is(button, output):nth-child(n) { padding: 0 .45rem; font-size: .87em; }
  #toolbar output { margin-left: -.45rem; }
  #toolbar select { flex: 0 1 38%; }
  .explorer :is(.page, .passage, .claim, .group, section, tr) { scroll-margin-top: 6rem; }
  .sheet .mark.confirmed, .sheet .mark.unchecked.other { border-bottom-width: 1px; }
  .checklist thead { display: none; }
  .checklist tr { display: grid; grid-template-columns: 1fr auto; gap: .15rem .75rem; padding: .5rem 0; }
  .checklist tr > :is(th, td):nth-child(n), #exhibits td:nth-child(3) { width: auto; padding: 0; }
  .checklist td:nth-child(n + 3) { grid-column: 1 / -1; }
  .comparison :is(td, th[scope=col]:not(:first-child)) { width: 5.2rem; padding-left: .25rem; }
  #numbers .reason { margin-right: -10.4rem; }
}
@media print {
  :root { color-scheme: light; }
  body { max-width: none; padding: 0; font-size: 10pt; }
  nav, .jump, #toolbar, #inspector { display: none; }
  .explorer { display: block; }
  #paper { break-before: page; }
  .sheet { content-visibility: visible; width: min(100%, var(--points) * 1pt, var(--ratio) * 21cm); }
  .mark.selected { outline: 0; }
  .wide { overflow: visible; }
}
)css";

}  // namespace referee::audit
