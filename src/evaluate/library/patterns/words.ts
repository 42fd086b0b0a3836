import { flat, flatMap } from "../../../util/quick.js"
import { charsOf, listChars, WORD_CHARS } from "../../charset.js"
import { spend } from "../../domain/steps.js"
import { summarize } from "./summary.js"
import { charsMatchedBy, childrenOf, type Element, isCharNode } from "./syntax.js"

// Patterns are spelt out as words, in which these private characters stand for what is not a character.
export const START = "\uE000"
export const END = "\uE001"
/** Any run of the characters of a host name. */
export const NAME = "\uE002"
export const ANY = "\uE003"

const MAX_WORDS = 600
const MAX_OUTLINES = 64
const MAX_REPEATS = 4
const HOST_CHARS = WORD_CHARS | charsOf(".-")

function product(heads: readonly string[], tails: readonly string[], most: number): string[] {
  const needed = heads.slice(0, Math.ceil(most / tails.length))
  spend((needed.length * tails.length) / 8)
  return flatMap(needed, (head) => tails.map((tail) => head + tail)).slice(0, most)
}

const markOf = (kind: string): string | undefined => (kind === "start" ? START : kind === "end" ? END : undefined)

/** Words such that any text which contains one of them matches. They are not all such words. */
export function certainWords(node: Element, flags: string): string[] {
  if (isCharNode(node)) return listChars(charsMatchedBy(node, flags))
  if (node.type === "Assertion") return [markOf(node.kind)].filter((mark) => mark !== undefined)
  const inner = childrenOf(node).map((child) => certainWords(child, flags))
  if (node.type === "Alternative") return inner.reduce((heads, tails) => product(heads, tails, MAX_WORDS), [""])
  if (node.type !== "Quantifier") return flat(inner).slice(0, MAX_WORDS)
  if (node.min === 0) return [""]
  return node.min > MAX_REPEATS ? [] : flat(inner).map((word) => word.repeat(node.min))
}

/** Words that cover every match, with `NAME` or `ANY` for each segment that varies. */
export function outlines(node: Element, flags: string): string[] {
  if (node.type === "Character") return [String.fromCodePoint(node.value)]
  if (node.type === "Assertion") return [markOf(node.kind) ?? ""]
  const inner = childrenOf(node).map((child) => outlines(child, flags))
  if (node.type === "Alternative")
    return inner.reduce(
      (heads, tails) => product(heads, heads.length * tails.length > MAX_OUTLINES ? [ANY] : tails, MAX_OUTLINES),
      [""],
    )
  if (node.type === "Quantifier" && node.max === 1) return [...(node.min ? [] : [""]), ...flat(inner)]
  if (node.type !== "Quantifier" && inner.length) return flat(inner).length > MAX_OUTLINES ? [ANY] : flat(inner)
  const { alphabet, last, canBeEmpty } = summarize(node, flags)
  if (isCharNode(node) && listChars(alphabet).length <= MAX_REPEATS) return listChars(alphabet)
  if (alphabet & ~HOST_CHARS) return [ANY]
  return last === charsOf(".") ? [...(canBeEmpty ? [""] : []), `${NAME}.`] : [NAME]
}

export const isExact = (word: string): boolean => !word.includes(NAME) && !word.includes(ANY)

export const withoutMarks = (word: string): string => word.replaceAll(START, "").replaceAll(END, "")
