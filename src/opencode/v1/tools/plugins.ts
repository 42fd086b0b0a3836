import { observeLoading } from "../../../effects/index.js"
import type { Evaluator, Module } from "../../../evaluate/evaluator.js"
import type { View } from "../../../evaluate/view.js"
import type { Span } from "../../../facts/source.js"
import type { Defect } from "../../../facts/tool.js"
import type { RegisteredHook } from "../../hooks/protocol.js"
import type { Registration } from "../../tools/loader.js"
import {
  alwaysThrows,
  emptyPlugin,
  exportSpan,
  oneOfSeveral,
  PLUGIN_FAILS,
  PLUGIN_UNSEEN,
  type Plugin,
} from "../../tools/plugin.js"
import {
  entriesOf,
  has,
  isMadeAlike,
  isMeantAsTool,
  isNothing,
  isOpaque,
  keySpan,
  optionsOfKind,
  textOf,
} from "../../tools/values.js"
import { isHookName } from "../hooks.js"
import { EVERY_PROMPT_FAILS } from "./definition.js"

const HOOK_NAME = /^(?:config|event|auth|provider|dispose)$|\./
const OTHER_HOOK_NAME = /^(?:on|before|after|[pP]re|[pP]ost)[A-Z_]|^(?:tool|session|chat)[A-Z_:]|^(?:stop|events)$/
const NESTED_NAME = /^(?:hooks|tool(?:\.execute)?|chat|shell|command(?:\.execute)?)$/
const STOP_EXPORTING = "Move it to a file in a subfolder."

export interface ServerPlugin extends Plugin {
  /** Flaws that count even where the plugin has no tools or hooks to lose. */
  readonly failures: Defect[]
}

/** Starts a module as a 1.x plugin: its default `{ id, server }`, or else every function that it exports. */
export function readServerPlugin(evaluator: Evaluator, module: Module, isPackage = false): ServerPlugin {
  const plugin: ServerPlugin = { ...emptyPlugin(), failures: [] }
  const { exports } = module
  const main = exports.get("default")
  const isDeclared = main.kind === "object" && ["id", "server", "tui"].some((key) => has(main, key))
  const started: View[] = []
  const invalid: string[] = []
  const names = isDeclared ? ["default"] : exports.keys()
  for (const name of names) {
    // The other exports are most likely helpers, which OpenCode calls all the same.
    const isMeant = name === "default" || /plugin/i.test(name) || names.length === 1
    const value = exports.get(name)
    const server = value.kind === "object" ? value.get("server") : value
    const span = exportSpan(module, name)
    const [callee] = optionsOfKind(server, "function")
    if (callee && !started.some((other) => other.is(callee))) {
      started.push(callee)
      const hooks = start(evaluator, callee, { plugin, file: module.file, span, isMeant, tools: new Map() })
      if (!hooks && isMeant) plugin.failures.push(alwaysThrows(span))
      else if (hooks && isNothing(hooks)) plugin.failures.push(noHooks(name, span, isMeant))
    } else if (isOpaque(server) && isMeant) {
      plugin.blindSpots.push({ span, message: PLUGIN_UNSEEN })
    } else if (has(value, "tool")) {
      for (const [id, tool] of entriesOf(value.get("tool"))) plugin.misplaced.push({ id, span, value: tool })
    } else if (!callee && !isOpaque(server) && !isDeclared && !isMeantAsTool(value)) {
      invalid.push(name)
    }
  }
  const [first] = invalid
  if (first !== undefined) {
    plugin.refusal = notAFunction(first, exportSpan(module, first), invalid.length + plugin.failures.length > 1)
    // OpenCode checks all the exports before it calls any, so none gets to throw or to return nothing.
    plugin.failures.length = 0
  }
  if (isDeclared && has(main, "server") && !has(main, "id") && !isPackage)
    plugin.refusal = missingId(exportSpan(module, "default"))
  return plugin
}

interface Origin {
  readonly plugin: ServerPlugin
  readonly file: string
  readonly span: Span
  readonly isMeant: boolean
  /** Those of this one function, whose branches may each return their own. */
  readonly tools: Map<string, Registration>
}

function start(evaluator: Evaluator, server: View, origin: Origin): View | undefined {
  const { plugin, span, isMeant } = origin
  const observe = observeLoading((effect) => plugin.effects.push(effect))
  const { result, gaps } = evaluator.call(server, ["opencode:input", "opencode:options"], observe)
  plugin.gaps.push(...gaps)
  if (!result) return undefined
  const isLost = gaps.some(({ extent }) => extent === "file")
  const hidesTools = (option: View): boolean =>
    option.kind === "object"
      ? (isMeant || has(option, "tool")) && isOpaque(option.get("tool"))
      : isMeant && isOpaque(option)
  if (!isLost && result.options().some(hidesTools))
    plugin.blindSpots.push({ span, message: "What this plugin returns could not be evaluated, and may hold tools." })
  for (const hooks of optionsOfKind(result, "object")) readHooks(hooks, origin)
  plugin.tools.push(...origin.tools.values())
  return result
}

