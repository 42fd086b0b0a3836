import { createHash } from "node:crypto"
import { LEVELS } from "../../config/choices.js"
import type { LintResult } from "../../engine/result.js"
import { unique } from "../../policy/groups.js"
import { coverage as coverageSentence, totals } from "../summary.js"
import { paletteOf } from "../palette.js"
import { matrix } from "./agents.js"
import { coverage } from "./coverage.js"
import { findingBlocks, ruleTable, startsOpen } from "./findings.js"
import { Markup, markup, projectName } from "./markup.js"
import { SCRIPT } from "./script.js"
import { STYLE } from "./style.js"

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`

/** One page that loads nothing. Were any text to escape its element, the policy would keep it from running. */
export function* formatHtml(result: LintResult): Iterable<string> {
  const { findings, complete, dossiers = [] } = result
  const policy = `default-src 'none'; style-src ${hashOf(STYLE)}; script-src ${hashOf(SCRIPT)}; base-uri 'none'; form-action 'none'`
  const warning = "Not everything could be analysed, so findings may be missing."
  yield markup`<!doctype html>
    <html lang="en"><head><meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>opencode-lint report</title><style>${new Markup(STYLE)}</style></head>
    <body><header><h1>opencode-lint report</h1>
    <p class="totals">${totals(result, paletteOf(false))}</p><p>${coverageSentence(result)}</p>
    ${!complete && markup`<p class="notice">${warning} <a href="#coverage">See what was not read.</a></p>`}
    <nav aria-label="Sections"><a href="#agents">What the agents can do</a>
    <a href="#coverage">What was and was not read</a> <a href="#findings">Findings</a></nav></header>
    ${filters(result)}<main>
    <h2 id="agents" tabindex="-1">What the agents can do</h2>
    <p>What a prompt-injected model can reach by any route, and the tools or the @subagent that it takes.</p>
    ${matrix(dossiers)}
    <h2 id="coverage" tabindex="-1">What was and was not read</h2>
    <p>No code was run, and installed packages are never read.</p>
    ${coverage(result, dossiers)}
    <h2 id="findings" tabindex="-1">Findings</h2>${ruleTable(result)}
    <p id="nothing"${findings.length > 0 && " hidden"}>No findings${findings.length > 0 && " match the filters"}.</p>`
    .source
  for (const block of findingBlocks(result)) yield block.source
  yield markup`</main><script>${new Markup(SCRIPT)}</script></body></html>
  `.source
}

function filters({ findings, projects }: LintResult): Markup {
  const choice = (name: string, label: string, values: readonly string[], textOf = (value: string) => value): Markup =>
    markup`<span><label for="${name}">${label}</label> <select id="${name}" name="${name}"><option value="">All</option>
      ${values.map((value) => markup`<option value="${value}">${textOf(value)}</option>`)}</select></span>`
  const roots = projects.map(({ root }) => root)
  return markup`<form id="filters" aria-label="Filters" hidden>
    ${choice("project", "Project", roots, projectName)}
    ${choice("rule", "Rule", unique(findings.map(({ rule }) => rule)).sort())}
    ${choice("level", "Level", LEVELS)}
    <button type="reset">Clear</button> <button type="button" id="unfold" aria-pressed="${String(startsOpen(findings))}">Open all</button>
    <output id="shown"></output></form>`
}
