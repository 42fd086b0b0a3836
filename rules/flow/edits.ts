import type { Hook } from "../../src/facts/hooks.js"
import type { Effect, Flow, Tool } from "../../src/facts/tool.js"
import { openFlows } from "../../src/policy/behaviour.js"
import { editAt } from "../edits.js"
import { runsAnything } from "./advice.js"

/**
 * The edit that a flow's advice asks for. Rewriting a call clears all the arguments that reach it, and checking an
 * argument clears all the calls that it reaches.
 */
export function editFor({ hazard, effect, argument, sink, script, call }: Flow, tool: Tool | Hook): string {
  if ("id" in tool && runsAnything(hazard)) return editAt("ask", tool.span)
  const isAtCall =
    sink === "sql" || hazard.kind === "shell-text" || (hazard.kind === "option" && hazard.separator !== undefined)
  // An edit of a script clears the flows of all the tools that start it.
  if (script) return editAt(isAtCall ? "rewrite" : "check", call.span, sink)
  return isAtCall ? editAt("rewrite", effect.span, sink) : editAt("check", tool.span, argument, sink)
}

/** Where the effects are all one command line, the edit that takes its shell away leaves the model no harm to do there. */
export function soleRewrite(tool: Tool, effects: readonly Effect[]): string[] {
  const flows = openFlows(tool).filter(({ effect }) => effects.includes(effect))
  const isShellText = ({ hazard, beneath }: Flow): boolean =>
    hazard.kind === "shell-text" && (beneath?.kind ?? "option") === "option"
  return new Set(effects).size === 1 && flows.every(isShellText)
    ? flows.slice(0, 1).map((flow) => editFor(flow, tool))
    : []
}
