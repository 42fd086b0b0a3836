import { rules } from "../../rules/index.js"
import { suggest } from "../config/mistakes.js"
import type { Layout } from "../facts/project.js"
import { causeOf, UsageError } from "../workspace/errors.js"
import { relativePath } from "../workspace/paths.js"
import { Presenter } from "./presenter.js"
import type { Failure, Finding, LintResult, ProjectSummary } from "./result.js"
import { keyOf, runRules, type ForcedLevels } from "./run-rules.js"
import { Workspace, type WorkspaceOptions } from "./workspace.js"

export interface LintOptions extends WorkspaceOptions {
  /** Folders to search for projects, or files that belong to one. The working directory by default. */
  readonly paths?: readonly string[]
  /** Levels by rule id. They outrank the config, and set every finding of the rule. */
  readonly rules?: ForcedLevels
  /** Give an empty result, not an error, when there are no OpenCode files. */
  readonly allowEmpty?: boolean
  /** Called before each project is analysed. */
  readonly onProgress?: (progress: { done: number; total: number; project: string }) => void
}

/**
 * Lints every OpenCode project at or below the paths, without running any of their code.
 * @throws {UsageError} for a missing path, a mistake in the linter's config, or no project at all.
 */
export function lint(options: LintOptions = {}): LintResult {
  checkRuleIds(Object.keys(options.rules ?? {}))
  const paths = options.paths?.length ? options.paths : ["."]
  const workspace = new Workspace(options)
  const layouts = workspace.projects(paths)
  if (layouts.length === 0 && !options.allowEmpty) {
    throw new UsageError(`No OpenCode files found in ${paths.join(", ")}.`, [
      "A project has a .opencode folder or an opencode.json. Pass --allow-empty if none is expected.",
    ])
  }
  const run = new Run(workspace, options)
  for (const [done, layout] of layouts.entries()) {
    options.onProgress?.({ done, total: layouts.length, project: relativePath(workspace.cwd, layout.root) })
    run.add(layout)
  }
  return run.result()
}

/** Gathers plain data only, so that each project's syntax trees are freed before the next is read. */
class Run {
  private readonly projects: ProjectSummary[] = []
  private readonly findings = new Map<string, Finding>()
  private readonly failures: Failure[] = []
  private complete = true

  constructor(
    private readonly workspace: Workspace,
    private readonly options: LintOptions,
  ) {}

  add(layout: Layout): void {
    try {
      for (const crash of this.lintProject(layout)) this.fail(layout, crash)
    } catch (error) {
      if (error instanceof UsageError) throw error
      this.fail(layout, `The analysis crashed: ${causeOf(error)}`)
    }
  }

  result(): LintResult {
    const { complete, projects, failures } = this
    return { complete, projects, findings: [...this.findings.values()].sort(byPlace), failures }
  }

  private lintProject(layout: Layout): string[] {
    const analysis = this.workspace.analyse(layout)
    const presenter = new Presenter(analysis, this.workspace.cwd)
    const { hits, crashes } = runRules(analysis, this.options.rules ?? {})
    // A slice of a string keeps the whole file's text alive; a clone does not.
    this.projects.push(structuredClone(presenter.summary()))
    for (const hit of hits) {
      const key = keyOf(hit)
      if (!this.findings.has(key)) this.findings.set(key, structuredClone(presenter.finding(hit)))
    }
    const gaps = analysis.versions.flatMap(({ toolset, permissions }) => [...toolset.gaps, ...permissions.gaps])
    if (gaps.some(({ span }) => !analysis.config.ignores(span.file))) this.complete = false
    return crashes
  }

  private fail(layout: Layout, message: string): void {
    this.failures.push({ project: relativePath(this.workspace.cwd, layout.root), message })
    this.complete = false
  }
}

function checkRuleIds(ids: readonly string[]): void {
  const known = rules.map((rule) => rule.id)
  const unknown = ids.find((id) => !known.includes(id))
  if (unknown !== undefined) throw new UsageError(`There is no rule "${unknown}". ${suggest(unknown, known)}`)
}

/** Code units, not a locale, so that the order is the same on every machine. */
const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0)

function byPlace(a: Finding, b: Finding): number {
  return (
    compare(a.file, b.file) ||
    a.line - b.line ||
    a.column - b.column ||
    compare(a.rule, b.rule) ||
    compare(a.message, b.message)
  )
}
