import { invalidSuppression, reportFault } from "../../rules/meta/invalid-suppression.js"
import { unanalyzed } from "../../rules/meta/unanalyzed.js"
import { RULE_LEVELS, VERSION_SETTINGS } from "../config/choices.js"
import { ruleNamed } from "../config/rule-ids.js"
import type { Layout } from "../facts/project.js"
import { remember } from "../util/remember.js"
import { causeOf, UsageError } from "../workspace/errors.js"
import { pathInWords, relativePath } from "../workspace/paths.js"
import { Baselines, type BaselineOptions } from "./baselines.js"
import { withCauses, type Draft } from "./causes.js"
import { Coverage } from "./coverage.js"
import { dossierOf, type Dossier } from "./dossier.js"
import { Exemptions } from "./exemptions.js"
import { candidatesIn, fixableAmong, offersToShow } from "./fixable.js"
import { maskApparentSecrets } from "./mask.js"
import { offersFor } from "./offers.js"
import { byPlace } from "./order.js"
import { Presenter } from "./presenter.js"
import type { Failure, LintResult, ProjectSummary } from "./result.js"
import { keyOf, lostFiles, runRules, type ForcedLevels } from "./run-rules.js"
import { withSources } from "./sources.js"
import { Workspace, type Analysis, type WorkspaceOptions } from "./workspace.js"

export interface LintOptions extends WorkspaceOptions, BaselineOptions {
  /** Folders to search for projects, or files that belong to one. The working directory by default. */
  readonly paths?: readonly string[]
  /** Levels by rule id. They outrank the config, and set every finding of the rule. */
  readonly rules?: ForcedLevels
  /** Lint the files as they are staged for the next commit. */
  readonly staged?: boolean
  /** Give an empty result, not an error, when there are no OpenCode files. */
  readonly allowEmpty?: boolean
  /** Add what the HTML page shows of each project. */
  readonly dossiers?: boolean
  /** Called before each project is analysed. */
  readonly onProgress?: (progress: { done: number; total: number; project: string }) => void
}

/**
 * Lints every OpenCode project at or below the paths, without running any of their code.
 * @throws {UsageError} for a missing path, a mistake in the linter's config or baseline, or no project at all.
 */
export function lint(options: LintOptions = {}): LintResult {
  return withSources(options, (sourced) => {
    const { workspace, layouts, paths } = prepare(sourced)
    return lintProjects(workspace, layouts, { ...sourced, paths })
  })
}

/** Checks the options and finds the projects. */
export function prepare(options: LintOptions): { workspace: Workspace; layouts: Layout[]; paths: readonly string[] } {
  checkChoices(options)
  const paths = options.paths?.length ? options.paths : ["."]
  const workspace = new Workspace(options)
  const layouts = workspace.projects(paths)
  if (layouts.length === 0 && !options.allowEmpty) {
    throw new UsageError(`No OpenCode files found in ${paths.map(pathInWords).join(", ")}.`, [
      "A project has a .opencode folder or an opencode.json, and is not under `ignore`. Pass --allow-empty if none is expected.",
    ])
  }
  return { workspace, layouts, paths }
}

/** A caller in plain JavaScript has no types to catch these, and a made-up level would fail no gate. */
function checkChoices({ rules = {}, opencode }: LintOptions): void {
  const check = (option: string, value: unknown, allowed: readonly unknown[]): void => {
    if (value === undefined || allowed.includes(value)) return
    throw new UsageError(`${option} must be one of ${allowed.map((each) => JSON.stringify(each)).join(", ")}.`)
  }
  for (const [id, level] of Object.entries(rules)) check(`The level of ${ruleNamed(id).id}`, level, RULE_LEVELS)
  check("The option opencode", opencode, VERSION_SETTINGS)
}

/** Lints projects that have been found already. */
export function lintProjects(workspace: Workspace, layouts: readonly Layout[], options: LintOptions): LintResult {
  const baselines = new Baselines(workspace, layouts, options)
  const run = new Run(workspace, options)
  for (const [done, layout] of layouts.entries()) {
    options.onProgress?.({ done, total: layouts.length, project: relativePath(workspace.cwd, layout.root) })
    run.add(layout)
  }
  return run.result(baselines)
}

