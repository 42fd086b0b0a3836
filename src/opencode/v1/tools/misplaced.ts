import { basename, dirname, extname, join } from "node:path"
import type { Layout } from "../../../facts/project.js"
import { isInside } from "../../../workspace/paths.js"
import { exclude, excludePlugin, wrongPlace, wrongShape, type Exclusion } from "../../tools/exclusions.js"
import { intendedId, PLUGIN_FOLDERS, TOOL_FOLDERS } from "../../tools/folders.js"
import type { ToolLoader } from "../../tools/loader.js"
import { exportSpan } from "../../tools/plugin.js"
import { scriptsBelow, straysAmong } from "../../tools/strays.js"
import { has, isMeantAsTool } from "../../tools/values.js"
import { readSetupPlugin } from "../../v2/tools/plugins.js"
import { excludeExports } from "./files.js"
import { readServerPlugin } from "./plugins.js"

/** Spellings such as `Tools` and `custom-tools`. */
const TOOL_FOLDER_LIKE = /^(?:(?:custom|my)[-_]?)?tools?$/i

const UNEXPORTED_TOOL = /^(?:const \w+ ?= ?)?tool(?=\(\s*\{)/m

const PLUGIN_ELSEWHERE = wrongPlace(
  "OpenCode starts only the plugins that are `.ts` or `.js` files directly in `.opencode/plugins/`, or listed in its config",
  "Move the plugin there.",
)

const PLUGIN_AMONG_TOOLS = wrongPlace(
  "it belongs to a plugin for OpenCode 2, which neither version starts from the tools folder",
  "Move the file to `.opencode/plugins/`.",
)

const FACTORY = wrongShape(
  "the file exports a function or a class that makes the tool, and OpenCode does not call it",
  "Export the tool that it makes.",
)

const NOT_EXPORTED = wrongShape("the file does not export it", "Write `export default tool({ … })`.")

const OUTSIDE_CONFIG_FOLDER: Exclusion = {
  ...wrongPlace(
    "OpenCode looks for a project's tools inside `.opencode/` only",
    "Move the file to `.opencode/tools/`.",
  ),
  mild: true,
}

/** Looks for tools and plugins where OpenCode does not. Call it when all that OpenCode loads has been loaded. */
export function findMisplaced(
  loader: ToolLoader,
  layout: Layout,
  configFolders: readonly string[],
  toolFiles: readonly string[],
): void {
  const uncalled = filesOfFunctions(loader, toolFiles)
  const strays = configFolders.flatMap((folder) =>
    straysAmong(loader, scriptsIn(loader, folder)).map((file) => ({ file, why: whyNotLoaded(file, folder) })),
  )
  const outside = straysAmong(loader, scriptsBeside(loader, layout), /@opencode-ai\/plugin/)
  for (const { file, why } of strays) {
    const module = loader.load(file)
    excludeExports(loader, module, why)
    excludePlugin(loader, readServerPlugin(loader.evaluator, module), PLUGIN_ELSEWHERE)
  }
  for (const file of outside) excludeExports(loader, loader.load(file), OUTSIDE_CONFIG_FOLDER)
  for (const file of toolFiles) {
    const plugin = readSetupPlugin(loader.evaluator, loader.load(file))
    if (plugin) excludePlugin(loader, plugin, PLUGIN_AMONG_TOOLS)
  }
  for (const file of uncalled) excludeFunctions(loader, file)
  for (const file of uncalled) excludeUnexported(loader, file)
}

function scriptsIn({ files }: ToolLoader, configFolder: string): string[] {
  const searched = files
    .list(configFolder)
    .filter(({ name, kind }) => kind === "folder" && (TOOL_FOLDER_LIKE.test(name) || PLUGIN_FOLDERS.includes(name)))
  return [
    ...scriptsBelow(files, configFolder, 0),
    ...searched.flatMap(({ name }) => scriptsBelow(files, join(configFolder, name))),
  ]
}

function scriptsBeside({ files }: ToolLoader, { root, pluginEntries, isConfigFolder }: Layout): string[] {
  if (pluginEntries.length > 0 || isConfigFolder) return []
  return TOOL_FOLDERS.flatMap((name) => scriptsBelow(files, join(root, name), 0))
}

function whyNotLoaded(file: string, configFolder: string): Exclusion {
  const toolFolder = TOOL_FOLDERS.map((name) => join(configFolder, name)).find((folder) => isInside(folder, file))
  const target = `\`${basename(toolFolder ?? "tools")}/${intendedId(file, "default")}.ts\``
  if (toolFolder === dirname(file))
    return wrongPlace(
      `OpenCode imports \`.ts\` and \`.js\` files only, not \`${extname(file)}\``,
      `Rename the file to ${target}.`,
    )
  if (toolFolder)
    return wrongPlace("OpenCode does not look in subfolders of the tools folder", `Move the file to ${target}.`)
  return wrongPlace("OpenCode looks for tool files in `tool/` and `tools/` only", `Move the file to ${target}.`)
}

/** Tool files that export nothing but functions, and that no other file imports. */
function filesOfFunctions(loader: ToolLoader, toolFiles: readonly string[]): string[] {
  if (toolFiles.length === 0) return []
  const imports = loader.evaluator.modules().flatMap((module) => module.imports)
  const imported = new Set(imports.map(({ target }) => typeof target === "object" && target.file))
  return toolFiles.filter((file) => {
    const { exports } = loader.load(file)
    return !imported.has(file) && exports.keys().every((name) => exports.get(name).kind === "function")
  })
}

function excludeFunctions(loader: ToolLoader, file: string): void {
  const module = loader.load(file)
  excludePlugin(loader, readServerPlugin(loader.evaluator, module), PLUGIN_ELSEWHERE)
  const factory = module.exports.get("default")
  if (factory.kind !== "function") return
  const isToolClass = has(factory.get("prototype"), "execute")
  const { result } = loader.evaluator.call(factory, [], () => undefined)
  if (isToolClass || (result && isMeantAsTool(result)))
    exclude(loader, intendedId(file, "default"), exportSpan(module, "default"), result, FACTORY)
}

/** The evaluator sees exports only, so a tool with no `export` is told by its text. */
function excludeUnexported(loader: ToolLoader, file: string): void {
  const content = loader.files.read(file)
  if (loader.isBroken(file) || loader.load(file).exports.keys().length > 0 || !("text" in content)) return
  const call = UNEXPORTED_TOOL.exec(content.text)
  if (!call) return
  const span = { file, start: call.index, end: call.index + call[0].length }
  exclude(loader, intendedId(file, "default"), span, undefined, NOT_EXPORTED)
}
