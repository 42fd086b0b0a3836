import type { Module } from "../../../evaluate/evaluator.js"
import type { View } from "../../../evaluate/view.js"
import { startOf, type Span } from "../../../facts/source.js"
import type { SkippedTool } from "../../../facts/tool.js"
import { ADD_DESCRIPTION, exclude, wrongShape, type Exclusion } from "../../tools/exclusions.js"
import { exportedId, intendedId } from "../../tools/folders.js"
import { isRuntimeModule } from "../../tools/load-failures.js"
import type { ToolLoader } from "../../tools/loader.js"
import { exportSpan, oneOfSeveral } from "../../tools/plugin.js"
import { argumentsKeyOf, entriesOf, functionKeyOf, has, isMeantAsTool, keySpan } from "../../tools/values.js"
import { renameToArgs } from "./arguments.js"
import { defineTool, EVERY_PROMPT_FAILS, SUPPLIED_PACKAGES } from "./definition.js"

const REQUIRED_KEYS = ["args", "description", "execute"]

const NESTED = wrongShape(
  "OpenCode does not look for tools inside an exported object or array",
  "Export each tool by itself, as in `export const name = tool({ … })`.",
)
const PROMISED = wrongShape("the export is a promise, which OpenCode does not wait for", "Put `await` before it.")
const IN_PARTS = wrongShape(
  "its parts are exported one by one",
  "Write `export default { description, args, execute }`.",
)

const hasRequiredKeys = (value: View): boolean => REQUIRED_KEYS.every((key) => has(value, key))

/** OpenCode looks at the keys alone. An object with unknown parts gets the benefit of the doubt. */
function isTool(value: View): boolean {
  if (value.kind !== "object") return false
  return hasRequiredKeys(value) || (value.isOpen() && has(value, "execute"))
}

/** Whether a file that was named exports tools themselves, and no plugin that might hand them over. */
export function isToolFile({ exports }: Module): boolean {
  const values = exports.keys().map((name) => ({ name, value: exports.get(name) }))
  const isPlugin = ({ name, value }: (typeof values)[number]): boolean =>
    has(value, "server") || (value.kind === "function" && /^default$|plugin/i.test(name))
  return !values.some(isPlugin) && values.some(({ value }) => value.options().map(unwrap).some(isMeantAsTool))
}

export function loadToolFile(loader: ToolLoader, file: string): void {
  const module = loader.load(file)
  loader.checkImport(module, { supplies: SUPPLIED_PACKAGES, consequence: EVERY_PROMPT_FAILS })
  loader.holdsTools(file)
  if (module.failure) return
  for (const name of module.exports.keys()) loadExport(loader, module, name)
  if (hasRequiredKeys(module.exports) && !has(module.exports, "default"))
    exclude(loader, exportedId(file, "default"), exportSpan(module, "execute"), module.exports, IN_PARTS)
  if (module.exports.isOpen())
    loader.mayHideTools(file, startOf(file), "Some exports of this file could not be evaluated, and may be tools.")
}

function loadExport(loader: ToolLoader, module: Module, name: string): void {
  const { file } = module
  const id = exportedId(file, name)
  const idSpan = exportSpan(module, name)
  const options = module.exports.get(name).options()
  const [value, ...others] = options.map(unwrap).filter(isTool)
  if (value) defineTool(loader, { id, idSpan, file, source: "tool-file", value })
  else for (const option of options) skipExport(loader, id, idSpan, unwrap(option))

  if (others.length > 0) loader.mayHideTools(file, idSpan, oneOfSeveral(id))
  else if (options.some((option) => mightBeTool(option, name)))
    loader.mayHideTools(file, idSpan, `This export could not be fully evaluated, and may be the tool \`${id}\`.`)
}

/** A package's function that is given a tool most likely returns it, perhaps with changes. */
function unwrap(value: View): View {
  const api = value.api()
  return (api?.name.endsWith("()") && api.earlierArguments.at(-1)?.find(isMeantAsTool)) || value
}

function mightBeTool(value: View, exportName: string): boolean {
  if (value.kind === "object") return value.isOpen() && !isTool(value) && REQUIRED_KEYS.some((key) => has(value, key))
  const api = value.api()
  if (!api) return value.kind === "unknown"
  if (api.module === "" || isRuntimeModule(api.module)) return false
  // Helper files export clients and connections, so a package's named result needs some sign of being a tool.
  const isReExport = api.earlierArguments.length === 0
  const isDescribed = api.earlierArguments.flat().some((it) => has(it, "description") || has(it, "execute"))
  return exportName === "default" || isReExport || isDescribed || /tool/i.test(api.name + exportName)
}

function skipExport(loader: ToolLoader, id: string, span: Span, value: View): void {
  if (isMeantAsTool(value)) {
    for (const defect of shapeDefects(id, span, value)) loader.skip(defect, value)
    return
  }
  if (isTool(value.awaited())) exclude(loader, id, span, value.awaited(), PROMISED)
  for (const [key, inner] of entriesOf(value)) if (isTool(inner)) exclude(loader, `${id}_${key}`, span, inner, NESTED)
}

function* shapeDefects(id: string, span: Span, value: View): Iterable<SkippedTool> {
  const skips = `so OpenCode skips the tool \`${id}\` without a word`
  const shape = (key: string, written: string | undefined): Omit<SkippedTool, "advice"> => ({
    id,
    cause: "shape",
    kind: key,
    span: written ? keySpan(value, written, span) : span,
    message: written ? `It says \`${written}\` in place of \`${key}\`, ${skips}.` : `It has no \`${key}\`, ${skips}.`,
  })
  if (!has(value, "description")) {
    yield { ...shape("description", undefined), cause: "no-description", advice: ADD_DESCRIPTION }
  }
  if (!has(value, "args")) {
    const key = argumentsKeyOf(value)
    yield { ...shape("args", key), ...(key ? renameToArgs(value, key) : { advice: "Add `args: {}`." }) }
  }
  if (!has(value, "execute")) {
    const key = functionKeyOf(value)
    yield {
      ...shape("execute", key),
      advice: key ? `Rename \`${key}\` to \`execute\`.` : "Put its code in `async execute(args, context)`.",
    }
  }
}

/** Reports the tools that a file exports, when OpenCode does not take tools from that file. */
export function excludeExports(loader: ToolLoader, module: Module, why: Exclusion): void {
  for (const name of module.exports.keys()) {
    const value = module.exports.get(name).options().map(unwrap).find(isMeantAsTool)
    if (value) exclude(loader, intendedId(module.file, name), exportSpan(module, name), value, why)
  }
}
