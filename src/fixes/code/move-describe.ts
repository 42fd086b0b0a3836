import { ts } from "ts-morph"
import type { Span } from "../../facts/source.js"
import type { Edit, Fix } from "../fix.js"
import type { Script } from "./script.js"
import { methodOf } from "./syntax.js"

/** Calls that give something other than a schema of the same value. The description goes before them. */
const ENDS_CHAIN = new Set(["array", "or", "and", "parse", "safeParse", "parseAsync", "safeParseAsync"])

export function moveDescribe(describe: Span, script: Script): Fix | undefined {
  const call = script.find(describe, ts.isCallExpression)
  if (!call || methodOf(call) !== "describe") return undefined
  const last = lastCallOfChain(call)
  if (!last || last === call) return undefined

  const start = dotOf(call)
  const lead = script.gapLike(dotOf(last), "")
  return {
    description: "Move `.describe()` to the end of the chain",
    safe: true,
    edits: [removal(script, start, call.end), script.insert(last.end, lead + script.text.slice(start, call.end))],
  }
}

/** Undefined when a later call sets a description of its own, which this one must not replace. */
function lastCallOfChain(first: ts.CallExpression): ts.CallExpression | undefined {
  let last = first
  for (;;) {
    const next = last.parent.parent
    const method = ts.isPropertyAccessExpression(last.parent) ? methodOf(next) : undefined
    if (!method || !ts.isCallExpression(next) || next.expression !== last.parent || ENDS_CHAIN.has(method)) return last
    if (method === "describe" || method === "meta") return undefined
    last = next
  }
}

function dotOf(call: ts.CallExpression): number {
  return call.expression.getChildAt(1).getStart()
}

/** Takes the line too when nothing else is on it. */
function removal(script: Script, start: number, end: number): Edit {
  if (!script.startsLine(start)) return script.remove(start, end)
  const rest = script.skipBlanks(end)
  if (rest < script.lineEnd(end)) return script.remove(start, rest)
  return script.remove(script.lineStart(start), script.nextLineStart(end))
}
