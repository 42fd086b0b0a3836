import type { Site } from "../../../evaluate/domain/code.js"
import { anyItem, repeated } from "../../../evaluate/domain/items.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  literal,
  NULL,
  type RegexValue,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { capturesOf } from "../../../evaluate/library/patterns/constraints.js"
import { regexMethod } from "../../../evaluate/library/strings.js"
import { reshaped } from "../../../evaluate/library/text/changes.js"
import { capturedFrom } from "../../../evaluate/library/text/matching.js"
import { charLimits, somePart } from "../../../evaluate/library/text/parts.js"
import { replaced } from "../../../evaluate/library/text/replace.js"
import { getComputed, getMember } from "../../../evaluate/runtime/members.js"
import { amended } from "../../../util/quick.js"
import { alternativesOf, isText, orNone, slot, tuple } from "../runtime/kinds.js"
import type { Arguments, Body, Method, Python, Table, TypeTables } from "../runtime/python.js"
import { escapedForRegex, evaluatorMethod, regex, returns, textAt } from "./shared.js"
import { splitAt } from "./splitting.js"

/** The flags of `re` are numbers. `x` is applied here, and the others are JavaScript's too. */
export const REGEX_FLAGS: Table<number> = {
  "re.I re.IGNORECASE": 2,
  "re.M re.MULTILINE": 8,
  "re.S re.DOTALL": 16,
  "re.U re.UNICODE": 32,
  "re.X re.VERBOSE": 64,
  "re.A re.ASCII": 256,
}
const FLAG_LETTERS = Object.entries({ i: 2, m: 8, s: 16, x: 64 })

