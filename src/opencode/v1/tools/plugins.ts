import type { Evaluator, Module } from "../../../evaluate/evaluator.js"
import type { View } from "../../../evaluate/view.js"
import type { Span } from "../../../facts/source.js"
import type { Defect } from "../../../facts/tool.js"
import { ignoreEffects, type Registration } from "../../tools/loader.js"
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
import { EVERY_PROMPT_FAILS } from "./definition.js"

const HOOK_NAME = /^(?:config|event|auth|provider|dispose)$|\./
const STOP_EXPORTING = "Stop exporting it, or move it to a file in a subfolder."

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
      plugin.refusal ??= notAFunction(name, span)
    }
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
  // Starting is a plugin's job, so what it does meanwhile is not recorded.
  const { result, gaps } = evaluator.call(server, ["opencode:input", "opencode:options"], ignoreEffects)
  const { plugin, span, isMeant } = origin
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
    if (name === "tool") for (const map of value.options()) readToolMap(map, { ...origin, span })
    else if (isMeantAsTool(value)) plugin.misplaced.push({ id: name, span, value })
    else if (name === "tools")
      for (const [key, tool] of entriesOf(value).filter(([, entry]) => isMeantAsTool(entry)))
        plugin.misplaced.push({ id: textOf(tool.get("name")) ?? key, span, value: tool })
    else if (HOOK_NAME.test(name) && !isNothing(value)) plugin.hooks.push({ name, span })
  }
}

function readToolMap(map: View, { plugin, file, span, tools }: Origin): void {
  if (map.kind !== "object" && map.kind !== "array") return
  for (const [id, entry] of entriesOf(map)) {
    const idSpan = keySpan(map, id, span)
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

function notAFunction(name: string, span: Span): Defect {
  return {
    kind: `export ${name}`,
    span,
    message: `Every export of a plugin file must be a plugin function, and \`${name}\` is not. ${PLUGIN_FAILS}`,
    advice: STOP_EXPORTING,
  }
}

function noHooks(name: string, span: Span, isMeant: boolean): Defect {
  const subject = name === "default" ? "the default export" : `\`${name}\``
  const ending = isMeant ? "it returns nothing" : "unless that throws, it returns nothing"
  return {
    kind: `result ${name}`,
    span,
    mild: !isMeant,
    message: `OpenCode calls ${subject} as a plugin, and ${ending} in place of an object of hooks. ${EVERY_PROMPT_FAILS}`,
    advice: isMeant ? "Return `{}` from it." : STOP_EXPORTING,
  }
}

function missingId(span: Span): Defect {
  const message = `A local plugin's default export needs an \`id\` beside \`server\`. ${PLUGIN_FAILS}`
  return { kind: "id", span, message, advice: 'Add `id: "a-name"` to the object.' }
}
