import { dirname } from "node:path"
import type { Layout } from "../facts/project.js"
import { Batch } from "../fixes/batch.js"
import { isConfigFile, type Fix } from "../fixes/fix.js"
import { Fixer } from "../fixes/fixer.js"
import { obstacleTo, type Rewrite } from "../fixes/save.js"
import { remember } from "../util/remember.js"
import { ownerOf, topOf } from "../workspace/discovery.js"
import { UsageError } from "../workspace/errors.js"
import { relativePath } from "../workspace/paths.js"
import { Baselines } from "./baselines.js"
import { ConfigTrial } from "./config-trial.js"
import { doesHarm, hasCleared, identityOf, without, type State } from "./fix-check.js"
import { prepare, type LintOptions } from "./lint.js"
import type { Mask } from "./mask.js"
import { offersFor } from "./offers.js"
import { keyOf, runRules, type Hit } from "./run-rules.js"
import { Workspace, type Analysis } from "./workspace.js"

/** Fixes that collide take a pass each. No real project needs this many. */
const MAX_PASSES = 1000

export interface FixPlan {
  readonly rewrites: readonly (Rewrite & { readonly mask: Mask })[]
  /** Of the findings that a report counts as fixable, how many are gone. Others may have gone with them. */
  readonly fixed: number
  /** How many of those are left, because linting the result of their fix showed that it fails or does harm. */
  readonly dropped: number
  /** Files that have fixes and must be left alone, with the cause. */
  readonly skipped: ReadonlyMap<string, string>
}

/** Works out the fixed text of every file, in memory. Findings in the baseline are fixed; suppressed ones are not. */
export function planFixes(options: LintOptions, unsafe: boolean): FixPlan {
  const { workspace, layouts } = prepare(options)
  // A damaged baseline stops the run, and should do so before any file has changed.
  new Baselines(workspace, layouts, options)
  const planner = new Planner(options, unsafe, layouts)
  for (const [done, layout] of layouts.entries()) {
    options.onProgress?.({ done, total: layouts.length, project: relativePath(workspace.cwd, layout.root) })
    try {
      planner.fix(layout)
    } catch (error) {
      // The lint that follows meets the same crash, and reports it.
      if (error instanceof UsageError) throw error
    }
  }
  const { rewrites, fixed, left, skipped } = planner
  const dropped = [...left].filter((key) => !fixed.has(key)).length
  return { rewrites: [...rewrites.values()], fixed: fixed.size, dropped, skipped }
}

interface Candidate {
  readonly hit: Hit
  readonly fix: Fix
}

interface Step extends State {
  /** The safe fixes come first: the others build on them. */
  candidates?: readonly Candidate[]
}

class Planner {
  readonly rewrites = new Map<string, FixPlan["rewrites"][number] & { readonly maskBefore: Mask }>()
  readonly skipped = new Map<string, string>()
  /** The keys of the findings that had a fix at the start, by what became of them. */
  readonly fixed = new Set<string>()
  readonly left = new Set<string>()
  private readonly obstacles = new Map<string, string | undefined>()
  private readonly texts = new Map<string, string>()

  constructor(
    private readonly options: LintOptions,
    private readonly unsafe: boolean,
    private readonly layouts: readonly Layout[],
  ) {}

  fix(layout: Layout): void {
    const first = this.lint(layout, this.texts)
    // The fixes of another project may have changed files that this one inherits.
    const isChanged = [...first.analysis.files.opened()].some(([file]) => this.texts.has(file))
    const untouched = isChanged ? this.lint(layout, new Map()) : first
    const offered = this.candidatesOf(untouched).map(({ hit }) => hit)
    const gone = without(untouched.hits, this.makePasses(layout, first).hits)
    const left = new Set(without(offered, gone))
    for (const hit of offered) (left.has(hit) ? this.left : this.fixed).add(keyOf(hit))
  }

