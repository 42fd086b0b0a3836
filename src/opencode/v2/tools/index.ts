import { join } from "node:path"
import type { Module } from "../../../evaluate/evaluator.js"
import type { Permissions } from "../../../facts/permissions.js"
import type { Layout } from "../../../facts/project.js"
import type { AnalysisSettings } from "../../../facts/settings.js"
import type { Defect, Toolset } from "../../../facts/tool.js"
import type { Files } from "../../../workspace/files.js"
import { exportedPath } from "../../../workspace/plugin-package.js"
import { HarnessFiles } from "../../hooks/harness.js"
import { finishWithHooks } from "../../hooks/index.js"
import { exclude, excludePlugin, wrongPlace, wrongShape, wrongVersion } from "../../tools/exclusions.js"
import {
  configFolders,
  firstFile,
  isLoadedScript,
  loadedScripts,
  PLUGIN_FOLDERS,
  TOOL_FOLDERS,
} from "../../tools/folders.js"
import { ToolLoader } from "../../tools/loader.js"
import {
  exportSpan,
  listedPlugins,
  noEntryFailure,
  PLUGIN_FAILS,
  PLUGIN_UNSEEN,
  startPlugin,
} from "../../tools/plugin.js"
import { scriptsBelow, straysAmong } from "../../tools/strays.js"
import { isOpaque } from "../../tools/values.js"
import { excludeExports } from "../../v1/tools/files.js"
import { readServerPlugin } from "../../v1/tools/plugins.js"
import { dialect } from "../dialect.js"
import { protocol } from "../hooks.js"
import { defineTool } from "./definition.js"
import { readSetupPlugin, type SetupPlugin } from "./plugins.js"

const IMPORTER = { supplies: ["@opencode/plugin", "effect"], consequence: PLUGIN_FAILS }
const ENTRY_FILES = ["server", "index"].flatMap((stem) =>
  ["ts", "tsx", "mts", "js", "mjs", "cjs"].map((extension) => `${stem}.${extension}`),
)

const PORT = "Port it to a plugin whose `setup` uses `ctx.tool`."

const TOOL_FILE = wrongVersion("OpenCode 2 takes tools from plugins only", PORT)

const FOR_VERSION_1 = wrongVersion("it belongs to a 1.x plugin function, which OpenCode 2 does not call", PORT)

const PLUGIN_ELSEWHERE = wrongPlace(
  "OpenCode 2 starts only the `.ts` and `.js` files and the folders in `.opencode/plugins/`, and listed folders",
  "Make the plugin a `.ts` or `.js` file in `.opencode/plugins/`.",
)

const NOT_THE_DEFAULT = wrongShape(
  "OpenCode 2 starts only the default export of a plugin file",
  "Export the plugin with `export default`.",
)

const RETURNED = wrongShape(
  "OpenCode 2 does not look for tools in what `setup` returns",
  "Add it with `await ctx.tool.transform((tools) => tools.add({ … }))`.",
)

export function loadTools(layout: Layout, files: Files, permissions: Permissions, settings: AnalysisSettings): Toolset {
  const harnesses = new HarnessFiles(files, layout.root)
  const loader = new ToolLoader(harnesses, settings)
  const folders = configFolders(layout, files, "outermost-first")
  const listed = listedPlugins(loader, permissions)
  const entries = new Set(folders.flatMap((folder) => discoveredEntries(loader, folder)))
  for (const { path, span } of listed.filter(({ path }) => files.kind(path) === "folder")) {
    const entry = entryOf(loader, path)
    if (entry) entries.add(entry)
    else loader.fail(noEntryFailure(span))
  }
  for (const entry of layout.pluginEntries) entries.add(entry)

  const startedIds = new Set<string>()
  for (const file of entries)
    loadPlugin(loader, loader.load(file), { permissions, startedIds, isPackage: layout.pluginEntries.includes(file) })

  const elsewhere = straysAmong(loader, [
    ...listed.map(({ path }) => path).filter((path) => files.kind(path) === "file"),
    ...folders.flatMap((folder) => PLUGIN_FOLDERS.flatMap((name) => scriptsBelow(files, join(folder, name)))),
  ])
  const toolFiles = folders.flatMap((folder) => loadedScripts(files, folder, TOOL_FOLDERS))
  for (const file of toolFiles) excludeExports(loader, loader.load(file), TOOL_FILE)
  for (const file of new Set([...elsewhere, ...pluginsAmongTools(loader, toolFiles)])) excludeStray(loader, file)
  return finishWithHooks({ loader, files: harnesses, layout, opencode: dialect, protocol, permissions, settings })
}

