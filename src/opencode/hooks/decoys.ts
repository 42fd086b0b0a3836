import type { ApiCall } from "../../evaluate/evaluator.js"
import type { Span } from "../../facts/source.js"
import { textOf } from "../tools/values.js"
import type { Fault } from "./fault.js"
import { isInHarness } from "./harness.js"
import { ANY_ARGUMENTS, callWith, type CallShape } from "./protocol.js"
import type { HookRunner, KnownHook, Trial } from "./runner.js"

// The hook is given a getter under each key where people look in vain, which shows where it reads one.

const ARGUMENT_KEYS = ["args", "arguments", "parameters", "params", "input", "tool_input", "toolInput"]
/** Arguments that people look for in a parameter itself. */
const BARE_KEYS = ["command", "filePath"]
const NAME_KEYS = ["toolName", "tool_name", "name"]
/** No code names this key, so a place that reads it copies or prints the whole parameter. */
const UNNAMED = "unnamed"

export const DECOY_KEYS = new RegExp(String.raw`\b(?:${[...ARGUMENT_KEYS, ...NAME_KEYS].join("|")})\b`, "g")

/** A hook that looks for a call's name or arguments where there are none. Looking in the right place too is fine. */
export function readsDecoy(runner: HookRunner, hook: KnownHook, shape: CallShape, real?: Trial): Fault[] {
  const getter = (key: string, probe: string, value: string): string =>
    `get ${key}() { probe.${probe}("${key}"); return ${value} },`
  const decoys = (keys: readonly string[], value: string): string =>
    [...keys, UNNAMED].map((key) => getter(key, "decoy", value)).join("")
  const wrongKeys = ARGUMENT_KEYS.filter((key) => shape.key === "args" || key !== shape.key)
  const otherKeys = ARGUMENT_KEYS.filter((key) => key !== shape.key)
  const bare = (args: string): string => BARE_KEYS.map((key) => getter(key, "decoy", `(${args})?.${key}`)).join("")
  const body = (name: string, args: string): string =>
    callWith(shape, ANY_ARGUMENTS, {
      tool: getter("tool", "real", "host.tool") + decoys(NAME_KEYS, name),
      real: getter(shape.key, "real", "args") + decoys(otherKeys, args) + bare(args),
      decoy: decoys(wrongKeys, args) + bare(args),
    })
  const found = new Set<string | undefined>()
  const reads: { key: string; span: Span }[] = []
  const decoy = ({ stack, arguments: [name] }: ApiCall): void => {
    const span = stack.findLast((site) => !isInHarness(site))
    if (span) reads.push({ key: (name && textOf(name)) ?? "", span })
  }
  const { partial } = runner.try(hook, body("undefined", "undefined"), {
    real: ({ arguments: [name] }) => void found.add(name && textOf(name)),
    decoy,
  })
  const copies = new Set(reads.filter(({ key }) => key === UNNAMED).map(({ span }) => span.start))
  const missed = reads.filter(({ span }) => !copies.has(span.start))
  if (missed.length === 0 || partial) return []
  const isGuard = real !== undefined && runner.try(hook, body("host.tool", ANY_ARGUMENTS)).throws.length > 0
  const neverFires = isGuard && real.throws.length === 0
  const faults = missed.flatMap(({ key, span }): Fault[] => {
    const isName = NAME_KEYS.includes(key)
    if (found.has(isName ? "tool" : shape.key) && !neverFires) return []
    const what = isName ? "which tool is called" : "the call's arguments"
    const message = `The hook reads \`${key}\` of ${key === "args" ? shape.decoyPlace : "a parameter"}, which is always undefined, so it never sees ${what}.`
    const place = isName ? "tool" : shape.realPlace + (BARE_KEYS.includes(key) ? `.${key}` : "")
    return [{ span, kind: "decoy", mild: !isGuard, message, advice: `Read \`${place}\`.` }]
  })
  return faults.slice(0, 1)
}
