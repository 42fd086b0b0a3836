import type { Layout } from "../facts/project.js"
import { applyEdits, collide, type Fix } from "../fixes/fix.js"
import { obstacleTo, type Rewrite } from "../fixes/save.js"
import { groupsOf } from "../policy/groups.js"
import { topOf } from "../workspace/discovery.js"
import { UsageError } from "../workspace/errors.js"
import { relativePath } from "../workspace/paths.js"
import { Baselines } from "./baselines.js"
import { fixOf } from "./fix-of.js"
import { prepare, type LintOptions } from "./lint.js"
import type { Mask } from "./mask.js"
import { runRules, type Hit } from "./run-rules.js"
import { Workspace, type Analysis } from "./workspace.js"

/** A new finding of these rules means that a fix has broken its file. */
const BREAKAGE = new Set(["load-failure", "invalid-config", "invalid-args-schema"])
/** Fixes that collide take a pass each. No real project needs this many. */
const MAX_PASSES = 1000

export interface FixPlan {
  readonly rewrites: readonly (Rewrite & { readonly mask: Mask })[]
  readonly fixed: number
  /** Files that have fixes and must be left alone, with the cause. */
  readonly skipped: ReadonlyMap<string, string>
}

/** Works out the fixed text of every file, in memory. Findings in the baseline are fixed; suppressed ones are not. */
export function planFixes(options: LintOptions, unsafe: boolean): FixPlan {
  const { workspace, layouts } = prepare(options)
  // A damaged baseline stops the run, and should do so before any file has changed.
  new Baselines(workspace, layouts, options)
  const planner = new Planner(options, unsafe)
  for (const [done, layout] of layouts.entries()) {
    options.onProgress?.({ done, total: layouts.length, project: relativePath(workspace.cwd, layout.root) })
    try {
      planner.fix(layout)
    } catch (error) {
      // The lint that follows meets the same crash, and reports it.
      if (error instanceof UsageError) throw error
    }
  }
  return { rewrites: [...planner.rewrites.values()], fixed: planner.fixed, skipped: planner.skipped }
}

interface State {
  readonly analysis: Analysis
  readonly hits: readonly Hit[]
}

interface Candidate {
  readonly hit: Hit
  readonly fix: Fix
}

class Planner {
  readonly rewrites = new Map<string, FixPlan["rewrites"][number]>()
  readonly skipped = new Map<string, string>()
  fixed = 0
  private readonly texts = new Map<string, string>()

  constructor(
    private readonly options: LintOptions,
    private readonly unsafe: boolean,
  ) {}

  /** A pass is kept only if linting its result shows that it worked. One that did not is halved until the cause is found. */
  fix(layout: Layout): void {
    const failed = new Set<string>()
    let state = this.lint(layout, new Map())
    let batchSize = Infinity
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const batch = this.nextBatch(state, failed).slice(0, batchSize)
      const [first] = batch
      if (!first) return
      const texts = editedTexts(state.analysis, batch)
      const next = this.lint(layout, texts)
      if (hasWorked(batch, state, next)) {
        this.keep(texts, state, next)
        state = next
      } else if (batch.length > 1) {
        batchSize = Math.ceil(batch.length / 2)
      } else {
        failed.add(attemptKeyOf(first.hit))
        batchSize = Infinity
      }
    }
  }

  private lint(layout: Layout, edited: ReadonlyMap<string, string>): State {
    const analysis = new Workspace({ ...this.options, texts: new Map([...this.texts, ...edited]) }).analyse(layout)
    return { analysis, hits: runRules(analysis, this.options.rules ?? {}).hits }
  }

  /** The safe fixes go first: the others build on them. */
  private nextBatch({ analysis, hits }: State, failed: ReadonlySet<string>): Candidate[] {
    const candidates = hits.flatMap((hit) => {
      const fix = failed.has(attemptKeyOf(hit)) ? undefined : fixOf(hit, analysis)
      const isWanted = fix && (fix.safe || this.unsafe)
      return isWanted && fix.edits.every(({ span }) => this.mayWrite(span.file, analysis)) ? [{ hit, fix }] : []
    })
    const batch: Candidate[] = []
    for (const candidate of candidates.sort((a, b) => Number(b.fix.safe) - Number(a.fix.safe))) {
      if (!batch.some(({ fix }) => collide(fix, candidate.fix))) batch.push(candidate)
    }
    return batch
  }

  private mayWrite(file: string, analysis: Analysis): boolean {
    const obstacle = this.rewrites.has(file) ? undefined : obstacleTo(original(file, analysis))
    if (obstacle) this.skipped.set(file, obstacle)
    return !obstacle
  }

  private keep(texts: ReadonlyMap<string, string>, previous: State, next: State): void {
    for (const [file, after] of texts) {
      const known = this.rewrites.get(file) ?? original(file, previous.analysis)
      this.rewrites.set(file, { ...known, after, mask: next.analysis.mask })
      this.texts.set(file, after)
    }
    this.fixed += without(previous.hits, next.hits).length
  }
}

function original(file: string, { files, layout }: Analysis): Omit<Rewrite, "after"> {
  const content = files.read(file)
  return { file, root: topOf(layout), before: "text" in content ? content.text : undefined }
}

function editedTexts(analysis: Analysis, batch: readonly Candidate[]): Map<string, string> {
  const edits = batch.flatMap(({ fix }) => fix.edits)
  return new Map(
    groupsOf(edits, ({ span }) => span.file).map((inFile) => {
      const { file } = inFile[0].span
      return [file, applyEdits(original(file, analysis).before ?? "", inFile)]
    }),
  )
}

/** Each finding has gone, nothing broke, and no finding was merely traded for another of its rule. */
function hasWorked(batch: readonly Candidate[], before: State, after: State): boolean {
  const targets = batch.map(({ hit }) => hit)
  const isBroken = without(after.hits, before.hits).some(
    ({ rule, severity }) => BREAKAGE.has(rule.id) || (rule.id === "unanalyzed" && severity === "error"),
  )
  const rules = new Set(targets.map(({ rule }) => rule))
  const tally = ({ hits }: State): number => hits.filter(({ rule }) => rules.has(rule)).length
  return !isBroken && tally(after) < tally(before) && without(targets, without(before.hits, after.hits)).length === 0
}

/** What remains of `hits` when each of `others` cancels one like it, wherever in the file it now stands. */
function without(hits: readonly Hit[], others: readonly Hit[]): Hit[] {
  const counts = new Map<string, number>()
  for (const key of others.map(identityOf)) counts.set(key, (counts.get(key) ?? 0) + 1)
  return hits.filter((hit) => {
    const key = identityOf(hit)
    const left = counts.get(key) ?? 0
    counts.set(key, left - 1)
    return left <= 0
  })
}

function identityOf({ rule, report }: Hit): string {
  return JSON.stringify([rule.id, report.span.file, report.tools, report.identity])
}

/** Tells apart most hits of one identity, and does not change when other fixes move the hit. */
function attemptKeyOf(hit: Hit): string {
  return `${identityOf(hit)}${hit.report.span.end - hit.report.span.start}`
}
