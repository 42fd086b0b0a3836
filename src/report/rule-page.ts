import { extname } from "node:path"
import type { Example, Rule, RuleOption } from "../../rules/rule.js"
import { groupsOf } from "../policy/groups.js"
import { capitalised } from "../policy/wording.js"

const LANGUAGES: Readonly<Record<string, string>> = { ".md": "markdown", ".yml": "yaml" }

/** A rule's help, in Markdown: what `explain` prints, docs/rules holds and SARIF carries. */
export function rulePage(rule: Rule): string {
  const { id, summary, level, cwe, help, examples } = rule
  const options = Object.entries<RuleOption>(rule.options ?? {}).map(
    ([name, option]) => `- \`${name}\` (default \`${JSON.stringify(option.default)}\`): ${option.description}`,
  )
  const sections = [
    `# ${id}`,
    summary,
    `Default level: ${level}. Weakness: [CWE-${cwe}](${cweAddress(cwe)}).`,
    "## Why",
    help.why,
    "## Fix",
    help.fix,
    "## Reported",
    ...listings(examples.bad),
    "## Clean",
    ...listings(examples.good),
    ...(options.length > 0 ? ["## Options", options.join("\n")] : []),
  ]
  return `${sections.join("\n\n")}\n`
}

export const cweAddress = (cwe: number): string => `https://cwe.mitre.org/data/definitions/${cwe}.html`

/** For a terminal. */
export function ruleList(rules: readonly Rule[]): string {
  const width = Math.max(...rules.map(({ id }) => id.length))
  const families = byFamily(rules, ({ id, level, summary }) => `  ${id.padEnd(width)}  ${level.padEnd(7)}  ${summary}`)
  const blocks = families.map(([family, rows]) => `${family}\n${rows}\n`)
  return `${blocks.join("\n")}\nRun \`opencode-lint explain <rule>\` for a rule's help page.\n`
}

/** In Markdown, with links to the pages beside it. */
export function ruleIndex(rules: readonly Rule[]): string {
  const families = byFamily(rules, ({ id, level, summary }) => {
    return `| [\`${id}\`](${id}.md) | ${level} | ${summary.replaceAll("|", "\\|")} |`
  })
  const tables = families.map(([family, rows]) => `## ${family}\n\n| Rule | Level | Reports |\n|---|---|---|\n${rows}`)
  const introduction =
    "A rule may report a milder case below its level, and a worse one above it. `opencode-lint explain <rule>` prints these pages, and `npm run docs` writes them from `rules/`."
  return `${["# Rules", introduction, ...tables].join("\n\n")}\n`
}

function byFamily(rules: readonly Rule[], rowOf: (rule: Rule) => string): [heading: string, rows: string][] {
  return groupsOf(rules, ({ family }) => family).map((same) => [
    capitalised(same[0].family),
    same.map(rowOf).join("\n"),
  ])
}

function listings(example: Example): string[] {
  return Object.entries(example).flatMap(([path, text]) => {
    const language = LANGUAGES[extname(path)] ?? extname(path).slice(1)
    const fence = text.includes("```") ? "````" : "```"
    return [`\`${path}\``, `${fence}${language}\n${text.trimEnd()}\n${fence}`]
  })
}
