import { type AST, RegExpParser } from "@eslint-community/regexpp"
import { remember } from "../../../util/remember.js"
import {
  ALL_CHARS,
  charRange,
  type CharSet,
  charsOf,
  DIGITS,
  NO_CHARS,
  OTHER_CHARS,
  SPACES,
  withBothCases,
  WORD_CHARS,
} from "../../charset.js"
import { spend } from "../../domain/steps.js"
import type { RegexValue } from "../../domain/values.js"

/** Far longer than a real validator. It bounds the depth of every walk over a pattern. */
const MAX_PATTERN_LENGTH = 1500

export type Element = AST.Element | AST.Alternative | AST.Pattern
type CharNode = AST.Character | AST.CharacterClass | AST.CharacterSet

export interface Pattern {
  readonly root: AST.Pattern
  readonly flags: string
}

const parser = new RegExpParser()

function parse({ pattern, flags }: RegexValue): Pattern | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH) return undefined
  try {
    return { root: parser.parsePattern(pattern, 0, pattern.length, { unicode: /[uv]/.test(flags) }), flags }
  } catch {
    return undefined
  }
}

const MOST_KEPT = 2000
const parsed = new Map<string, Pattern | undefined>()

/** One object for each source and flags. Undefined for a pattern that is invalid or too long. */
export function patternOf(regex: RegexValue): Pattern | undefined {
  if (parsed.size > MOST_KEPT) parsed.clear()
  return remember(parsed, `${regex.flags}/${regex.pattern}`, () => parse(regex))
}

export const isCharNode = (node: Element): node is CharNode =>
  node.type === "Character" || node.type === "CharacterClass" || node.type === "CharacterSet"

export function childrenOf(node: Element): readonly Element[] {
  spend(1 / 2)
  if (node.type === "Quantifier") return [node.element]
  if (node.type === "Alternative") return node.elements
  return "alternatives" in node ? node.alternatives : []
}

export function* nodesIn(node: Element): Iterable<Element> {
  yield node
  for (const child of childrenOf(node)) yield* nodesIn(child)
}

const ESCAPES = { digit: DIGITS, word: WORD_CHARS, space: SPACES }
const ASCII = charRange(0, 127)

function propertyChars({ raw }: AST.CharacterSet): CharSet {
  const ascii = String.fromCharCode(...Array(128).keys())
  // One property escape, which the parser has accepted, takes constant time a character.
  return /^\\p\{[\w=]+\}$/i.test(raw)
    ? charsOf(ascii.match(new RegExp(raw, "gu"))?.join("") ?? "") | OTHER_CHARS
    : ALL_CHARS
}

function charsOfMember(node: AST.Node, flags: string): CharSet {
  if (node.type === "Character") return charRange(node.value, node.value)
  if (node.type === "CharacterClassRange") return charRange(node.min.value, node.max.value)
  if (node.type !== "CharacterSet") return ALL_CHARS
  if (node.kind === "any") return flags.includes("s") ? ALL_CHARS : ALL_CHARS & ~charsOf("\n\r")
  if (node.kind === "property") return propertyChars(node)
  return node.negate ? ALL_CHARS & ~ESCAPES[node.kind] : ESCAPES[node.kind]
}

export function charsMatchedBy(node: CharNode, flags: string): CharSet {
  const members: readonly AST.Node[] = node.type === "CharacterClass" ? node.elements : [node]
  const listed = members.reduce((set, member) => set | charsOfMember(member, flags), NO_CHARS)
  const set = flags.includes("i") ? withBothCases(listed) : listed
  return node.type === "CharacterClass" && node.negate ? (ASCII & ~set) | OTHER_CHARS : set
}

const MAX_COST = 1e8

/** An upper bound on the work of matching a text of this length, or Infinity where it may take long. */
export function costOfMatching({ root }: Pattern, length: number): number {
  let cost = length + 1
  for (const node of nodesIn(root)) {
    if (node.type === "Backreference") return Infinity
    if ("alternatives" in node) cost *= node.alternatives.length
    if (node.type !== "Quantifier") continue
    const branches = (inner: Element): boolean =>
      inner.type === "Quantifier" || ("alternatives" in inner && inner.alternatives.length > 1)
    if (node.min > MAX_PATTERN_LENGTH || (node.max > 1 && [...nodesIn(node.element)].some(branches))) return Infinity
    cost *= Math.min(node.max - node.min, length) + 1
  }
  return cost > MAX_COST ? Infinity : cost
}
