import type { Config } from "../../config/config.js"
import { startOf } from "../../facts/source.js"
import { mapSides, type Difference, type Sides } from "../../policy/changes/change.js"
import { remember } from "../../util/remember.js"
import { Baseline } from "../baseline.js"
import { baselineOf, type BaselineOptions } from "../baselines.js"
import { Workspace, type Analysis, type WorkspaceOptions } from "../workspace.js"
import { configChanges } from "./config.js"
import type { Tree } from "./pairs.js"
import { baselineChanges, suppressionChanges } from "./waivers.js"

/** Compares what the linter itself is told on each side: its config, its baseline and the suppression comments. */
export class SettingsComparison {
  /** Both sides are analysed under the config of the base, so the checkout's own is read apart. */
  private readonly trees: Sides<Tree>
  private readonly baselines = new Map<string, Difference[]>()

  constructor(
    { before, after }: Sides<Tree>,
    private readonly options: WorkspaceOptions & BaselineOptions,
  ) {
    this.trees = { before, after: { ...after, workspace: new Workspace({ ...options, baseCommit: undefined }) } }
  }

  differences(analyses: Sides<Analysis>): Difference[] {
    return [...this.ofConfig(analyses), ...this.ofBaseline(analyses), ...suppressionChanges(analyses)]
  }

  private ofConfig(analyses: Sides<Analysis>): Difference[] {
    const configs = mapSides(this.trees, ({ workspace, within }, side) =>
      within(() => workspace.configFor(analyses[side].layout.root)),
    )
    const { files, versions } = analyses.after
    const scope = {
      cwd: this.trees.after.workspace.cwd,
      project: versions[0],
      files: Array.from(files.opened(), ([file]) => file),
    }
    return configChanges(configs, scope).map((change) => ({
      ...change,
      kind: "config",
      ...placeOfKey(change.subject, configs, analyses),
    }))
  }

  private ofBaseline(analyses: Sides<Analysis>): Difference[] {
    const sources = mapSides(this.trees, ({ workspace, within }, side) =>
      within(() => baselineOf(workspace, analyses[side].layout, this.options)),
    )
    return remember(this.baselines, `${sources.before.file}\0${sources.after.file}`, () => {
      const accepted = mapSides(this.trees, ({ workspace, within }, side) => {
        const baseline = within(() => new Baseline(sources[side], workspace.cwd, analyses[side].layout.root))
        return { file: sources[side].file, entries: baseline.recorded() }
      })
      return baselineChanges(accepted, this.trees.after.workspace.cwd)
    })
  }
}

/** Where a config first names the key, in the checkout if it still does. */
function placeOfKey(key: string, configs: Sides<Config>, analyses: Sides<Analysis>): Pick<Difference, "side" | "span"> {
  const written = new RegExp(`(?<![\\w-])${key}["']?\\s*:`)
  const sources = (["after", "before"] as const).flatMap((side) =>
    configs[side].sources.map((file) => ({ side, file })),
  )
  for (const { side, file } of sources) {
    const content = analyses[side].files.read(file)
    const start = "text" in content ? content.text.search(written) : -1
    if (start >= 0) return { side, span: { file, start, end: start } }
  }
  const [{ side, file } = { side: "after" as const, file: analyses.after.layout.root }] = sources
  return { side, span: startOf(file) }
}
