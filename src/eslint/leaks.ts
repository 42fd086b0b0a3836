import { resolve } from "node:path"
import type { Finding } from "../engine/result.js"
import type { Analysis } from "../engine/workspace.js"
import { remember } from "../util/remember.js"

/** ESLint joins the edits of a fix into one, which then repeats all the text between them, secrets included. */
export function withoutLeakingFixes(findings: readonly Finding[], analysis: Analysis, cwd: string): Finding[] {
  const { files, locator, mask } = analysis
  const masked = new Map<string, string>()
  return findings.map((finding) => {
    const [first, ...others] = finding.fix?.edits.filter((edit) => edit.file === finding.file) ?? []
    const last = others.at(-1)
    if (!first || !last) return finding
    const file = resolve(cwd, finding.file)
    const content = files.read(file)
    const text = "text" in content ? content.text : ""
    const offset = (line: number, column: number): number => (locator.linesOf(file)[line - 1] ?? 0) + column - 1
    const between = [offset(first.endLine, first.endColumn), offset(last.line, last.column)]
    const leaks = remember(masked, file, () => mask(text)).slice(...between) !== text.slice(...between)
    return leaks ? { ...finding, fix: undefined } : finding
  })
}
