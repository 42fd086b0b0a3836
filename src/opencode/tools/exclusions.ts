import type { View } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { SkippedTool } from "../../facts/tool.js"
import type { ToolLoader } from "./loader.js"
import type { Plugin } from "./plugin.js"

const GUARD_HOOK = /^(?:tool\.execute|permission)\./

export const ADD_DESCRIPTION = "Add a `description` that says what the tool does and when to use it."

/** Why a file's tools are left out, and what to do about it. */
export interface Exclusion extends Pick<SkippedTool, "cause" | "advice" | "mild"> {
  /** A clause that follows "is never loaded:". */
  readonly reason: string
}

export const wrongShape = (reason: string, advice: string): Exclusion => ({ cause: "shape", reason, advice })

export const wrongPlace = (reason: string, advice: string): Exclusion => ({ cause: "location", reason, advice })

export const wrongVersion = (reason: string, advice: string): Exclusion => ({ cause: "version", reason, advice })

export function exclude(loader: ToolLoader, id: string, span: Span, value: View | undefined, why: Exclusion): void {
  const { reason, ...rest } = why
  loader.skip({ ...rest, id, kind: why.cause, span, message: `The tool \`${id}\` is never loaded: ${reason}.` }, value)
}

/** Reports the tools of a plugin that is not started, or else a hook of it that may guard tools. */
export function excludePlugin(loader: ToolLoader, plugin: Plugin, why: Exclusion): void {
  for (const { id, idSpan, value } of plugin.tools) exclude(loader, id, idSpan, value, why)
  const guard = plugin.hooks.find(({ name }) => GUARD_HOOK.test(name))
  if (plugin.tools.length > 0 || !guard || loader.hooks.some(({ name }) => name === guard.name)) return
  const message = `The \`${guard.name}\` hook never runs, so any guard in it is lost: ${why.reason}.`
  loader.skip({ cause: why.cause, kind: guard.name, span: guard.span, message, advice: why.advice, mild: why.mild })
}
