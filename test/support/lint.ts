import { Workspace, type WorkspaceOptions } from "../../src/engine/workspace.js"
import { lint, type Finding, type LintOptions } from "../../src/index.js"
import { writeProject, type FileMap } from "./project.js"

/** Lints a project in this process. A crash of a rule or of the analysis fails the test. */
export function lintFiles(files: FileMap, options: LintOptions = {}) {
  const result = lint({ cwd: writeProject(files), ...options })
  if (result.failures.length > 0) throw new Error(result.failures.map(({ message }) => message).join("\n"))
  return result
}

/** The findings of one rule. */
export function findingsOf(rule: string, files: FileMap, options: LintOptions = {}) {
  return lintFiles(files, options).findings.filter((finding) => finding.rule === rule)
}

/** Findings as `rule file:line`, for comparing whole lists. */
export function brief(findings: readonly Finding[]) {
  return findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`)
}

/** The facts about a project, before any rule has run. */
export function analyseFiles(files: FileMap, options: WorkspaceOptions = {}) {
  const workspace = new Workspace({ cwd: writeProject(files), ...options })
  return workspace.analyse(workspace.projectAt(".")).versions[0]
}
