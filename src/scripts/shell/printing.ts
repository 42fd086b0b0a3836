import type { Site } from "../../evaluate/domain/code.js"
import { concat } from "../../evaluate/domain/concat.js"
import { anyItem, flatItems, isFixed } from "../../evaluate/domain/items.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { anyOf } from "../../evaluate/domain/union.js"
import {
  EMPTY_STRING,
  type Item,
  literal,
  SOME_STRING,
  stringOf,
  TRUE,
  type Value,
} from "../../evaluate/domain/values.js"
import { decodedTaint } from "../../evaluate/library/text/codecs.js"
import { mapParts } from "../../evaluate/library/text/parts.js"
import { joinText } from "../../evaluate/runtime/to-text.js"
import { assignNamed } from "./assignments.js"
import type { Shell } from "./shell.js"
import { shellQuoted } from "./texts.js"

const DIRECTIVE = /(%[-+ #0]*[\d*]*(?:\.[\d*]*)?(?:\([^)]*\))?[a-zA-Z%])/
const ESCAPES: Readonly<Record<string, string>> = {
  n: "\n",
  t: "\t",
  r: "\r",
  "\\": "\\",
  "0": "\n",
  '"': '"',
  "'": "'",
}

const constantAt = (words: readonly Item[], index: number): string | undefined => {
  const word = words[index]
  return word?.kind === "segment" ? undefined : stringOf(word)
}

/** Resolves backslash escapes, by which `\x3b` becomes `;` after any check. A NUL ends a record as a line break does. */
export const unescaped = (text: Value): Value =>
  mapParts(
    text,
    (constant) =>
      /\\[xu1-7]|\\0\d/.test(constant)
        ? SOME_STRING
        : constant.replace(/\\(.)/g, (whole, char: string) => ESCAPES[char] ?? whole),
    (taint) => decodedTaint(taint, "backslash", "\\"),
  )

export function echo(shell: Shell, words: readonly Item[]): Value {
  if (!shell.context.output) return TRUE
  let count = 0
  while (/^-[neE]+$/.test(constantAt(words, count) ?? "")) count++
  const flags = words
    .slice(0, count)
    .map((_, index) => constantAt(words, index))
    .join("")
  const line = joinText(shell.machine, words.slice(count), literal(" "))
  shell.print(flags.includes("e") ? unescaped(line) : line, flags.includes("n") ? "" : "\n")
  return TRUE
}

function converted(directive: string, value: Value): Value {
  if (/[qQ]$/.test(directive)) return shellQuoted(value)
  if (directive.endsWith("b")) return unescaped(value)
  if (directive === "%s" || (hasTaint(value) && /[sc]$/.test(directive))) return value
  return directive === "%d" && /^\d+$/.test(stringOf(value) ?? "") ? value : SOME_STRING
}

/** The format is used again for as long as there are arguments. */
function formatted(format: string, args: readonly Item[]): Value {
  const pieces = format.split(DIRECTIVE)
  const isCounted = isFixed(args) && !/%[^a-zA-Z]*\*/.test(format)
  const left = [...flatItems(args)]
  const next = (): Value =>
    isCounted || pieces.length === 3 ? (left.shift() ?? EMPTY_STRING) : anyOf([anyItem(args), EMPTY_STRING])
  const once = (): Value[] =>
    pieces.map((piece, index) =>
      index % 2 === 0 ? unescaped(literal(piece)) : piece === "%%" ? literal("%") : converted(piece, next()),
    )
  const texts = once()
  for (let before = flatItems(args).length; left.length && left.length < before; texts.push(...once()))
    before = left.length
  return concat(...texts, isCounted ? "" : anyOf([EMPTY_STRING, SOME_STRING]))
}

export function printf(shell: Shell, words: readonly Item[], site: Site): Value {
  const target = constantAt(words, 0) === "-v" ? words[1] : undefined
  const rest = words.slice(target ? 2 : 0)
  const [format = EMPTY_STRING, ...args] = rest.slice(constantAt(rest, 0) === "--" ? 1 : 0)
  if (!target && !shell.context.output) return TRUE
  const constant = constantAt([format], 0)
  const loose = (): Value => concat(unescaped(anyItem([format])), ...flatItems(args).filter(hasTaint).map(unescaped))
  const text = constant === undefined ? loose() : formatted(constant, args)
  if (target) assignNamed(shell, anyItem([target]), text, site)
  else shell.print(text)
  return TRUE
}
