import { charsOf } from "../../../evaluate/charset.js"
import type { Site } from "../../../evaluate/domain/code.js"
import { concat, partsOf, textOf } from "../../../evaluate/domain/concat.js"
import { admitsAny, ALWAYS } from "../../../evaluate/domain/constraints.js"
import { itemAt, optionalItem, repeated, segment } from "../../../evaluate/domain/items.js"
import { mapTaints } from "../../../evaluate/domain/refresh.js"
import { type FlatPart, textShapes } from "../../../evaluate/domain/shapes.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import { anyOf } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  EMPTY_STRING,
  type Item,
  literal,
  SOME_STRING,
  stringOf,
  type Taint,
  type Value,
} from "../../../evaluate/domain/values.js"
import { basename } from "../../../evaluate/library/paths.js"
import { trimmed } from "../../../evaluate/library/text/changes.js"
import { charLimits, deriveText, somePart } from "../../../evaluate/library/text/parts.js"
import { replaced } from "../../../evaluate/library/text/replace.js"
import { piecesOf } from "../../../evaluate/library/text/split.js"
import { joinText } from "../../../evaluate/runtime/to-text.js"
import { flatMapItems } from "../../../evaluate/runtime/walking.js"
import { amended } from "../../../util/quick.js"
import { tuple } from "../runtime/kinds.js"
import type { Body, Method, Python, Table } from "../runtime/python.js"
import { evaluatorMethod, regex, textAt } from "./shared.js"

const SPACES = regex(String.raw`\s+`)
const LINE_ENDS = regex(String.raw`\r\n|\n|\r`)

/** `text.split(separator)`, which remembers its source so that joining it again reads as a replacement. */
export const splitAt = (python: Python, text: Value, separator: Value, site: Site): Value =>
  evaluatorMethod(python, text, "split", [separator], site)

function withoutEmpty({ machine }: Python, text: Value, separator: Value, site: Site): Value {
  const pieces = piecesOf(machine, text, separator).filter((piece) => piece.kind !== "literal" || piece.value !== "")
  return machine.array(stringOf(text) === undefined ? pieces.map(mayBeGone) : pieces, site)
}

/** An empty text has no first word. */
const mayBeGone = (piece: Item): Item => (piece.kind === "unknown" ? optionalItem(piece) : piece)

/** What is left on one side of a cut. It can hold the separator, unlike a piece. */
const remainder = (text: Value, { node }: Site, side: string): Value =>
  somePart(text, { key: `${side} @${node.pos}-${node.end}`, on: "part", down: charLimits })

/** The texts before and after the first separator, or with `fromEnd` the last. */
function cut(python: Python, text: Value, separator: Value, fromEnd: boolean, site: Site): [Value, Value] {
  const [parts, mark] = [partsOf(text), stringOf(separator)]
  const edge = fromEnd ? parts.at(-1) : parts[0]
  const at = mark && typeof edge === "string" ? (fromEnd ? edge.lastIndexOf(mark) : edge.indexOf(mark)) : -1
  if (mark && typeof edge === "string" && at >= 0) {
    const [before, after] = [edge.slice(0, at), edge.slice(at + mark.length)]
    return fromEnd
      ? [textOf([...parts.slice(0, -1), before]), literal(after)]
      : [literal(before), textOf([after, ...parts.slice(1)])]
  }
  if (!hasTaint(text)) return [SOME_STRING, SOME_STRING]
  if (fromEnd) return [remainder(text, site, "before"), mark === "/" ? basename(text) : remainder(text, site, "after")]
  return [itemAt(piecesOf(python.machine, text, separator), 0), remainder(text, site, "after")]
}

const split =
  (fromEnd: boolean): Method =>
  (python, text, args) => {
    const [given, limit] = [args.given(0, "sep"), args.given(1, "maxsplit")]
    const [whole, separator] = given ? [text, python.text(given, args)] : [trimmed(text, "trim"), SPACES]
    const most = limit ? Number(constantOf(limit) ?? Infinity) : -1
    const [constant, mark] = [stringOf(text), stringOf(separator)]
    if (most < 0 || (constant !== undefined && mark && constant.split(mark).length <= most + 1))
      return given ? splitAt(python, text, separator, args) : withoutEmpty(python, whole, SPACES, args)
    const [before, after] = cut(python, whole, separator, fromEnd, args)
    if (most === 1 && constant !== undefined && mark) return python.machine.array([before, after], args)
    const more = (piece: Value): Item =>
      most === 1 ? optionalItem(piece) : repeated(hasTaint(piece) ? piece : SOME_STRING)
    return python.machine.array(fromEnd ? [more(before), after] : [before, more(after)], args)
  }

