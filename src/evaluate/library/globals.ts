import { amended } from "../../util/quick.js"
import { concat } from "../domain/concat.js"
import { NOTHING } from "../domain/constraints.js"
import { flatItems } from "../domain/items.js"
import { judge, MAYBE, narrows, negated, NO, type Outcomes, truthOf, verdict } from "../domain/outcomes.js"
import { derive } from "../domain/taint.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { anyOf, mapOptions } from "../domain/union.js"
import {
  type Call,
  constantOf,
  EMPTY_STRING,
  isPrimitive,
  literal,
  type Native,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { callAt, type Machine } from "../machine.js"
import { globalApi } from "../runtime/api-names.js"
import { mayThrowQuoting } from "../runtime/exceptions.js"
import { itemsOf } from "../runtime/iteration.js"
import { getMember } from "../runtime/members.js"
import { natively } from "../runtime/natives.js"
import { computedCode, mayBeSum } from "../runtime/operators.js"
import { anyTextOf, toText } from "../runtime/to-text.js"
import { noteUse } from "../runtime/traces.js"
import { firstOf, firstText, type Functions, type LibraryFunction } from "./arguments.js"
import { decoded, encoded, encodedAs, fromCharacterCodes } from "./text/codecs.js"

/** The number stays derived from its text: once `Number(text)` is known not to be NaN, the text itself is harmless. */
function toNumber(_: Machine, call: Call): Value {
  return mapOptions(firstOf(call), (value) => {
    if (value.kind !== "taint") return value.kind === "literal" ? literal(Number(value.value)) : SOME_NUMBER
    return derive(value, {
      key: "Number",
      down: () => ({ type: "number", defined: true }),
      up: ({ type, truthy }) => (type === "number" || truthy ? { chosen: true } : NOTHING),
    })
  })
}

function isNumber(value: Value): Outcomes {
  return judge(value, (option) =>
    option.kind === "taint"
      ? narrows(option, { type: "number", defined: true }, NOTHING)
      : option.kind === "text" && !mayBeSum(option)
        ? NO
        : MAYBE,
  )
}

function someNumber(machine: Machine, { args }: Call): Value {
  for (const value of args) noteUse(machine, value)
  return SOME_NUMBER
}

function newRegex(machine: Machine, call: Call): Value {
  const source = firstOf(call)
  const pattern = source.kind === "regex" ? source.pattern : stringOf(toText(machine, source))
  const flags = call.args[1] ? stringOf(call.args[1]) : source.kind === "regex" ? source.flags : ""
  if (pattern !== undefined && flags !== undefined) return { kind: "regex", pattern, flags }
  const text = toText(machine, source)
  mayThrowQuoting(machine, taintsInText(text))
  return amended(machine.object(call, { source: text }), { builtIn: "RegExp" })
}

export function newError(machine: Machine, call: Call, more?: Record<string, Value>): Value {
  const message = call.args.length ? firstText(machine, call) : EMPTY_STRING
  const cause = call.args[1] && { cause: getMember(machine, call.args[1], "cause", call) }
  return machine.object(call, {
    message,
    stack: hasTaint(message) ? concat(SOME_STRING, message, SOME_STRING) : SOME_STRING,
    name: SOME_STRING,
    ...cause,
    ...more,
  })
}

/** `String.raw` and `dedent`, which put a template together as it stands. */
function plainTemplate(machine: Machine, call: Call): Value {
  const first = firstOf(call)
  const given = first.kind === "object" ? getMember(machine, first, "raw", call) : first
  if (!call.template && given.kind !== "array") return concat(...call.args.map((value) => toText(machine, value)))
  const strings = call.template?.map(literal) ?? flatItems(itemsOf(machine, given, call))
  const values = call.template ? call.args : call.args.slice(1)
  return concat(
    ...strings.flatMap((text, at) => [text, values[at] ?? EMPTY_STRING].map((each) => toText(machine, each))),
  )
}

function format(machine: Machine, call: Call): Value {
  // An object is printed with all its fields.
  const shown = (value: Value): Value =>
    isPrimitive(value) || value.kind === "api"
      ? toText(machine, value)
      : anyOf([toText(machine, value), anyTextOf(value)])
  const [template, ...values] = call.args.map((value) => mapOptions(value, shown))
  const pieces = stringOf(template)?.split(/(%[sdifjoO])/) ?? [template ?? EMPTY_STRING]
  const filled = pieces.map((piece, index) => {
    const value = index % 2 ? (values.shift() ?? piece) : piece
    return index % 2 && typeof piece === "string" && /[dif]/.test(piece) ? SOME_STRING : value
  })
  return concat(...filled, ...values.flatMap((value) => [" ", value]))
}

export function importAt(machine: Machine, importCall: Call, form: "require" | "dynamic"): Value {
  return machine.forEachOption(importCall.args[0] ?? literal(""), (option) => {
    const specifier = stringOf(option)
    if (specifier !== undefined) return machine.semantics.importModule(specifier, importCall, form)
    // The file that a computed name leads to may be one of the project's, which was then not read.
    const loaded = machine.call(globalApi(machine, form === "dynamic" ? "import" : "require"), importCall)
    return loaded.kind === "api" && !hasTaint(option) ? amended(loaded, { unresolved: "a computed import" }) : loaded
  })
}

export const requireFunction = (machine: Machine): Native => ({
  kind: "native",
  run: natively(machine, runRequire),
})

const runRequire = (machine: Machine, call: Call): Value => importAt(machine, call, "require")

/** `process.exit` ends the path. It is not a throw: no `catch` stops it, and it is no hook's refusal. */
function exit(machine: Machine): Value {
  if (machine.task.kind !== "load") machine.state.dead = true
  return UNDEFINED
}

/** `new Boolean(false)` is a truthy object, so a test of it may go either way. */
const boxedIfNew =
  (convert: LibraryFunction): LibraryFunction =>
  (machine, call) =>
    call.isNew ? anyOf([convert(machine, call), UNKNOWN]) : convert(machine, call)

export const globalFunctions = (): Functions => ({
  String: boxedIfNew((machine, call) => (call.args.length ? firstText(machine, call) : EMPTY_STRING)),
  "String.raw dedent ts-dedent ts-dedent.dedent outdent common-tags.stripIndent": plainTemplate,
  Boolean: boxedIfNew((_, call) => verdict(truthOf(firstOf(call)))),
  "Number BigInt": toNumber,
  "Number.isInteger Number.isSafeInteger Number.isFinite isFinite": (_, call) => verdict(isNumber(firstOf(call))),
  isNaN: (_, call) => verdict(negated(isNumber(firstOf(call)))),
  "Number.isNaN": (_, call) =>
    verdict(
      judge(firstOf(call), (value) =>
        value.kind === "taint" && value.known.type === "number" ? negated(isNumber(value)) : MAYBE,
      ),
    ),
  // `parseInt(digits, 16)` reads a character code as often as a count.
  "parseInt Number.parseInt": (machine, call) =>
    call.args[1] && constantOf(call.args[1]) !== 10
      ? (computedCode(taintsInText(firstText(machine, call))) ?? SOME_NUMBER)
      : SOME_NUMBER,
  "parseFloat Number.parseFloat Date.now Date.parse performance.now Buffer.byteLength": () => SOME_NUMBER,
  "Math.min Math.max Math.floor Math.ceil Math.round Math.trunc Math.abs Math.pow Math.sqrt Math.random": someNumber,
  "encodeURIComponent querystring.escape": (machine, call) => encoded(firstText(machine, call)),
  encodeURI: (machine, call) => encoded(firstText(machine, call), "-.!~*'();/?:@&=+$,#"),
  "decodeURIComponent decodeURI unescape": (machine, call) => decoded(firstText(machine, call), "%", "%"),
  atob: (machine, call) => decoded(firstText(machine, call), "base64"),
  btoa: (machine, call) => encodedAs(firstText(machine, call), "base64"),
  "String.fromCharCode String.fromCodePoint": (_, call) => fromCharacterCodes(call.items),
  RegExp: newRegex,
  "Error TypeError RangeError SyntaxError ReferenceError URIError EvalError DOMException": (machine, call) =>
    newError(machine, call),
  AggregateError: (machine, call) => newError(machine, callAt(call, call.args.slice(1)), { errors: firstOf(call) }),
  "util.format": format,
  "module.createRequire": requireFunction,
  "process.getBuiltinModule": (machine, call) => importAt(machine, call, "require"),
  "process.exit": exit,
})
