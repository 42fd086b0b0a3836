import type { Linter, Rule as ESLintRule } from "eslint"
import manifest from "../../package.json" with { type: "json" }
import { rules } from "../../rules/index.js"
import type { Level, Rule } from "../../rules/rule.js"
import { lineStartsOf } from "../engine/locator.js"
import type { Location } from "../engine/result.js"
import { printable } from "../report/escape.js"
import { exampleSuffix } from "../report/example.js"
import type { FindingCache, Problem } from "./cache.js"

/** ESLint has no notes. */
export function eslintLevelOf(level: Level): 1 | 2 {
  return level === "error" ? 2 : 1
}

export function eslintRule(rule: Rule, cache: FindingCache): ESLintRule.RuleModule {
  return {
    meta: { type: "problem", docs: { description: rule.summary }, fixable: "code", hasSuggestions: true, schema: [] },
    create(context) {
      const { sourceCode, filename, physicalFilename } = context
      // A block of code inside another file, such as a Markdown page, is nothing that OpenCode loads.
      if (filename !== physicalFilename) return {}
      const findings = cache.findingsIn(context).filter((finding) => finding.rule === rule.id)
      return { [sourceCode.ast.type]: () => findings.forEach((finding) => report(context, finding)) }
    },
  }
}

const messageOf = (finding: Problem): string => printable(finding.message) + exampleSuffix(finding)

/** A safe fix is ESLint's fix, and any other is a suggestion. ESLint cannot edit a second file. */
function report(context: ESLintRule.RuleContext, finding: Problem): void {
  const { fix } = finding
  const edits = (): ESLintRule.Fix[] => asRanges(fix?.edits ?? [], context.sourceCode.text)
  const isLocal = fix?.edits.every((edit) => edit.file === finding.file)
  context.report({
    message: messageOf(finding),
    loc: {
      start: { line: finding.line, column: finding.column - 1 },
      end: { line: finding.endLine, column: finding.endColumn - 1 },
    },
    ...(fix &&
      isLocal &&
      (fix.safe ? { fix: edits } : { suggest: [{ desc: printable(fix.description), fix: edits }] })),
  })
}

/** By the linter's own lines: ESLint also ends one at U+2028. */
function asRanges(edits: readonly (Location & { text: string })[], source: string): ESLintRule.Fix[] {
  const starts = lineStartsOf(source)
  const offset = (line: number, column: number): number => (starts[line - 1] ?? source.length) + column - 1
  return edits.map(({ line, column, endLine, endColumn, text }) => ({
    range: [offset(line, column), offset(endLine, endColumn)],
    text,
  }))
}

/**
 * ESLint gives a rule one level, while the linter grades each case and obeys its own config. This gives each
 * message its finding's level, unless the ESLint config has moved the rule from its recommended one.
 */
export function levelProcessor(cache: FindingCache): Linter.Processor {
  const recommended = new Map(rules.map((rule) => [`${manifest.name}/${rule.id}`, eslintLevelOf(rule.level)]))
  return {
    meta: { name: "opencode-lint/levels", version: manifest.version },
    supportsAutofix: true,
    preprocess: (text) => [text],
    postprocess: (lists) =>
      lists.flat().map((message) => {
        const isRecommended = recommended.get(message.ruleId ?? "") === message.severity
        const finding = isRecommended ? cache.latest.find((each) => isShownAs(each, message)) : undefined
        return finding ? { ...message, severity: eslintLevelOf(finding.severity) } : message
      }),
  }
}

function isShownAs(finding: Problem, message: Linter.LintMessage): boolean {
  return finding.line === message.line && messageOf(finding) === message.message
}