const partition =
  (fromEnd: boolean): Method =>
  (python, text, args) => {
    const separator = textAt(python, args)
    const [before, after] = cut(python, text, separator, fromEnd, args)
    return tuple(python, [before, anyOf([separator, EMPTY_STRING]), after], args)
  }

export function joined(python: Python, list: Value, separator: Value, site: Site): Value {
  const { machine } = python
  const items = python.items(list, site)
  const source = list.kind === "array" && list.split?.items === items ? list.split : undefined
  if (source) return replaced(machine, source.text, source.separator, separator, true, site)
  return joinText(machine, items, separator)
}

export const splittingMethods = (): Table<Method> => ({
  split: split(false),
  rsplit: split(true),
  partition: partition(false),
  rpartition: partition(true),
  splitlines: (python, text, args) =>
    args.given(0, "keepends") && hasTaint(text)
      ? python.machine.array([repeated(remainder(text, args, "line"))], args)
      : python.machine.array(piecesOf(python.machine, text, LINE_ENDS), args),
  join: (python, separator, args) => joined(python, args.first, separator, args),
})

const QUOTE = literal("'")
const QUOTE_INSIDE_QUOTES = literal(`'"'"'`)

/** `shlex.quote`. Text that is quoted a second time is meant for a second shell, as behind `ssh`. */
function quoted({ machine }: Python, text: Value, site: Site): Value {
  if (/^[\w@%+=:,./-]+$/.test(stringOf(text) ?? "")) return text
  const twice = (taint: Taint): Taint =>
    taint.known.singleQuotesEscaped
      ? deriveText(taint, { key: "quoted twice", down: (known) => amended(known, { safeFor: ["shell"] }) })
      : taint
  return concat("'", replaced(machine, mapTaints(text, twice), QUOTE, QUOTE_INSIDE_QUOTES, true, site), "'")
}

/** Without its quotes, a word may start with any of its characters. */
const unquoted = (taint: Taint): Taint =>
  admitsAny(taint.known.alphabet, `'"\\`) ? deriveText(taint, { key: "unquoted", down: charLimits }) : taint

/** The words that a shell would make of one shape of a text, with no expansion. */
function shellWords({ machine }: Python, shape: readonly FlatPart[]): Item[] {
  const words: Item[] = []
  let word: FlatPart[] | undefined
  let later: Item[] = []
  let quote = ""
  const endWord = (): void => {
    words.push(...(word ? [textOf(word)] : []), ...later)
    ;[word, later] = [undefined, []]
  }
  const addConstant = (text: string): void => {
    for (const [token] of text.matchAll(/\\.|\s+|[^\s'"\\]+|./gs)) {
      if (!quote && /^\s/.test(token)) endWord()
      else if (token === quote || (!quote && /^['"]$/.test(token))) [quote, word] = [quote ? "" : token, word ?? []]
      else (word ??= []).push(token.startsWith("\\") && quote !== "'" ? token.slice(1) : token)
    }
  }
  for (const part of shape) {
    if (typeof part === "string") addConstant(part)
    else if (part.kind !== "taint") (word ??= []).push(part)
    else if (quote === "'" && part.known.singleQuotesEscaped)
      (word ??= []).push(
        deriveText(part, { key: "word", down: (known) => amended(known, { singleQuotesEscaped: undefined }) }),
      )
    else if (!((part.known.alphabet ?? -1n) & charsOf(quote || " \t\n"))) (word ??= []).push(part)
    else {
      const [first, ...rest] = piecesOf(machine, unquoted(part), SPACES)
      ;(word ??= []).push(first as Taint)
      later.push(...rest)
    }
  }
  endWord()
  return words
}

export const splittingFunctions = (): Table<Body> => ({
  "shlex.quote pipes.quote": (python, args) => quoted(python, textAt(python, args), args),
  "shlex.join": (python, args) => {
    const words = flatMapItems(python.machine, python.items(args.first, args), args, (word) => [
      quoted(python, python.text(word, args), args),
    ])
    return joinText(python.machine, words, literal(" "))
  },
  "subprocess.list2cmdline": (python, args) => joined(python, args.first, literal(" "), args),
  "shlex.split": (python, args) => {
    const lists = textShapes(textAt(python, args)).map((shape) => shellWords(python, shape))
    const [only, other] = lists
    return python.machine.array(
      only && !other ? only : [segment(lists.map((value) => ({ value, condition: ALWAYS })))],
      args,
    )
  },
})
