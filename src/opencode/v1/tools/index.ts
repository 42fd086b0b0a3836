import type { Permissions } from "../../../facts/permissions.js"
import type { Layout } from "../../../facts/project.js"
import type { AnalysisSettings } from "../../../facts/settings.js"
import type { Toolset } from "../../../facts/tool.js"
import type { Files } from "../../../workspace/files.js"
import { exportedPath } from "../../../workspace/plugin-package.js"
import { HarnessFiles } from "../../hooks/harness.js"
import { finishWithHooks } from "../../hooks/index.js"
import { exclude, excludePlugin, wrongPlace, wrongShape, wrongVersion } from "../../tools/exclusions.js"
import { configFolders, firstFile, loadedScripts, PLUGIN_FOLDERS, TOOL_FOLDERS } from "../../tools/folders.js"
import { ToolLoader } from "../../tools/loader.js"
import { listedPlugins, noEntryFailure, PLUGIN_FAILS, startPlugin } from "../../tools/plugin.js"
import { readSetupPlugin } from "../../v2/tools/plugins.js"
import { dialect } from "../dialect.js"
import { protocol } from "../hooks.js"
import { defineTool, SUPPLIED_PACKAGES } from "./definition.js"
import { excludeExports, isToolFile, loadToolFile } from "./files.js"
import { findMisplaced } from "./misplaced.js"
import { readServerPlugin } from "./plugins.js"

const INDEX_FILES = ["index.ts", "index.tsx", "index.js", "index.mjs", "index.cjs"]

const FOR_VERSION_2 = wrongVersion(
  "it belongs to a plugin for OpenCode 2, and OpenCode 1.x takes no tools or hooks from `setup` or `effect`",
  "Return it from a `server` function.",
)

const EXPORTED_FROM_PLUGIN = wrongPlace(
  "a plugin file must export a function that returns its tools, not the tools themselves",
  "Move the file to `.opencode/tools/`.",
)

const NOT_UNDER_TOOL = wrongShape(
  "OpenCode takes a plugin's tools from the key `tool` of what its function returns",
  "Export a function that returns `{ tool: { name: definition } }`.",
)

/** Tool files come first and plugins after them, so a plugin's tool wins an id that both use. */
export function loadTools(layout: Layout, files: Files, permissions: Permissions, settings: AnalysisSettings): Toolset {
  const harnesses = new HarnessFiles(files, layout.root)
  const loader = new ToolLoader(harnesses, settings)
  const folders = configFolders(layout, files, "nearest-first")
  const toolFiles = folders.flatMap((folder) => loadedScripts(files, folder, TOOL_FOLDERS))
  for (const file of toolFiles) loadToolFile(loader, file)

  const plugins = new Set([
    ...listedEntries(loader, permissions),
    ...folders.flatMap((folder) => loadedScripts(files, folder, PLUGIN_FOLDERS)),
    ...layout.pluginEntries,
  ])
  for (const file of plugins) loadPlugin(loader, file, layout.pluginEntries.includes(file))

  findMisplaced(loader, layout, folders, toolFiles)
  return finishWithHooks({ loader, files: harnesses, layout, opencode: dialect, protocol, permissions, settings })
}

function listedEntries(loader: ToolLoader, permissions: Permissions): string[] {
  return listedPlugins(loader, permissions).flatMap(({ path, span }) => {
    if (loader.files.kind(path) === "file") return [path]
    const manifest = loader.manifests.in(path)
    const main = typeof manifest?.main === "string" ? manifest.main : undefined
    const entry = firstFile(loader.files, path, [exportedPath(manifest, "./server"), main, ...INDEX_FILES])
    if (!entry) loader.fail(noEntryFailure(span))
    return entry ?? []
  })
}

function loadPlugin(loader: ToolLoader, file: string, isPackage: boolean): void {
  const module = loader.load(file)
  if (isPackage && isToolFile(module)) return loadToolFile(loader, file)
  const plugin = readServerPlugin(loader.evaluator, module, isPackage)
  const isEmpty = plugin.tools.length + plugin.blindSpots.length === 0
  const successor = isEmpty ? readSetupPlugin(loader.evaluator, module) : undefined
  // A plugin for the other version imports that version's packages, which is no second flaw.
  if (!successor || plugin.hooks.length > 0)
    loader.checkImport(module, { supplies: SUPPLIED_PACKAGES, consequence: PLUGIN_FAILS })
  if (module.failure) return

  for (const failure of plugin.failures) loader.fail(failure)
  for (const registration of startPlugin(loader, file, plugin, isPackage)) defineTool(loader, registration)
  for (const { id, span, value } of plugin.misplaced) exclude(loader, id, span, value, NOT_UNDER_TOOL)
  if (successor) excludePlugin(loader, successor, FOR_VERSION_2)
  if (!isPackage) excludeExports(loader, module, EXPORTED_FROM_PLUGIN)
}
