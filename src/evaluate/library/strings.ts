import { amended } from "../../util/quick.js"
import { concat } from "../domain/concat.js"
import { repeated } from "../domain/items.js"
import { verdict } from "../domain/outcomes.js"
import { hasTaint, taintsInText } from "../domain/text-taints.js"
import { anyOf } from "../domain/union.js"
import {
  type Call,
  constantOf,
  EMPTY_STRING,
  isCallable,
  literal,
  NULL,
  optionsOf,
  POSITIVE,
  SOME_BOOLEAN,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { callAt, type Machine } from "../machine.js"
import { withoutNullish } from "../runtime/members.js"
import { toText } from "../runtime/to-text.js"
import { firstText } from "./arguments.js"
import { basename } from "./paths.js"
import { capturesOf } from "./patterns/constraints.js"
import { slicedItems } from "./slices.js"
import { characterAt, compatibilityForm, orPastTheEnd, recased, reshaped, sliced, trimmed } from "./text/changes.js"
import { characterCode } from "./text/codecs.js"
import { findsFolders, fromLastSlash, lastIndexOf } from "./text/last-segment.js"
import { match, matchAll } from "./text/matching.js"
import { charLimits, somePart } from "./text/parts.js"
import { replaced } from "./text/replace.js"
import { piecesOf } from "./text/split.js"
import { endsWith, includes, indexOf, matches, matchesUnknown, startsWith } from "./text/tests.js"
import { callUnknownMethod } from "./unknown-calls.js"

type Method = (machine: Machine, text: Value, call: Call) => Value

const replace =
  (all: boolean): Method =>
  (machine, text, call) =>
    machine.forEachOption(call.args[0] ?? UNDEFINED, (pattern) => {
      const [, replacement = UNDEFINED] = call.args
      if (findsFolders(pattern) && stringOf(replacement) === "" && taintsInText(text).length) return basename(text)
      const withOne = (each: Value): Value => replaced(machine, text, pattern, each, all, call)
      return optionsOf(replacement).some(({ value }) => isCallable(value))
        ? machine.forEachOption(replacement, withOne)
        : withOne(replacement)
    })

const slice =
  (how: "slice" | "substring"): Method =>
  (machine, text, call) =>
    fromLastSlash(machine, text, call) ?? sliced(text, call.args, how, `@${call.node.pos}`)

/** What a pattern that is not known may find, in any of its groups. */
function someMatch(machine: Machine, text: Value, call: Call): Value {
  const found = (): Value => {
    const part = somePart(text, { key: `match @${call.node.pos}`, on: "part", down: charLimits })
    const groups = machine.object(call)
    groups.others.current = part
    return amended(machine.array([part, repeated(part)], call), {
      named: machine.object(call, { groups, input: text }),
    })
  }
  return machine.when(matchesUnknown(text, call), found, () => NULL)
}

const matchWith: Method = (machine, text, call) =>
  machine.forEachOption(call.args[0] ?? UNDEFINED, (pattern) =>
    pattern.kind === "regex"
      ? match(machine, text, pattern, call, pattern.flags.includes("g"))
      : someMatch(machine, text, call),
  )

function split(machine: Machine, text: Value, call: Call): Value {
  const [separator = UNDEFINED, limit = UNDEFINED] = call.args
  // What a group in the separator captures is among the pieces too, so that no character is sure to be gone.
  const keepsSeparators = separator.kind === "regex" && hasTaint(text) && capturesOf(separator).length > 1
  const items = piecesOf(machine, text, keepsSeparators ? UNKNOWN : separator)
  if (limit !== UNDEFINED) return machine.array(slicedItems(UNKNOWN, items, callAt(call, [literal(0), limit])), call)
  if (keepsSeparators) return machine.array(items, call)
  return amended(machine.array(items, call), { split: { text, separator, items } })
}

function repeat(text: Value, count: Value | undefined): Value {
  const [constant, times] = [stringOf(text), count?.kind === "literal" ? Number(count.value) : NaN]
  return constant !== undefined && times >= 0 && constant.length * times < 10_000
    ? literal(constant.repeat(times))
    : reshaped(text, "repeat")
}

/** What a text is padded with, where that is tainted. */
function padding(machine: Machine, { args: [, filler = EMPTY_STRING] }: Call): Value {
  const text = toText(machine, filler)
  return hasTaint(text) ? reshaped(text, "repeat") : EMPTY_STRING
}

/** After `if (folder === "/")`, a test for the prefix `/` is one for that folder. */
function prefixOf(machine: Machine, call: Call): Value {
  const prefix = firstText(machine, call)
  return stringOf(prefix) === "/" && machine.folderIsRoot.value.contained ? concat(SOME_STRING, "/") : prefix
}

/** A test that is given a position, as in `includes("'", 1)`, skips part of the text and so shows nothing of it. */
const ofWholeText =
  (test: Method, wholeAt?: number): Method =>
  (machine, text, call) =>
    call.args.length > 1 && (wholeAt === undefined || constantOf(call.args[1]) !== wholeAt)
      ? SOME_BOOLEAN
      : test(machine, text, call)

const METHODS: Record<string, Method> = {
  startsWith: ofWholeText((machine, text, call) => verdict(startsWith(text, prefixOf(machine, call), call)), 0),
  endsWith: ofWholeText((machine, text, call) => verdict(endsWith(text, firstText(machine, call), call))),
  includes: ofWholeText((machine, text, call) => verdict(includes(text, firstText(machine, call), call)), 0),
  indexOf: (machine, text, call) =>
    call.args.length > 1 ? SOME_NUMBER : indexOf(text, firstText(machine, call), call),
  search: (machine, text, call) => {
    const [pattern] = call.args
    return pattern?.kind === "regex"
      ? verdict(matches(machine, text, pattern, call), anyOf([literal(0), POSITIVE]), literal(-1))
      : SOME_NUMBER
  },
  match: matchWith,
  matchAll: (machine, text, call) =>
    call.args[0]?.kind === "regex"
      ? matchAll(machine, text, call.args[0], call)
      : machine.array([repeated(withoutNullish(someMatch(machine, text, call)))]),
  trim: (_, text) => trimmed(text, "trim"),
  trimStart: (_, text) => trimmed(text, "trimStart"),
  trimEnd: (_, text) => trimmed(text, "trimEnd"),
  toLowerCase: (_, text) => recased(text, "toLowerCase"),
  toUpperCase: (_, text) => recased(text, "toUpperCase"),
  toLocaleLowerCase: (_, text) => recased(text, "toLowerCase"),
  toLocaleUpperCase: (_, text) => recased(text, "toUpperCase"),
  slice: slice("slice"),
  substring: slice("substring"),
  substr: (machine, text, call) =>
    fromLastSlash(machine, text, call) ??
    sliced(
      text,
      [call.args[0] ?? literal(0), ...(call.args.length > 1 ? [SOME_NUMBER] : [])],
      "slice",
      `@${call.node.pos}`,
    ),
  charAt: (_, text, { args }) => characterAt(text, args[0] ?? literal(0)),
  at: (_, text, { args }) => orPastTheEnd(characterAt(text, args[0] ?? literal(0))),
  replace: replace(false),
  replaceAll: replace(true),
  split,
  concat: (machine, text, { args }) => concat(text, ...args.map((value) => toText(machine, value))),
  repeat: (_, text, { args }) => repeat(text, args[0]),
  padStart: (machine, text, call) => concat(padding(machine, call), reshaped(text, "pad")),
  padEnd: (machine, text, call) => concat(reshaped(text, "pad"), padding(machine, call)),
  normalize: (_, text, { args: [form] }) =>
    !form || /^NF[CD]$/.test(stringOf(form) ?? "") ? reshaped(text, "normalize") : compatibilityForm(text),
  trimLeft: (_, text) => trimmed(text, "trimStart"),
  trimRight: (_, text) => trimmed(text, "trimEnd"),
  toWellFormed: (_, text) => text,
  toFixed: () => SOME_STRING,
  lastIndexOf: (_, text, call) => lastIndexOf(text, call),
  charCodeAt: (_, text) => characterCode(text),
  codePointAt: (_, text) => characterCode(text),
  localeCompare: () => SOME_NUMBER,
}

const METHODS_BY_NAME = new Map(Object.entries(METHODS))

export const stringMethod = (name: string): Method | undefined => METHODS_BY_NAME.get(name)

/** `test` and `exec`, on a regex or on something that must be one. */
export function regexMethod(machine: Machine, regex: Value, name: string, call: Call): Value {
  if (name !== "test" && name !== "exec") return callUnknownMethod(machine, regex, name, call)
  const exact = machine.task.replay?.method(regex, name, call)
  if (exact) return exact
  const text = firstText(machine, call)
  if (regex.kind !== "regex") return name === "test" ? matchesUnknown(text, call) : someMatch(machine, text, call)
  return name === "test" ? verdict(matches(machine, text, regex, call)) : match(machine, text, regex, call, false)
}
