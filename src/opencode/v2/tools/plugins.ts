import { observeLoading } from "../../../effects/index.js"
import type { ApiCall, Evaluator, Module, Observer } from "../../../evaluate/evaluator.js"
import type { View } from "../../../evaluate/view.js"
import type { Span } from "../../../facts/source.js"
import type { Defect } from "../../../facts/tool.js"
import type { RegisteredHook } from "../../hooks/protocol.js"
import { alwaysThrows, emptyPlugin, exportSpan, oneOfSeveral, PLUGIN_FAILS, type Plugin } from "../../tools/plugin.js"
import {
  entriesOf,
  functionsOf,
  has,
  isMadeAlike,
  isMeantAsTool,
  isNothing,
  isOpaque,
  keySpan,
  optionsOfKind,
  textOf,
  valueSpan,
} from "../../tools/values.js"
import { SUBSCRIPTION } from "../hooks.js"

const CONTEXT = "opencode:plugin"
const EDITOR = `${CONTEXT}.tool.transform(#0)`
const HOOK = /^opencode:plugin\.(\w+)\.hook$/
const ADDS_NO_TOOLS = /^opencode:plugin\.(?:\w+\.hook|(?!tool\.)\w+\.transform(?:\(#0\).*)?)$/

const RETURNED = {
  reason: "OpenCode 2 does not look for hooks in what `setup` returns",
  advice: 'Register it inside `setup`, as in `await ctx.tool.hook("execute.before", …)`.',
}

export interface SetupPlugin extends Plugin {
  readonly id?: string
  readonly span: Span
  /** Its functions return Effects in place of promises. */
  readonly usesEffect: boolean
  /** The ids of earlier tools that it takes away. */
  readonly removed: string[]
}

/** Starts a module as a 2.x plugin, if the export has `setup` or `effect`. */
export function readSetupPlugin(evaluator: Evaluator, module: Module, exportName = "default"): SetupPlugin | undefined {
  const [main] = optionsOfKind(module.exports.get(exportName), "object")
  const key = main && ["effect", "setup"].find((name) => has(main, name))
  if (!main || !key) return undefined
  const span = exportSpan(module, exportName)
  const plugin: SetupPlugin = {
    ...emptyPlugin(),
    id: textOf(main.get("id")),
    span,
    usesEffect: key === "effect",
    removed: [],
    refusal: isNothing(main.get("id")) ? missingKey("id", span, "A plugin's default export needs an `id`") : undefined,
  }
  const [start] = functionsOf(main.get(key))
  if (!start) {
    plugin.blindSpots.push({ span, message: `The plugin's \`${key}\` could not be evaluated, and may register tools.` })
    return plugin
  }
  const observe = observeLoading((effect) => plugin.effects.push(effect))
  const watch: Observer = (call) => {
    if (call.name === `${CONTEXT}.${SUBSCRIPTION}` && key === "setup") addHook(plugin, SUBSCRIPTION, call.span, main)
    readCall(plugin, call, module.file)
    return ADDS_NO_TOOLS.test(call.name) ? { kind: "subscription" } : observe(call)
  }
  const { result, gaps } = evaluator.call(start, [CONTEXT], watch, main)
  plugin.gaps.push(...gaps)
  if (!result) plugin.refusal ??= alwaysThrows(span)
  for (const group of ["tool", "tools"])
    for (const [id, value] of result ? entriesOf(result.get(group)) : [])
      if (isMeantAsTool(value))
        plugin.misplaced.push({ id: textOf(value.get("name")) ?? id, span: value.span ?? span, value })
  for (const [name, value] of result ? entriesOf(result) : [])
    if (/\.|^(?:event|config)$/.test(name) && value.kind === "function")
      plugin.hooks.push({ name, span: keySpan(result ?? value, name, span), value, misplacement: RETURNED })
  return plugin
}

function missingKey(key: string, span: Span, problem: string): Defect {
  return { kind: key, span, message: `${problem}; ${PLUGIN_FAILS}.`, advice: `Add \`${key}: "a-name"\` to the object.` }
}

function readCall(plugin: SetupPlugin, call: ApiCall, file: string): void {
  const { name, span } = call
  const [first] = call.arguments
  if (!name.startsWith(CONTEXT) || !first) return
  const domain = HOOK.exec(name)?.[1]
  if (domain) addHook(plugin, `${domain}.${textOf(first) ?? "*"}`, span, call.arguments[1])
  else if (name === `${EDITOR}.update`) addHook(plugin, "tool.update", span)
  else if (name === `${EDITOR}.add`) for (const value of first.options()) addTool(plugin, value, call, file)
  else if (name === `${EDITOR}.remove`) removeTool(plugin, textOf(first))
  else if (name === `${CONTEXT}.tool.transform` && isOpaque(first))
    plugin.blindSpots.push({ span, message: "This callback could not be evaluated, and may register tools." })
}

function addHook({ hooks, usesEffect }: SetupPlugin, name: string, span: Span, value?: View): void {
  const isSame = (hook: RegisteredHook): boolean =>
    hook.name === name &&
    (name === SUBSCRIPTION || (hook.span.start === span.start && (!value?.span || !!hook.value?.is(value))))
  if (!hooks.some(isSame)) hooks.push({ name, span, value, usesEffect })
}

function removeTool({ tools, removed }: SetupPlugin, id: string | undefined): void {
  if (id === undefined) return
  removed.push(id)
  const index = tools.findIndex((tool) => tool.id === id)
  if (index >= 0) tools.splice(index, 1)
}

function addTool(plugin: SetupPlugin, value: View, call: ApiCall, file: string): void {
  const { span } = call
  if (isNothing(value)) return
  if (value.kind === "object" && isNothing(value.get("name"))) {
    plugin.refusal ??= missingKey("name", value.span ?? span, "A tool needs a `name`, and adding one without it throws")
    return
  }
  const ids = value.kind === "object" ? idsOf(value) : []
  if (ids.length === 0)
    plugin.blindSpots.push({ span, message: "The tool that is added here, or its name, could not be evaluated." })
  const idSpan = valueSpan(value, "name", span)
  for (const id of ids) {
    const followsAnother = call.mark(id)
    const earlier = plugin.tools.filter((tool) => tool.id === id)
    // The evaluator may pass one place several times.
    if (earlier.some((tool) => isMadeAlike(tool.value, value))) continue
    if (earlier.length > 0 && !followsAnother) plugin.blindSpots.push({ span: idSpan, message: oneOfSeveral(id) })
    else plugin.tools.push({ id, idSpan, file, source: "plugin", value })
  }
}

/** Every id that a definition can have; none if its name or its namespace is computed. */
function idsOf(definition: View): string[] {
  const names = definition.get("name").options().map(textOf)
  const namespace = optionOf(definition, "namespace")
  const prefix = !namespace || isNothing(namespace) ? "" : textOf(namespace)?.replaceAll(".", "_").concat("_")
  if (prefix === undefined || !names.every((name) => name !== undefined)) return []
  return names.map((name) => prefix + name.replace(/[^\w-]/g, "_"))
}

export function optionOf(definition: View, key: string): View | undefined {
  return optionsOfKind(definition.get("options"), "object")[0]?.get(key)
}
