import { dirname } from "node:path"
import type { Layout } from "../facts/project.js"
import type { Batch } from "../fixes/batch.js"
import { isConfigFile } from "../fixes/fix.js"
import { Fixer } from "../fixes/fixer.js"
import { obstacleTo, type Rewrite } from "../fixes/save.js"
import { remember } from "../util/remember.js"
import { ownerOf, topOf } from "../workspace/discovery.js"
import { UsageError } from "../workspace/errors.js"
import { relativePath } from "../workspace/paths.js"
import { Baselines } from "./baselines.js"
import { ConfigTrial } from "./config-trial.js"
import { identityOf, type State } from "./fix-check.js"
import { makePasses, remaining, type Candidate, type Workbench } from "./fix-passes.js"
import { candidatesIn, fixableAmong } from "./fixable.js"
import { prepare, type LintOptions } from "./lint.js"
import type { Mask } from "./mask.js"
import { offersFor } from "./offers.js"
import { keyOf, runRules } from "./run-rules.js"
import { Withheld } from "./withheld.js"
import { Workspace, type Analysis } from "./workspace.js"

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

class Planner {
  rewrites = new Map<string, FixPlan["rewrites"][number] & { readonly maskBefore: Mask }>()
  readonly skipped = new Map<string, string>()
  /** The keys of the findings that had a fix at the start, by what became of them. */
  readonly fixed = new Set<string>()
  readonly left = new Set<string>()
  private readonly obstacles = new Map<string, string | undefined>()
  private texts = new Map<string, string>()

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
    const offered = this.candidatesOf(untouched)
    const fixable = fixableAmong(offered, untouched, new Workspace(this.options), this.options.rules ?? {})
    const rehearsed = new Set(fixable.map(({ hit }) => identityOf(hit)))
    const last = this.mend(first, layout, {
      candidatesOf: (state) => (state === untouched ? offered : this.candidatesOf(state)),
      isRehearsed: (hit) => rehearsed.has(identityOf(hit)),
    })
    const hits = fixable.map(({ hit }) => hit)
    const left = remaining(hits, untouched, last)
    for (const hit of hits) (left.has(hit) ? this.left : this.fixed).add(keyOf(hit))
  }

  /**
   * Makes the fixes. Taking a shell away can bare a lesser flaw, which a later pass mends. Where none does, all is done
   * again without the fix that bared it.
   */
  private mend(first: State, layout: Layout, bench: Pick<Workbench, "candidatesOf" | "isRehearsed">): State {
    const withheld = new Withheld()
    const [texts, rewrites] = [new Map(this.texts), new Map(this.rewrites)]
    for (;;) {
      const last = makePasses(first, {
        ...bench,
        candidatesOf: (state) => bench.candidatesOf(state).filter(({ hit }) => !withheld.has(hit)),
        lintWith: (texts) => this.lint(layout, new Map([...this.texts, ...texts])),
        harmsOthers: (batch, texts) => this.loosensHeirs(batch, [...texts.keys()], layout),
        keep: (texts, before, after) => this.keep(texts, before, after),
      })
      if (!withheld.addCausesOfNewFlows(first, last)) return last
      this.texts = new Map(texts)
      this.rewrites = new Map(rewrites)
    }
  }

  private lint(layout: Layout, texts: ReadonlyMap<string, string>): State {
    const read = new Workspace({ ...this.options, texts }).analyse(layout)
    const analysis = { ...read, fixer: new Fixer(read.files, new Set(texts.keys())) }
    return { analysis, ...runRules(analysis, this.options.rules ?? {}) }
  }

  /** The safe fixes go first: the others build on them. */
  private candidatesOf(state: State): Candidate[] {
    const { analysis } = state
    return candidatesIn(offersFor(state))
      .filter(
        ({ fix }) => (fix.safe || this.unsafe) && fix.edits.every(({ span }) => this.mayWrite(span.file, analysis)),
      )
      .sort((a, b) => Number(b.fix.safe) - Number(a.fix.safe))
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