function readHooks(hooks: View, origin: Origin): void {
  const { plugin } = origin
  for (const [name, value] of entriesOf(hooks)) {
    const span = keySpan(hooks, name, origin.span)
    plugin.hooks.push(...nestedHooks(name, value, span))
    if (name === "tool") for (const map of value.options()) readToolMap(map, { ...origin, span })
    else if (isMeantAsTool(value)) plugin.misplaced.push({ id: name, span, value })
    else if (name === "tools")
      for (const [key, tool] of entriesOf(value).filter(([, entry]) => isMeantAsTool(entry)))
        plugin.misplaced.push({ id: textOf(tool.get("name")) ?? key, span, value: tool })
    else if (
      isMeantAsHook(name, value, origin) &&
      !plugin.hooks.some((hook) => hook.value?.is(value) && hook.name === name)
    )
      plugin.hooks.push({ name, span, value })
  }
}

/** A helper that the file exports may return any methods, so only a plugin's own are judged by their look. */
function isMeantAsHook(name: string, value: View, { isMeant }: Origin): boolean {
  if (HOOK_NAME.test(name)) return !isNothing(value)
  return isMeant && OTHER_HOOK_NAME.test(name) && value.kind === "function"
}

/** Hooks that are written as nested objects, as in `tool: { execute: { before } }` or `hooks: { … }`. */
function nestedHooks(path: string, value: View, span: Span, depth = 0): RegisteredHook[] {
  if (value.kind === "object" && depth < 3 && !isMeantAsTool(value) && NESTED_NAME.test(path))
    return entriesOf(value).flatMap(([key, inner]) =>
      nestedHooks(`${path}.${key}`, inner, keySpan(value, key, span), depth + 1),
    )
  const name = path.replace(/^hooks\./, "")
  if (depth === 0 || value.kind !== "function" || (name === path && !isHookName(name))) return []
  const advice = `Write it as the key \`${JSON.stringify(name)}\` of the object that the plugin returns.`
  return [{ name, span, value, misplacement: { reason: "OpenCode does not look for hooks in nested objects", advice } }]
}

function readToolMap(map: View, { plugin, file, span, tools }: Origin): void {
  if (map.kind !== "object" && map.kind !== "array") return
  for (const [id, entry] of entriesOf(map)) {
    const idSpan = keySpan(map, id, span)
    if (nestedHooks(`tool.${id}`, entry, idSpan, 1).length > 0) continue
    for (const value of optionsOfKind(entry, "object")) {
      const earlier = tools.get(id)
      if (earlier && !isMadeAlike(earlier.value, value))
        plugin.blindSpots.push({ span: idSpan, message: oneOfSeveral(id) })
      tools.set(id, { id, idSpan, file, source: "plugin", value })
    }
    if (!tools.has(id) && isOpaque(entry))
      plugin.blindSpots.push({ span: idSpan, message: `The tool \`${id}\` could not be evaluated.` })
  }
  if (map.isOpen()) plugin.blindSpots.push({ span, message: "Some of this plugin's tools could not be evaluated." })
}

function notAFunction(name: string, span: Span, hasOtherFaults: boolean): Defect {
  return {
    kind: `export ${name}`,
    span,
    message: `Every export of a plugin file must be a plugin function, and \`${name}\` is not; ${PLUGIN_FAILS}.`,
    advice: hasOtherFaults
      ? "Export only the plugin here, and move the other exports to a file in a subfolder."
      : STOP_EXPORTING,
  }
}

function noHooks(name: string, span: Span, isMeant: boolean): Defect {
  const subject = name === "default" ? "the default export" : `\`${name}\``
  const ending = isMeant ? "it returns nothing" : "unless that throws, it returns nothing"
  return {
    kind: `result ${name}`,
    span,
    mild: !isMeant,
    message: `OpenCode calls ${subject} as a plugin, and ${ending} in place of an object of hooks; ${EVERY_PROMPT_FAILS}.`,
    advice: isMeant ? "Return `{}` from it." : STOP_EXPORTING,
  }
}

function missingId(span: Span): Defect {
  const message = `A local plugin's default export needs an \`id\` beside \`server\`; ${PLUGIN_FAILS}.`
  return { kind: "id", span, message, advice: 'Add `id: "a-name"` to the object.' }
}