function discoveredEntries(loader: ToolLoader, configFolder: string): string[] {
  return PLUGIN_FOLDERS.map((name) => join(configFolder, name)).flatMap((folder) =>
    loader.files.list(folder).flatMap(({ name, kind }) => {
      if (kind === "folder") return entryOf(loader, join(folder, name)) ?? []
      return isLoadedScript(name) ? join(folder, name) : []
    }),
  )
}

function entryOf({ files, manifests }: ToolLoader, folder: string): string | undefined {
  const manifest = manifests.in(folder)
  const isPackage = typeof manifest?.name === "string" && manifest.exports !== undefined
  const names = isPackage ? [exportedPath(manifest, "./server"), exportedPath(manifest, ".")] : ENTRY_FILES
  return firstFile(files, folder, names)
}

interface Start {
  readonly permissions: Permissions
  readonly isPackage: boolean
  /** The ids of the plugins that have been started. */
  readonly startedIds: Set<string>
}

function loadPlugin(loader: ToolLoader, module: Module, { permissions, isPackage, startedIds }: Start): void {
  const plugin = readSetupPlugin(loader.evaluator, module)
  if (!plugin) return loadOtherFile(loader, module)
  const { id } = plugin
  if (id !== undefined && permissions.pluginDisabled(id)) return
  loader.checkImport(module, IMPORTER)
  if (plugin.refusal) loader.failEntry(module.file, plugin.refusal)
  if (id !== undefined && startedIds.has(id)) loader.failEntry(module.file, takenId(plugin))
  if (id !== undefined) startedIds.add(id)

  const tools = startPlugin(loader, module.file, plugin, isPackage)
  if (!loader.isBroken(module.file)) for (const removed of plugin.removed) loader.remove(removed)
  for (const registration of tools) defineTool(loader, registration, plugin.usesEffect)
  for (const { id, span, value } of plugin.misplaced) exclude(loader, id, span, value, RETURNED)
  // A plugin for both versions may name its tools differently in each, so only the loss of all of them is certain.
  if (plugin.tools.length + plugin.blindSpots.length === 0)
    excludePlugin(loader, readServerPlugin(loader.evaluator, module), FOR_VERSION_1)
}

/** A file in a plugin's place with no `setup` or `effect`: a 1.x plugin, a helper, or one that is past analysis. */
function loadOtherFile(loader: ToolLoader, module: Module): void {
  if (module.failure || isOpaque(module.exports.get("default"))) {
    loader.checkImport(module, IMPORTER)
    if (!module.failure) loader.mayHideTools(module.file, exportSpan(module, "default"), PLUGIN_UNSEEN)
    return
  }
  excludePlugin(loader, readServerPlugin(loader.evaluator, module), FOR_VERSION_1)
  excludeExports(loader, module, TOOL_FILE)
  for (const name of module.exports.keys()) {
    const plugin = readSetupPlugin(loader.evaluator, module, name)
    if (plugin) excludePlugin(loader, plugin, NOT_THE_DEFAULT)
  }
}

/** A 2.x plugin that was left in the 1.x tools folder. */
function pluginsAmongTools(loader: ToolLoader, toolFiles: readonly string[]): string[] {
  return toolFiles.filter((file) => loader.load(file).exports.get("default").get("setup").kind === "function")
}

function excludeStray(loader: ToolLoader, file: string): void {
  const module = loader.load(file)
  const plugin = readSetupPlugin(loader.evaluator, module)
  if (plugin) excludePlugin(loader, plugin, PLUGIN_ELSEWHERE)
  else excludePlugin(loader, readServerPlugin(loader.evaluator, module), FOR_VERSION_1)
}

function takenId({ id, span }: SetupPlugin): Defect {
  const message = `An earlier plugin has the id \`${id}\` too; ${PLUGIN_FAILS}.`
  return { kind: "taken id", span, message, advice: "Give each plugin an id of its own." }
}
