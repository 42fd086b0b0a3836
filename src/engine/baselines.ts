import { dirname, join, resolve } from "node:path"
import type { Layout } from "../facts/project.js"
import { remember } from "../util/remember.js"
import { ownerOf, topOf } from "../workspace/discovery.js"
import { ancestry, isInside, relativePath } from "../workspace/paths.js"
import { Baseline, DEFAULT_BASELINE, type BaselineSource, type Coverage } from "./baseline.js"
import type { BaselineSummary, Finding } from "./result.js"
import type { ForcedLevels } from "./run-rules.js"
import type { Workspace } from "./workspace.js"

export interface BaselineOptions {
  /** The file of accepted findings. By default the config's, else `.opencode-lint-baseline.json` at the git root. */
  readonly baseline?: string
  /** Record the current findings in the baseline. */
  readonly updateBaseline?: boolean
  /** A git revision to take the config and the baseline from, so that a change cannot relax its own gate. */
  readonly base?: string
}

/** The baselines of one run. Projects under different configs or repositories may each have their own. */
export class Baselines {
  private readonly byProject = new Map<string, Baseline>()
  private readonly covers: Coverage

  /** Reads them at once, so that a damaged one stops the run before its work. */
  constructor(
    private readonly workspace: Workspace,
    layouts: readonly Layout[],
    private readonly options: BaselineOptions & { readonly paths?: readonly string[]; readonly rules?: ForcedLevels },
  ) {
    const { cwd } = workspace
    const byFile = new Map<string, Baseline>()
    for (const layout of layouts) {
      const source = baselineOf(workspace, layout, options)
      const read = (): Baseline => new Baseline(source, cwd, layout.root)
      const baseline = remember(byFile, source.file, () => workspace.readSettings(read, options.baseline))
      if (baseline.exists || options.updateBaseline) this.byProject.set(relativePath(cwd, layout.root), baseline)
    }
    const roots = layouts.map(({ root }) => root)
    const searched = [...(options.paths ?? []).map((path) => resolve(cwd, path)), ...roots]
    this.covers = (rule, file) => {
      if (options.rules?.[rule] === "off") return false
      const owner = ownerOf(dirname(file))
      return owner === undefined ? searched.some((folder) => isInside(folder, file)) : roots.includes(owner)
    }
  }

  /** Takes the accepted findings out. Entries in `lost` files and folders are kept, and a crashed run is not recorded. */
  apply(
    findings: readonly Finding[],
    lost: ReadonlySet<string>,
    crashed: boolean,
  ): { fresh: Finding[]; baselines: BaselineSummary[] } {
    const covers: Coverage = (rule, file) => !ancestry(file).some((path) => lost.has(path)) && this.covers(rule, file)
    const hidden = new Set<Finding>()
    const baselines = Array.from(new Set(this.byProject.values()), (baseline) => {
      const own = findings.filter(({ project }) => this.byProject.get(project) === baseline)
      if (this.options.updateBaseline && !crashed) baseline.update(own, covers)
      const { accepted, stale } = baseline.match(own, covers)
      for (const finding of accepted) hidden.add(finding)
      return { file: baseline.name, accepted: accepted.length, stale: crashed ? [] : stale }
    })
    return { fresh: findings.filter((finding) => !hidden.has(finding)), baselines }
  }
}

/** Where a project's baseline is, or would be written. */
export function baselineOf(workspace: Workspace, layout: Layout, options: BaselineOptions = {}): BaselineSource {
  const { baseline: named, updateBaseline = false, base } = options
  // The change that adds a baseline is judged without it.
  const optional = updateBaseline || base !== undefined
  if (named !== undefined) return { file: resolve(workspace.cwd, named), optional }
  const configured = workspace.configFor(layout.root).baseline
  if (configured) return { ...configured, optional }
  return { file: join(topOf(layout), DEFAULT_BASELINE), confinedTo: topOf(layout), optional: true }
}