  /** A pass is kept only if linting its result shows that it worked. One that did not is halved until the cause is found. */
  private makePasses(layout: Layout, first: Step): Step {
    const failed = new Set<string>()
    let state = first
    let batchSize = Infinity
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const batch = new Batch()
      const targets: Hit[] = []
      for (const { hit, fix } of this.candidatesOf(state))
        if (targets.length < batchSize && !failed.has(attemptKeyOf(hit)) && batch.add(fix)) targets.push(hit)
      if (targets.length === 0) break
      const texts = batch.texts(state.analysis.files)
      const next = this.lint(layout, new Map([...this.texts, ...texts]))
      const isHarmful = doesHarm(batch, state, next) || this.loosensHeirs(batch, [...texts.keys()], layout)
      if (!isHarmful && hasCleared(targets, state, next)) {
        this.keep(texts, state, next)
        state = next
        batchSize *= 2
        continue
      }
      const culprits = targets.length === 1 ? targets : isHarmful ? [] : unmoved(targets, state, next)
      for (const hit of culprits) failed.add(attemptKeyOf(hit))
      if (culprits.length === 0) batchSize = Math.ceil(targets.length / 2)
    }
    return state
  }

  private lint(layout: Layout, texts: ReadonlyMap<string, string>): Step {
    const read = new Workspace({ ...this.options, texts }).analyse(layout)
    const analysis = { ...read, fixer: new Fixer(read.files, new Set(texts.keys())) }
    return { analysis, ...runRules(analysis, this.options.rules ?? {}) }
  }

  private candidatesOf(step: Step): readonly Candidate[] {
    const { hits, analysis } = step
    return (step.candidates ??= [...offersFor(hits, analysis)]
      .flatMap(([hit, { fix }]) => (fix && (fix.safe || this.unsafe) ? { hit, fix } : []))
      .filter(({ fix }) => fix.edits.every(({ span }) => this.mayWrite(span.file, analysis)))
      .sort((a, b) => Number(b.fix.safe) - Number(a.fix.safe)))
  }

  /** Every project below the folder of a config reads it too, and may merge it with other rules. */
  private loosensHeirs(batch: Batch, files: readonly string[], own: Layout): boolean {
    const owners = new Set(files.filter(isConfigFile).map((file) => ownerOf(dirname(file))))
    return this.layouts
      .filter((layout) => layout !== own && layout.folders.some((folder) => owners.has(folder)))
      .some((layout) => {
        const heir = new Workspace({ ...this.options, texts: this.texts }).analyse(layout)
        return new ConfigTrial(heir).loosening(batch) !== undefined
      })
  }

  private mayWrite(file: string, analysis: Analysis): boolean {
    const obstacle = this.rewrites.has(file)
      ? undefined
      : remember(this.obstacles, file, () => obstacleTo(original(file, analysis)))
    if (obstacle) this.skipped.set(file, obstacle)
    return !obstacle
  }

  private keep(texts: ReadonlyMap<string, string>, previous: State, next: State): void {
    for (const [file, after] of texts) {
      const known = this.rewrites.get(file)
      // A secret that a fix removes is still in the patch, and only the analysis from before the fix knows it.
      const [maskBefore, maskAfter] = [known?.maskBefore ?? previous.analysis.mask, next.analysis.mask]
      const mask: Mask = (text) => maskAfter(maskBefore(text))
      this.rewrites.set(file, { ...(known ?? original(file, previous.analysis)), after, mask, maskBefore })
      this.texts.set(file, after)
    }
  }
}

function original(file: string, { files, layout }: Analysis): Omit<Rewrite, "after"> {
  const content = files.read(file)
  return { file, root: topOf(layout), before: "text" in content ? content.text : undefined }
}

/** The targets of which not one like them has gone. */
function unmoved(targets: readonly Hit[], before: State, after: State): Hit[] {
  const gone = new Set(without(before.hits, after.hits).map(identityOf))
  return targets.filter((hit) => !gone.has(identityOf(hit)))
}

/** Tells apart most hits of one identity, and does not change when other fixes move the hit. */
function attemptKeyOf(hit: Hit): string {
  return `${identityOf(hit)}${hit.report.span.end - hit.report.span.start}`
}
