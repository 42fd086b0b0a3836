import { concat } from "../domain/concat.js"
import { flatItems } from "../domain/items.js"
import { decided, judge, MAYBE, narrows, negated, type Outcomes, truthOf, verdict } from "../domain/outcomes.js"
import { NOTHING } from "../domain/constraints.js"
import { derive } from "../domain/taint.js"
import { mapOptions } from "../domain/union.js"
import {
  type Call,
  EMPTY_STRING,
  literal,
  type Native,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { importAt } from "../language/call-syntax.js"
import { itemsOf } from "../language/iteration.js"
import { toText } from "../language/to-text.js"
import { noteUse } from "../language/traces.js"
import type { Machine } from "../machine.js"
import { firstOf, firstText } from "./arguments.js"
import type { Functions } from "./functions.js"
import { newPromise, promiseAll, promiseAllSettled, promiseRace, REJECTED, resolved } from "./promises.js"
import { decoded, encoded } from "./text/changes.js"

/** Stays tied to its source, as a text is numeric once its `Number` has been shown to be a real one. */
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
      : option.kind === "text"
        ? decided(false)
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
  return pattern === undefined || flags === undefined ? UNKNOWN : { kind: "regex", pattern, flags }
}

function newError(machine: Machine, call: Call): Value {
  return machine.object(call, {
    message: call.args.length ? firstText(machine, call) : EMPTY_STRING,
    stack: SOME_STRING,
    name: SOME_STRING,
  })
}

/** `String.raw` and `dedent`, which put a template together as it stands. */
function plainTemplate(machine: Machine, call: Call): Value {
  if (!call.template && firstOf(call).kind !== "array") return firstText(machine, call)
  const strings = call.template?.map(literal) ?? flatItems(itemsOf(machine, firstOf(call), call))
  const values = call.template ? call.args : call.args.slice(1)
  return concat(
    ...strings.flatMap((text, at) => [text, values[at] ?? EMPTY_STRING].map((each) => toText(machine, each))),
  )
}

function format(machine: Machine, call: Call): Value {
  const [template, ...values] = call.args.map((value) => toText(machine, value))
  const pieces = stringOf(template)?.split(/(%[sdifjoO])/) ?? [template ?? EMPTY_STRING]
  const filled = pieces.map((piece, index) => {
    const value = index % 2 ? (values.shift() ?? piece) : piece
    return index % 2 && typeof piece === "string" && /[dif]/.test(piece) ? SOME_STRING : value
  })
  return concat(...filled, ...values.flatMap((value) => [" ", value]))
}

export const requireFunction = (machine: Machine): Native => ({
  kind: "native",
  run: (call) => importAt(machine, call, "require"),
})

/** Leaves the path without the throw that a caller could blame on the code. */
function exit(machine: Machine): Value {
  if (machine.task.kind !== "load") machine.state.dead = true
  return UNDEFINED
}

function assert(machine: Machine, call: Call): Value {
  return machine.when(
    firstOf(call),
    () => UNDEFINED,
    () => machine.throwAt(call),
  )
}

export const globalFunctions = (): Functions => ({
  String: (machine, call) => (call.args.length ? firstText(machine, call) : EMPTY_STRING),
  "String.raw dedent ts-dedent ts-dedent.dedent outdent common-tags.stripIndent": plainTemplate,
  Boolean: (_, call) => verdict(truthOf(firstOf(call))),
  "Number BigInt": toNumber,
  "Number.isInteger Number.isSafeInteger Number.isFinite isFinite": (_, call) => verdict(isNumber(firstOf(call))),
  isNaN: (_, call) => verdict(negated(isNumber(firstOf(call)))),
  "Number.isNaN": (_, call) =>
    verdict(
      judge(firstOf(call), (value) =>
        value.kind === "taint" && value.known.type === "number" ? negated(isNumber(value)) : MAYBE,
      ),
    ),
  "parseInt parseFloat Number.parseInt Number.parseFloat Date.now Date.parse performance.now Buffer.byteLength": () =>
    SOME_NUMBER,
  "Math.min Math.max Math.floor Math.ceil Math.round Math.trunc Math.abs Math.pow Math.sqrt Math.random": someNumber,
  "encodeURIComponent querystring.escape": (machine, call) => encoded(firstText(machine, call)),
  encodeURI: (machine, call) => encoded(firstText(machine, call), "-.!~*'();/?:@&=+$,#"),
  "decodeURIComponent decodeURI unescape": (machine, call) => decoded(firstText(machine, call), "%"),
  atob: (machine, call) => decoded(firstText(machine, call)),
  RegExp: newRegex,
  "Error TypeError RangeError SyntaxError": newError,
  Promise: newPromise,
  "Promise.resolve": (_, call) => resolved(firstOf(call)),
  "Promise.reject": () => REJECTED,
  "Promise.all": promiseAll,
  "Promise.race Promise.any": promiseRace,
  "Promise.allSettled": promiseAllSettled,
  "util.promisify": (_, call) => firstOf(call),
  "util.format": format,
  "module.createRequire": requireFunction,
  "process.exit": exit,
  "assert assert.ok assert.strict assert/strict assert/strict.ok tiny-invariant invariant": assert,
  // OpenCode's helpers are there for their types, and give back what they are given.
  "@opencode-ai/plugin.tool @opencode-ai/plugin/tool.tool": (_, call) => firstOf(call),
  "@opencode/plugin.Plugin.define @opencode/plugin/effect.Plugin.define @opencode/plugin/promise.Plugin.define": (
    _,
    call,
  ) => firstOf(call),
})
