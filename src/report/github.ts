import { resolve } from "node:path"
import type { Level } from "../../rules/rule.js"
import type { Finding, LintResult } from "../engine/result.js"
import { relativePath } from "../workspace/paths.js"
import { defuseCommands, printable } from "./escape.js"
import { exampleSuffix } from "./example.js"
import { paletteOf } from "./palette.js"
import { repositoryOf } from "./repository.js"
import { summaryLines, versionsSuffix } from "./summary.js"

const COMMANDS: Readonly<Record<Level, string>> = { error: "error", warning: "warning", note: "notice" }

/** Workflow commands that GitHub Actions turns into annotations, then the summary. */
export function* formatGithub(result: LintResult, { cwd }: { readonly cwd: string }): Iterable<string> {
  const repository = repositoryOf(result, cwd)
  const pathOf = (file: string): string => relativePath(repository, resolve(cwd, file))
  for (const finding of result.findings) yield annotation(finding, versionsSuffix(finding, result), pathOf)
  yield defuseCommands(`${summaryLines(result, paletteOf(false)).join("\n")}\n`)
}

function annotation(finding: Finding, suffix: string, pathOf: (file: string) => string): string {
  const { line, endLine, column, endColumn } = finding
  const properties = {
    file: pathOf(finding.file),
    line,
    endLine,
    // GitHub drops an annotation that has columns and spans lines.
    ...(line === endLine && { col: column, endColumn }),
    title: `opencode-lint (${finding.rule})`,
  }
  const written = Object.entries(properties).map(([name, value]) => `${name}=${escapeProperty(String(value))}`)
  const places = [...(finding.trace ?? []), ...finding.related].map(
    (step) => `${pathOf(step.file)}:${step.line}: ${step.message}`,
  )
  const message = [finding.message + suffix + exampleSuffix(finding), ...places].map(escapeData).join("%0A")
  return `::${COMMANDS[finding.severity]} ${written.join(",")}::${message}\n`
}

const escapeData = (text: string): string => defuseCommands(printable(text)).replaceAll("%", "%25")

const escapeProperty = (text: string): string => escapeData(text).replaceAll(":", "%3A").replaceAll(",", "%2C")
