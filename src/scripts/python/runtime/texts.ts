import type { Site } from "../../../evaluate/domain/code.js"
import { concat } from "../../../evaluate/domain/concat.js"
import { taintThrough } from "../../../evaluate/domain/heap.js"
import { everyOption } from "../../../evaluate/domain/outcomes.js"
import { hasTaint, taintsInText } from "../../../evaluate/domain/text-taints.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  type ApiValue,
  literal,
  type ObjectValue,
  SOME_STRING,
  type Taint,
  type Value,
} from "../../../evaluate/domain/values.js"
import { replaced } from "../../../evaluate/library/text/replace.js"
import { toText } from "../../../evaluate/runtime/to-text.js"
import { callSpecial } from "./classes.js"
import { alternativesOf, isSequence, isText, slotIn } from "./kinds.js"
import type { Python } from "./python.js"

const SPELLINGS = new Map<unknown, string>([
  [undefined, "None"],
  [null, "None"],
  [true, "True"],
  [false, "False"],
])

/** The text of a container, which shows all that is in it. */
const shown = (value: Value): Value => concat(SOME_STRING, taintThrough([value], "repr") ?? "", SOME_STRING)

function textOfObject(python: Python, object: ObjectValue, site: Site): Value {
  const own = callSpecial(python, object, "__str__ __fspath__ __format__ __repr__", [], site)
  const inner = own ?? slotIn(object, "text")
  if (inner) return textOf(python, inner, site)
  const base = slotIn(object, "base")
  return base && (isText(base) || python.typeOf(base) === "exception") ? textOf(python, base, site) : shown(object)
}

const textsOfResults = new WeakMap<ApiValue, Value>()

const isUntested = ({ known }: Taint): boolean =>
  Object.entries(known).every(([name, limit]) => limit === undefined || name === "type" || name === "defined")

/** A package's result may be any of several texts. It is the same one each time, so a test of it holds at a later use. */
function textOfResult({ machine }: Python, result: ApiValue): Value {
  const [text, earlier] = [toText(machine, result), textsOfResults.get(result)]
  const [taints, before] = [taintsInText(text), earlier ? taintsInText(earlier) : []]
  const isSame = taints.every(({ origin }) => before.some((taint) => taint.origin === origin))
  if (earlier && isSame) return refresh(earlier)
  // What is known on this path must not be kept, as the result may be used on another.
  if (text.kind === "union" && taints.every(isUntested)) textsOfResults.set(result, text)
  return text
}

function textOfOption(python: Python, value: Value, site: Site): Value {
  if (value.kind === "literal") return literal(SPELLINGS.get(value.value) ?? String(value.value))
  if (value.kind === "object") return textOfObject(python, value, site)
  if (value.kind === "api") return textOfResult(python, value)
  return isSequence(value) ? shown(value) : toText(python.machine, value)
}

/** `str(value)`. */
export function textOf(python: Python, given: Value, site: Site): Value {
  const value = refresh(given)
  if (everyOption(value, isText)) return value
  const write = (option: Value): Value => textOfOption(python, option, site)
  if (alternativesOf(value).some(({ kind }) => kind === "object")) return python.machine.forEachOption(value, write)
  const isNumber = (option: Value): boolean =>
    option.kind === "literal" ? typeof option.value === "number" : option.kind === "unknown" && option.type === "number"
  return value.kind === "union" && everyOption(value, isNumber) ? SOME_STRING : mapOptions(value, write)
}

/** `repr(value)`. Its quotes hold in Python code, but neither in a shell nor in SQL. */
export function representationOf(python: Python, value: Value, site: Site): Value {
  return python.machine.forEachOption(value, (option) => {
    const own = callSpecial(python, option, "__repr__", [], site)
    const text = textOf(python, own ?? option, site)
    if (!isText(option) && (option.kind === "object" || isSequence(option) || !hasTaint(text))) return text
    const special: Value = { kind: "regex", pattern: String.raw`['\\]`, flags: "g" }
    const quoted = concat("'", replaced(python.machine, text, special, literal(String.raw`\$&`), true, site), "'")
    return python.hasPaths && !hasTaint(text) ? anyOf([quoted, SOME_STRING]) : quoted
  })
}

/** A value as a replacement field writes it. `how` is what follows the value there, such as `!r` or `:d`. */
export function formatted(python: Python, value: Value, how: string, site: Site): Value {
  if (/^![ra]/.test(how)) return representationOf(python, value, site)
  // Only a number takes these formats.
  if (/:[^%]*[bdeEfFgGnoxX%]$/.test(how) && !hasTaint(value)) return SOME_STRING
  if (/:[^%]*[deEfFgGn%]$/.test(how)) return SOME_STRING
  const text = textOf(python, value, site)
  return /:./.test(how) && !hasTaint(text) ? SOME_STRING : text
}
