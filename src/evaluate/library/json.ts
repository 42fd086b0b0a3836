import { spend } from "../domain/steps.js"
import { ALL_CHARS, charRange, charsOf } from "../charset.js"
import { concat } from "../domain/concat.js"
import { isFinite, type Constraints, NOTHING } from "../domain/constraints.js"
import { derive } from "../domain/taint.js"
import { anyOf, mapOptions, taintsInText } from "../domain/union.js"
import {
  type Call,
  literal,
  type Taint,
  type Site,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { leavesOf, taintsIn, toText } from "../language/to-text.js"
import { type Machine, spanAt } from "../machine.js"
import type { Primitive } from "../view.js"
import type { Functions } from "./functions.js"
import { deriveText, mapParts, structureLimits } from "./text/parts.js"

const ESCAPED = charsOf('"\\')
const CONTROL_CHARS = charRange(0, 31)

export function fromJson(machine: Machine, data: unknown, site?: Site): Value {
  spend(1)
  if (Array.isArray(data))
    return machine.array(
      data.map((item) => fromJson(machine, item, site)),
      site,
    )
  if (typeof data !== "object" || data === null) return literal(data as Primitive)
  return machine.object(
    site,
    Object.fromEntries(Object.entries(data).map(([key, item]) => [key, fromJson(machine, item, site)])),
  )
}

function insideQuotes(taint: Taint, site: Site): Taint {
  const down = (known: Constraints): Constraints => {
    const alphabet = known.alphabet ?? ALL_CHARS
    return {
      ...structureLimits(known),
      alphabet: (alphabet & ~CONTROL_CHARS) | (alphabet & (ESCAPED | CONTROL_CHARS) ? charsOf("\\") : 0n),
      backslashed: ESCAPED,
      checks: [{ kind: "json", span: spanAt(site), matched: true }],
    }
  }
  return deriveText(taint, { key: "json text", down })
}

function stringify(machine: Machine, call: Call): Value {
  return mapOptions(call.args[0] ?? UNDEFINED, (value) => {
    if (value.kind === "literal") return value.value === undefined ? UNDEFINED : literal(JSON.stringify(value.value))
    const taints = taintsIn([value]).flatMap((taint) => leavesOf(taint, call))
    const isString = value.kind === "text" || (value.kind === "taint" && taints[0]?.origin === value.origin)
    if (isString) {
      const escape = (constant: string): string => JSON.stringify(constant).slice(1, -1)
      return concat(
        '"',
        mapParts(toText(machine, value), escape, (taint) => insideQuotes(taint, call)),
        '"',
      )
    }
    if (!taints.length) return SOME_STRING
    return concat("{", ...taints.flatMap((taint) => [SOME_STRING, '"', insideQuotes(taint, call), '"']), "}")
  })
}

function parse(machine: Machine, call: Call): Value {
  return mapOptions(toText(machine, call.args[0] ?? UNDEFINED), (text) => {
    const constant = stringOf(text)
    if (constant !== undefined) return parsedConstant(machine, constant, call)
    const down = (known: Constraints): Constraints => (isFinite(known) ? { chosen: true } : NOTHING)
    const taints = taintsInText(text).map((taint) => derive(taint, { key: ".(json)", down }))
    return taints.length ? anyOf(taints) : UNKNOWN
  })
}

function parsedConstant(machine: Machine, text: string, site: Site): Value {
  try {
    return fromJson(machine, JSON.parse(text), site)
  } catch (error) {
    if (error instanceof SyntaxError) return UNKNOWN
    throw error
  }
}

export const jsonFunctions = (): Functions => ({ "JSON.stringify": stringify, "JSON.parse": parse })
