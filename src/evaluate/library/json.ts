import { amended, flatMap } from "../../util/quick.js"
import { ALL_CHARS, charRange, charsOf } from "../charset.js"
import type { Site } from "../domain/code.js"
import { concat } from "../domain/concat.js"
import { admitsAny, type Constraints, isFinite, NOTHING } from "../domain/constraints.js"
import { forEachReachable, isCode, taintsIn, taintThrough } from "../domain/heap.js"
import { serialOf } from "../domain/keys.js"
import { spend } from "../domain/steps.js"
import { derive, isList, keyOf, throughUnknown } from "../domain/taint.js"
import { taintsInText } from "../domain/text-taints.js"
import { anyOf, mapOptions } from "../domain/union.js"
import {
  type Call,
  isCallable,
  literal,
  optionsOf,
  type Origin,
  SOME_STRING,
  stringOf,
  type Taint,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { type Machine, spanAt } from "../machine.js"
import { mayThrowQuoting } from "../runtime/exceptions.js"
import { findProperty } from "../runtime/properties.js"
import { storeInside } from "../runtime/stores.js"
import { leavesOf, toText } from "../runtime/to-text.js"
import type { Primitive } from "../view.js"
import type { Functions } from "./arguments.js"
import { deepCopy } from "./cloning.js"
import { beforeEncoding } from "./text/codecs.js"
import { charLimits, deriveText, mapParts, structureLimits } from "./text/parts.js"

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
  return deriveText(taint, { key: "json text", down, encoding: "json" })
}

/** The value that each JSON text was made from, so that `JSON.parse(JSON.stringify(value))` keeps its shape. */
const sources = new WeakMap<Value, Value>()

/** Maps the first unknown part of a JSON text to the value that was serialized. A script that parses the text gets that value. */
const openings = new WeakMap<Value, Value>()

export const dataOpenedBy = (part: Value): Value | undefined => openings.get(part)

/** Runs a replacer or a reviver on every value, and gives the new taint and the instances of classes that it returns. */
function mappedBy(machine: Machine, callback: Value | undefined, data: Value, site: Site): Value[] {
  const results: Value[] = []
  const values: Value[] = []
  if (!isCallable(callback)) return results
  forEachReachable([data], (value) => values.push(value))
  const key = anyOf([
    SOME_STRING,
    ...taintsIn([data])
      .filter(({ origin }) => !origin.schema && !origin.derivation?.isText)
      .map(keyOf),
  ])
  const any = anyOf([
    UNKNOWN,
    ...values,
    ...(taintThrough([data], "json") ? [taintThrough([data], "json") as Value] : []),
  ])
  machine.state.perhaps(() =>
    machine.repeat(site, () => void results.push(machine.invoke(callback, [key, any], site, data))),
  )
  const own = new Set(taintsIn([any]).map(({ origin }) => origin))
  const instances = flatMap(results, optionsOf).flatMap(({ value }) =>
    isCode(value) && !values.includes(value) ? value : [],
  )
  return [...taintsIn(results).filter(({ origin }) => !own.has(origin)), ...instances]
}

function jsonText(machine: Machine, value: Value, added: readonly Value[], call: Call): Value {
  if (value.kind === "literal" && !added.length)
    return value.value === undefined ? UNDEFINED : literal(JSON.stringify(value.value))
  const taints = taintsIn([value, ...added]).flatMap((taint) => leavesOf(taint, call))
  const isString = value.kind === "text" || (value.kind === "taint" && taints[0]?.origin === value.origin)
  if (isString && !added.length) {
    const escape = (constant: string): string => JSON.stringify(constant).slice(1, -1)
    return concat(
      '"',
      mapParts(toText(machine, value), escape, (taint) => insideQuotes(taint, call)),
      '"',
    )
  }
  if (!taints.length) return amended(SOME_STRING, {})
  const opening = amended(SOME_STRING, {})
  if (!added.length) openings.set(opening, value)
  const fields = taints.flatMap((taint, index) => [index ? SOME_STRING : opening, '"', insideQuotes(taint, call), '"'])
  const isArray = value.kind === "array" || (value.kind === "taint" && isList(value))
  return isArray ? concat("[", ...fields, "]") : concat("{", ...fields, "}")
}

function stringify(machine: Machine, call: Call): Value {
  const [data = UNDEFINED, replacer, indent = UNDEFINED] = call.args
  const copy = runsCodeWhenRead(data) || isParsedAtOnce(call) ? deepCopy(machine, data, call, true) : data
  const added = [...mappedBy(machine, replacer, copy, call), ...taintsInText(indent)]
  const text = mapOptions(copy, (value) => jsonText(machine, value, added, call))
  if (isParsedAtOnce(call) && !isCallable(replacer) && text.kind !== "literal") sources.set(text, copy)
  return text
}

const isParsedAtOnce = ({ source, node }: Call): boolean =>
  /\bJSON\.parse\(\s*$/.test(source.text.slice(Math.max(node.pos - 16, 0), node.pos))

/** Whether there is a getter, a proxy or a `toJSON` anywhere inside. */
function runsCodeWhenRead(data: Value): boolean {
  let found = false
  forEachReachable([data], (value) => {
    found ||=
      value.kind === "object"
        ? value.builtIn === "Proxy" || findProperty(value, "toJSON") !== undefined
        : isCallable(value) && value.isGetter === true
  })
  return found
}

/** For the model text in JSON that a script was given, the data that the whole text stands for. */
const wholes = new WeakMap<Origin, Value>()

/** Model text in JSON, marked so that parsing the text around it gives `data`. */
export function standingFor(taint: Taint, data: Value): Taint {
  const marked = deriveText(taint, { key: `?json ${serialOf(data)}`, down: (known) => known, encoding: "json" })
  wholes.set(marked.origin, data)
  return marked
}

/** Reading the text in chunks or trimming it leaves it the same JSON. */
function wholeOf({ origin, parent }: Taint): Value | undefined {
  const isSame = parent && /^(?:\?|String$|trim(?:End)?$)/.test(origin.derivation?.key ?? "")
  return wholes.get(origin) ?? (isSame ? wholeOf(parent) : undefined)
}

function parsedTaint(taint: Taint): Value {
  const whole = wholeOf(taint)
  if (whole) return whole
  const original = beforeEncoding(taint, "json")
  if (original) return throughUnknown(original, "JSON.parse")
  // Without quotes or escapes of its own, the text can only be inside the strings, and parsing adds no character to it.
  if (!admitsAny(taint.known.alphabet, '"\\'))
    return derive(taint, { key: "?JSON.parse plain", down: charLimits, isOpaque: true })
  return derive(taint, {
    key: ".(json)",
    down: (known) => (isFinite(known) && !taint.origin.derivation?.encoding ? { chosen: true } : NOTHING),
  })
}

function parse(machine: Machine, call: Call): Value {
  const [json = UNDEFINED, reviver] = call.args
  const data =
    sources.get(json) ??
    mapOptions(toText(machine, json), (text) => {
      const constant = stringOf(text)
      if (constant !== undefined) return parsedConstant(machine, constant, call)
      const taints = taintsInText(text)
      mayThrowQuoting(machine, taints)
      return taints.length ? anyOf(taints.map(parsedTaint)) : machine.unknownObject()
    })
  const revived = mappedBy(machine, reviver, data, call)
  const instances = revived.filter(isCode)
  if (instances.length) storeInside(machine, [data], anyOf(instances), call)
  const added = taintThrough(revived, "reviver")
  return added ? anyOf([data, added]) : data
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