/** An escape, a class, or a token that is spelt differently in JavaScript. */
const TOKEN = /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?P<|\(\?P=(\w+)\)|\(\?#[^)]*\)|\(\?>|[*+?]\+|\{,|#.*|\s/g
const SPELLINGS: Record<string, string> = {
  "\\A": "^",
  "\\Z": "$",
  "\\z": "$",
  "(?P<": "(?<",
  "(?>": "(?:",
  "{,": "{0,",
}

/**
 * The same pattern in JavaScript's syntax. Python's `$` also matches before a last line break, which is left out of
 * account: nothing of the model's can follow that break.
 */
function translated(source: string, flagBits: number): RegexValue {
  const [inline = "", letters = ""] = /^\s*\(\?([aiLmsux]+)\)/.exec(source) ?? []
  const flags = FLAG_LETTERS.filter(([letter, bit]) => flagBits & bit || letters.includes(letter)).map(
    ([letter]) => letter,
  )
  const spelt = (token: string, group: string | undefined): string => {
    if (group) return `\\k<${group}>`
    if (token.startsWith("(?#")) return ""
    if (/^[#\s]/.test(token)) return flags.includes("x") ? "" : token.charAt(0) + token.slice(1).replace(TOKEN, spelt)
    if (token.startsWith("[")) return token.replace(/^(\[\^?)\]/, "$1\\]")
    return SPELLINGS[token] ?? (/^[*+?]\+$/.test(token) ? token.charAt(0) : token)
  }
  return regex(source.slice(inline.length).replace(TOKEN, spelt), flags.filter((letter) => letter !== "x").join(""))
}

/** A pattern that is not constant, or whose flags are not, is one that is not known. */
function compiled(source: Value, flags: Value | undefined): Value {
  const bits = flags ? constantOf(flags) : 0
  return mapOptions(source, (option) => {
    const text = stringOf(option)
    return option.kind === "regex"
      ? option
      : text !== undefined && typeof bits === "number"
        ? translated(text, bits)
        : UNKNOWN
  })
}

function anchored(pattern: Value, atEnd: boolean): Value {
  if (pattern.kind !== "regex") return pattern
  const source = pattern.pattern
  const whole = source.includes("|") ? `(?:${source})` : source
  const end = atEnd && !/(?<!\\)\$$/.test(whole) ? "$" : ""
  return amended(pattern, { pattern: `${whole.startsWith("^") ? "" : "^"}${whole}${end}` })
}

const MAY_SKIP_GROUP = /\)(?:[?*]|\{0)|\|/

function asMatch(python: Python, found: Value, pattern: Value, site: Site): Value {
  const isOptional = pattern.kind !== "regex" || MAY_SKIP_GROUP.test(pattern.pattern)
  return mapOptions(found, (groups) =>
    groups.kind === "array" ? python.make("match", site, { groups, skipped: isOptional ? NULL : undefined }) : groups,
  )
}

const search =
  (prepare: (pattern: Value) => Value): Method =>
  (python, pattern, args) => {
    const text = textAt(python, args, 0, "string")
    const call = args.with([text])
    // A search from a later position shows nothing of the whole text.
    const used = args.values.length > 1 ? UNKNOWN : prepare(pattern)
    return asMatch(python, regexMethod(python.machine, used, "exec", python.argumentsAt(call, [text]).call), used, args)
  }

const global = (pattern: Value): Value =>
  pattern.kind === "regex" ? amended(pattern, { flags: `${pattern.flags}g` }) : pattern

/** Calls a replacer with a match object, where the evaluator passes the groups one by one. */
const runReplacer: Body = (python, args, [replacer = UNKNOWN, pattern = UNKNOWN]) => {
  const captures = pattern.kind === "regex" ? capturesOf(pattern) : [{ name: undefined }, { name: undefined }]
  const values = captures.map((_, index) => args.values[index] ?? UNDEFINED)
  const named = captures.flatMap(({ name }, index) => (name ? [[name, values[index] as Value] as const] : []))
  const { machine } = python
  const groups = amended(machine.array(values, args), {
    named: machine.object(args, { groups: machine.object(args, Object.fromEntries(named)) }),
  })
  return python.text(python.invoke(replacer, [asMatch(python, groups, pattern, args)], args), args)
}

const TEMPLATE_ESCAPES: Record<string, string> = { "\\\\": "\\", "\\n": "\n", "\\t": "\t", $: "$$" }

/** `\1` and `\g<1>` become `$1`, and the whole match or a named group becomes `$&`. */
const asTemplate = (text: string): string =>
  text.replace(/\\(\d)|\\g<(\w+)>|\\[\\nt]|\$(?=[$&\d])/g, (escape, digit?: string, name = digit) =>
    name === undefined ? (TEMPLATE_ESCAPES[escape] ?? escape) : /^[1-9]$/.test(name as string) ? `$${name}` : "$&",
  )

const substitute: Method = (python, pattern, args) => {
  const [given, text] = [args.at(0, "repl") ?? UNKNOWN, textAt(python, args, 1, "string")]
  const isCode = alternativesOf(given).some(
    (option) => !isText(option) && option.kind !== "taint" && option.kind !== "unknown",
  )
  const replacement = isCode
    ? python.native(runReplacer, given, pattern)
    : mapOptions(given, (option) => (option.kind === "literal" ? literal(asTemplate(String(option.value))) : option))
  const count = args.at(2, "count")
  const isLimited = count !== undefined && constantOf(count) !== 0
  const result = replaced(python.machine, text, isLimited ? pattern : global(pattern), replacement, false, args)
  return isLimited && constantOf(count) !== 1 && !hasTaint(result) ? SOME_STRING : result
}

const findAll: Method = (python, pattern, args) => {
  const text = textAt(python, args, 0, "string")
  const [whole = SOME_STRING, ...groups] =
    pattern.kind === "regex" ? capturedFrom(text, pattern, true) : [somePart(text, { key: "found", down: charLimits })]
  const found = groups.length > 1 ? tuple(python, groups, args) : (groups[0] ?? whole)
  return python.machine.array([repeated(found)], args)
}

const PATTERN_METHODS: Table<Method> = {
  search: search((pattern) => pattern),
  match: search((pattern) => anchored(pattern, false)),
  fullmatch: search((pattern) => anchored(pattern, true)),
  findall: findAll,
  finditer: (python, pattern, args) => {
    const all = evaluatorMethod(python, textAt(python, args, 0, "string"), "matchAll", [global(pattern)], args)
    return python.machine.array([repeated(asMatch(python, anyItem(python.items(all, args)), pattern, args))], args)
  },
  sub: substitute,
  subn: (python, pattern, args) => tuple(python, [substitute(python, pattern, args), SOME_NUMBER], args),
  split: (python, pattern, args) => {
    const text = textAt(python, args, 0, "string")
    // A group keeps the separators among the pieces, and a limit leaves them in the last.
    const isPlain = pattern.kind === "regex" && capturesOf(pattern).length === 1 && !args.at(1, "maxsplit")
    return isPlain ? splitAt(python, text, pattern, args) : findAll(python, UNKNOWN, args)
  },
}

export const patternMethods = (): Table<Method> => PATTERN_METHODS

/** Where each function of `re` takes its flags, counted without the pattern. */
const FLAGS_AT: Record<string, number> = { sub: 3, subn: 3, split: 2 }

const withPattern =
  (name: string, method: Method): Body =>
  (python, args) => {
    const rest = args.with(args.items.slice(1))
    const index = FLAGS_AT[name] ?? 1
    const pattern = compiled(args.at(0, "pattern") ?? UNKNOWN, rest.at(index, "flags"))
    return python.machine.forEachOption(pattern, (each) => method(python, each, rest.with(rest.items.slice(0, index))))
  }

export const regexFunctions = (): Table<Body> => ({
  ...Object.fromEntries(
    Object.entries(PATTERN_METHODS).map(([name, method]) => [`re.${name} regex.${name}`, withPattern(name, method)]),
  ),
  "re.compile regex.compile": (_, args) => compiled(args.at(0, "pattern") ?? UNKNOWN, args.at(1, "flags")),
  "re.escape": (python, args) =>
    mapOptions(textAt(python, args), (text) =>
      text.kind === "literal" ? literal(escapedForRegex(String(text.value))) : reshaped(text, "escape"),
    ),
})

function groupOf(python: Python, match: Value, key: Value, site: Site): Value {
  const { machine } = python
  const groups = slot(match, "groups")
  const found = mapOptions(key, (option) =>
    getComputed(machine, isText(option) ? getMember(machine, groups, "groups", site) : groups, option, site),
  )
  const maySkip = constantOf(key) !== 0 && slot(match, "skipped") === NULL && found.kind !== "literal"
  return refresh(orNone(maySkip ? anyOf([found, NULL]) : found))
}

function allGroups(python: Python, match: Value, args: Arguments): Value {
  const items = python.items(slot(match, "groups"), args).slice(1)
  const each = items.map((item, index) =>
    item.kind === "segment" ? item : groupOf(python, match, literal(index + 1), args),
  )
  return tuple(python, each, args)
}

export const regexTypes = (): TypeTables => ({
  match: {
    group: (python, match, args) => {
      const groups = args.values.map((key) => groupOf(python, match, key, args))
      return groups.length > 1 ? tuple(python, groups, args) : (groups[0] ?? groupOf(python, match, literal(0), args))
    },
    groups: allGroups,
    groupdict: ({ machine }, match, args) => getMember(machine, slot(match, "groups"), "groups", args),
    "start end": returns(SOME_NUMBER),
    span: (python, _, args) => tuple(python, [SOME_NUMBER, SOME_NUMBER], args),
  },
})
