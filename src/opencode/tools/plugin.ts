import type { Module } from "../../evaluate/evaluator.js"
import type { View } from "../../evaluate/view.js"
import type { Permissions } from "../../facts/permissions.js"
import { startOf, type Gap, type Note, type Span } from "../../facts/source.js"
import type { Defect, Effect } from "../../facts/tool.js"
import type { RegisteredHook } from "../hooks/protocol.js"
import type { Registration, ToolLoader } from "./loader.js"

/** What a plugin does when OpenCode starts it. */
export interface Plugin {
  readonly tools: Registration[]
  /** Tools that it hands over in a way that OpenCode does not look at. */
  readonly misplaced: { readonly id: string; readonly span: Span; readonly value: View }[]
  readonly hooks: RegisteredHook[]
  /** What its function does while it starts. */
  readonly effects: Effect[]
  /** Places where it may register tools that could not be evaluated. */
  readonly blindSpots: Note[]
  readonly gaps: Gap[]
  /** Why OpenCode refuses to start it. */
  refusal?: Defect
}

export const PLUGIN_FAILS = "OpenCode then skips the plugin, with all its tools and hooks"

export const PLUGIN_UNSEEN = "This plugin could not be evaluated, and may register tools."

export const emptyPlugin = (): Plugin => ({
  tools: [],
  misplaced: [],
  hooks: [],
  effects: [],
  blindSpots: [],
  gaps: [],
})

export const oneOfSeveral = (id: string): string =>
  `The tool \`${id}\` has several definitions, depending on a condition, and only one was checked.`

export const alwaysThrows = (span: Span): Defect => ({
  kind: "start",
  span,
  message: `This plugin always throws when it is started; ${PLUGIN_FAILS}.`,
  advice: "Move the check that throws into `execute`.",
})

/** Where a file names an export. `export *` names none, and then the start of the file stands for it. */
export function exportSpan({ exports, file }: Module, name: string): Span {
  const key = exports.placeOf(name)?.key
  return key?.file === file ? key : startOf(file)
}

/**
 * Takes over a plugin's hooks and gaps, and gives the tools for the version to define. A plugin that fails has none,
 * unless it is a package's entry, which was named to have its tools checked.
 */
export function startPlugin(loader: ToolLoader, file: string, plugin: Plugin, isPackage: boolean): Registration[] {
  if (plugin.refusal && plugin.tools.length + plugin.hooks.length > 0) loader.failEntry(file, plugin.refusal)
  if (loader.isBroken(file) && !isPackage) {
    for (const { id } of plugin.tools) loader.withhold(id)
    return []
  }
  loader.hooks.push(...plugin.hooks)
  loader.starts.push({ file, effects: plugin.effects })
  if (!isPackage || plugin.hooks.length > 0) loader.holdsTools(file)
  loader.addGaps(file, plugin.gaps)
  if (plugin.gaps.some(({ extent }) => extent === "file")) loader.incomplete = true
  for (const { span, message } of plugin.blindSpots) loader.mayHideTools(file, span, message)
  return plugin.tools
}

/** The local plugins that the config lists and that exist. The others are reported. */
export function listedPlugins(loader: ToolLoader, permissions: Permissions): { path: string; span: Span }[] {
  return permissions.plugins.flatMap(({ path, span, specifier }) => {
    if (path === undefined) return []
    const kind = loader.files.kind(path)
    if (kind === "file" || kind === "folder") return [{ path, span }]
    if (kind === "other")
      loader.mayHideTools(path, span, `The plugin \`${specifier}\` is outside the repository, so it was not read.`)
    else
      loader.fail({
        kind: `plugin ${specifier}`,
        span,
        message: `There is no file or folder for the plugin \`${specifier}\`, so its tools and hooks are missing.`,
        advice: "Correct the path, which starts at the folder of this config file.",
      })
    return []
  })
}

export function noEntryFailure(span: Span): Defect {
  return {
    kind: `entry ${span.start}`,
    span,
    mild: true,
    message: "This plugin folder has no entry file, so its tools and hooks are missing until one is built.",
    advice: "Add `index.ts` to the folder.",
  }
}