/** Gathers plain data only, so that each project's syntax trees are freed before the next is read. */
class Run {
  private readonly projects: ProjectSummary[] = []
  private readonly dossiers: Dossier[] = []
  private readonly findings = new Map<string, Draft>()
  /** Whether the fix is safe, for each finding that has one. */
  private readonly fixable = new Map<string, boolean>()
  private readonly suppressed = new Set<string>()
  /** A comment that one project has no use for is not unused if another has. */
  private readonly disproved = new Set<string>()
  private readonly lost = new Set<string>()
  private readonly failures: Failure[] = []
  private readonly strings = new Map<string, string>()
  private readonly coverage: Coverage
  private complete = true

  constructor(
    private readonly workspace: Workspace,
    private readonly options: LintOptions,
  ) {
    this.coverage = new Coverage(workspace.cwd, options.paths)
  }

  add(layout: Layout): void {
    try {
      for (const crash of this.lintProject(layout)) this.fail(layout, crash)
    } catch (error) {
      if (error instanceof UsageError) throw error
      this.fail(layout, `The analysis crashed: ${maskApparentSecrets(causeOf(error))}`)
    }
  }

  result(recorded: Baselines): LintResult {
    const { complete, projects, failures } = this
    const drafts = [...this.findings].filter(([key]) => !this.disproved.has(key)).map(([, draft]) => draft)
    const findings = withCauses(drafts.sort((a, b) => byPlace(a.finding, b.finding)))
    const { fresh, baselines } = recorded.apply(findings, this.lost, failures.length > 0)
    const safe = [...this.fixable.values()].filter(Boolean).length
    return {
      complete,
      projects,
      ...this.coverage.summary(),
      findings: fresh,
      suppressed: this.suppressed.size,
      fixable: { safe, unsafe: this.fixable.size - safe },
      baselines,
      failures,
      ...(this.options.dossiers && { dossiers: this.dossiers }),
    }
  }

  private lintProject(layout: Layout): readonly string[] {
    const analysis = this.workspace.analyse(layout)
    const presenter = new Presenter(analysis, this.workspace.cwd)
    const { hits, suppressed, usedSuppressions, crashes } = runRules(analysis, this.options.rules ?? {})
    this.projects.push(this.detach(presenter.summary()))
    const state = { analysis, hits, suppressed }
    const offers = offersFor(state)
    const fixable = fixableAmong(candidatesIn(offers), state, this.workspace, this.options.rules ?? {})
    for (const { hit, fix } of fixable) this.fixable.set(keyOf(hit), fix.safe)
    const shown = offersToShow(offers, fixable)
    for (const hit of hits) {
      const key = keyOf(hit)
      if (this.findings.has(key)) continue
      const finding = this.detach(presenter.finding(hit, shown.get(hit)))
      this.findings.set(key, { finding, edits: hit.report.clearedBy ?? [] })
    }
    for (const hit of suppressed) this.suppressed.add(keyOf(hit))
    for (const used of usedSuppressions) {
      this.disproved.add(keyOf({ rule: invalidSuppression, report: reportFault({ ...used, kind: "unused" }) }))
    }
    for (const file of lostFiles(analysis)) this.lost.add(file)
    this.coverage.add(analysis)
    for (const project of this.options.dossiers ? analysis.versions : [])
      this.dossiers.push(this.detach(dossierOf(analysis, project, this.workspace.cwd)))
    if (!isComplete(analysis)) this.complete = false
    return crashes.map(analysis.mask)
  }

  /** A copy to keep. A slice of a string would keep its whole file alive, and equal strings are held once. */
  private detach<Data>(data: Data): Data {
    const shared = (_key: string, value: unknown): unknown =>
      typeof value === "string" ? remember(this.strings, value, () => value) : value
    return JSON.parse(JSON.stringify(data), shared) as Data
  }

  private fail(layout: Layout, message: string): void {
    this.failures.push({ project: relativePath(this.workspace.cwd, layout.root), message })
    this.complete = false
  }
}

function isComplete(analysis: Analysis): boolean {
  return analysis.versions.every((project) => {
    const { toolset, permissions, surfaces } = project
    const exemptions = new Exemptions(project, analysis)
    const lost = [
      ...surfaces.gaps,
      ...toolset.gaps,
      ...permissions.gaps,
      // A file with a syntax error is no gap, but its tools have not been seen either.
      ...(toolset.incomplete ? toolset.loadFailures.filter(({ mild }) => !mild) : []),
    ]
    return lost.every(
      ({ span: { file } }) => analysis.config.ignores(file) && !exemptions.answerableFor(file, unanalyzed, {}),
    )
  })
}
