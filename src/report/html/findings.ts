import { rules } from "../../../rules/index.js"
import { LEVELS } from "../../config/choices.js"
import type { Finding, LintResult, Step } from "../../engine/result.js"
import { problemOf } from "../../engine/wording.js"
import { groupsOf } from "../../policy/groups.js"
import { exampleText } from "../example.js"
import { versionsSuffix } from "../summary.js"
import { markup, place, prose, table, type Content, type Markup } from "./markup.js"

/** Up to this many findings are shown open. */
const MOST_OPEN = 10
/** The browser lays out only the blocks that are on the screen. */
const BLOCK_SIZE = 50

export const startsOpen = (findings: readonly Finding[]): boolean => findings.length <= MOST_OPEN

const worstFirst = (findings: readonly Finding[]): Finding[] =>
  findings.toSorted((a, b) => LEVELS.indexOf(a.severity) - LEVELS.indexOf(b.severity))

const badge = ({ severity }: Finding): Markup => markup`<span class="badge ${severity}">${severity}</span>`

/** How often each rule is broken, and what it means. */
export function ruleTable({ findings }: LintResult): Content {
  const rows = groupsOf(worstFirst(findings), ({ rule }) => rule).map((same) => {
    const [{ rule }] = same
    return markup`<tr data-rule="${rule}"><th scope="row">${rule}</th><td>${badge(same[0])}</td>
      <td class="count">${same.length}</td><td>${prose(rules.find(({ id }) => id === rule)?.summary ?? "")}</td></tr>`
  })
  const titles = ["Rule", "Highest level", "Count", "Reports"]
  return rows.length > 0 && table("Findings by rule", titles, markup`<tbody id="rules">${rows}</tbody>`)
}

export function* findingBlocks(result: LintResult): Iterable<Markup> {
  const findings = worstFirst(result.findings)
  for (let start = 0; start < findings.length; start += BLOCK_SIZE) {
    const block = findings.slice(start, start + BLOCK_SIZE).map((finding) => entry(finding, result))
    yield markup`<div class="block">${block}</div>`
  }
}

function entry(finding: Finding, result: LintResult): Markup {
  const { project, rule, severity, advice, trace = [], related } = finding
  const open = startsOpen(result.findings) && " open"
  return markup`<details class="finding" data-project="${project}" data-rule="${rule}" data-level="${severity}"${open}>
    <summary>${badge(finding)} <b>${rule}</b> ${place(finding)}${versionsSuffix(finding, result)}
    <span class="problem">${prose(problemOf(finding))}</span></summary>
    ${codeOf(finding)}<dl>${steps("Trace", trace)}${exampleOf(finding)}${steps("See", related)}
    ${advice !== "" && markup`<dt>Fix</dt><dd>${prose(advice)}</dd>`}</dl></details>`
}

const exampleOf = ({ example }: Finding): Content =>
  example && markup`<dt>Example</dt><dd><code>${exampleText(example)}</code></dd>`

function steps(label: string, list: readonly Step[]): Content {
  const items = list.map((step) => markup`<li>${prose(step.message)} ${place(step)}</li>`)
  return items.length > 0 && markup`<dt>${label}</dt><dd><ol>${items}</ol></dd>`
}

function codeOf({ excerpt, line, column, endLine, endColumn }: Finding): Content {
  if (!excerpt) return undefined
  const lines = excerpt.lines.map((text, index) => {
    const start = index === 0 ? column - excerpt.column : text.search(/\S|$/)
    const end = line + index === endLine ? endColumn - excerpt.column : text.length
    const [before, marked, after] = [text.slice(0, start), text.slice(start, end), text.slice(end)].map((piece) =>
      piece.replaceAll("\t", "  "),
    )
    const cut = excerpt.column > 1 && "…"
    return markup`<span data-line="${line + index}">${cut}${before}<mark>${marked}</mark>${after}</span>`
  })
  return markup`<pre>${lines}</pre>`
}
