import { ALL_CHARS, type CharSet, charsOf, NO_CHARS } from "../../charset.js"
import { charsMatchedBy, childrenOf, type Element, isCharNode } from "./syntax.js"

/** Bounds on all the text that a piece of a pattern can match. */
export interface Summary {
  readonly alphabet: CharSet
  readonly first: CharSet
  readonly last: CharSet
  readonly canBeEmpty: boolean
  /** The characters that can stand directly before a dot. */
  readonly beforeDot: CharSet
}

const DOT = charsOf(".")
const EMPTY: Summary = { alphabet: NO_CHARS, first: NO_CHARS, last: NO_CHARS, canBeEmpty: true, beforeDot: NO_CHARS }
const ANYTHING: Summary = {
  alphabet: ALL_CHARS,
  first: ALL_CHARS,
  last: ALL_CHARS,
  canBeEmpty: true,
  beforeDot: ALL_CHARS,
}

const either = (a: Summary, b: Summary): Summary => ({
  alphabet: a.alphabet | b.alphabet,
  first: a.first | b.first,
  last: a.last | b.last,
  canBeEmpty: a.canBeEmpty || b.canBeEmpty,
  beforeDot: a.beforeDot | b.beforeDot,
})

const followedBy = (a: Summary, b: Summary): Summary => ({
  alphabet: a.alphabet | b.alphabet,
  first: a.canBeEmpty ? a.first | b.first : a.first,
  last: b.canBeEmpty ? a.last | b.last : b.last,
  canBeEmpty: a.canBeEmpty && b.canBeEmpty,
  beforeDot: a.beforeDot | b.beforeDot | (b.first & DOT ? a.last : NO_CHARS),
})

export function summarize(node: Element, flags: string): Summary {
  if (isCharNode(node)) {
    const chars = charsMatchedBy(node, flags)
    return { alphabet: chars, first: chars, last: chars, canBeEmpty: false, beforeDot: NO_CHARS }
  }
  if (node.type === "Assertion") return EMPTY
  if (node.type === "Backreference" || node.type === "ExpressionCharacterClass") return ANYTHING
  const inner = childrenOf(node).map((child) => summarize(child, flags))
  if (node.type === "Alternative") return inner.reduce(followedBy, EMPTY)
  const once = inner.reduce(either)
  if (node.type !== "Quantifier") return once
  const repeated = node.max > 1 ? either(once, followedBy(once, once)) : once
  return node.min === 0 ? either(repeated, EMPTY) : repeated
}

/** Whether every match touches the start, or the end, of the text. */
export function isAnchored(node: Element, side: "start" | "end"): boolean {
  if (node.type === "Assertion") return node.kind === side
  const children = childrenOf(node)
  if (node.type === "Quantifier" || !children.length) return false
  if (node.type !== "Alternative") return children.every((child) => isAnchored(child, side))
  const ordered = side === "start" ? children : children.toReversed()
  const edge = ordered.find((child) => child.type !== "Assertion" || child.kind === side)
  return edge !== undefined && isAnchored(edge, side)
}
