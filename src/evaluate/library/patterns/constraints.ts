import type { AST } from "@eslint-community/regexpp"
import { remember } from "../../../util/remember.js"
import { ALL_CHARS, charsOf } from "../../charset.js"
import { type Constraints, join, meet, NOTHING, oneOf } from "../../domain/constraints.js"
import { atSameCost } from "../../domain/steps.js"
import type { RegexValue } from "../../domain/values.js"
import { isAnchored, summarize, type Summary } from "./summary.js"
import { type Element, nodesIn, type Pattern, patternOf } from "./syntax.js"
import { ANY, certainWords, END, isExact, NAME, outlines, START, withoutMarks } from "./words.js"

/** What is known of a text that contains none of these words. */
export function lacking(words: readonly string[]): Constraints {
  const catches = (text: string): boolean => words.some((word) => word !== "" && text.includes(word))
  const chars = words.filter((word) => word.length === 1 && word !== START && word !== END).join("")
  const leads = words.flatMap((word) => (word.length === 2 && word.startsWith(START) ? word.charAt(1) : [])).join("")
  const noLeadingParent = catches(`${START}../`)
  // A ban on `/` alone leaves `..` itself, which the sinks weigh for themselves.
  const noParentSegment =
    noLeadingParent && catches("/../") && words.some((word) => word.includes(".") && "/../".includes(word))
  return {
    ...(chars && { alphabet: ALL_CHARS & ~charsOf(chars) }),
    ...(leads && { first: ALL_CHARS & ~charsOf(leads) }),
    ...(noLeadingParent && !chars.includes("/") && { noLeadingParent }),
    ...(noParentSegment && { noParentSegment }),
  }
}

const URL_START = new RegExp(String.raw`^${START}[a-z]+://([^/?#@\\:${END}${ANY}]+)(?::[\d${NAME}]+)?[/?#${END}]`, "i")
const OWN_DOMAIN = new RegExp(String.raw`(?:^|\.)[\w-]+\.[\w-]+$|^[\w-]+$`)
const DOMAIN_END = new RegExp(String.raw`[${START}.][\w-]+\.[a-z][\w.-]*${END}$`, "i")

/** What is known of a text that contains one of these words. */
export function containing(words: readonly string[]): Constraints {
  const hosts = words.map((word) => URL_START.exec(word)?.[1] ?? "")
  if (words.length && hosts.every((host) => OWN_DOMAIN.test(host)))
    return { fixedHost: true, hosts: hosts.every(isExact) ? [...new Set(hosts)] : undefined }
  return words.length && words.every((word) => DOMAIN_END.test(word)) ? { inDomain: true } : NOTHING
}

/** What is known of a text that a piece of a pattern matches whole. */
export function matchedWhole({ alphabet, first, beforeDot }: Summary): Constraints {
  const startsSegmentWithDot = (first & charsOf(".")) | (beforeDot & charsOf("/\\"))
  const canClimb = beforeDot & charsOf(".") && startsSegmentWithDot
  return { alphabet, first, ...(!canClimb && { noParentSegment: true }) }
}

const skipsAhead = (node: Element | undefined): boolean =>
  node?.type === "Quantifier" && /^(?:\.|\[\\s\\S\])\*\??$/.test(node.raw)

/** The words that `^(?!-)(?!.*\.\.)` and its kin rule out. */
function forbiddenWords({ elements }: AST.Alternative, flags: string): string[] {
  const firstMatch = elements.findIndex((node) => node.type !== "Assertion")
  return elements.slice(0, firstMatch < 0 ? undefined : firstMatch).flatMap((node) => {
    if (node.type !== "Assertion" || node.kind !== "lookahead" || !node.negate) return []
    return node.alternatives.flatMap((alternative) =>
      certainWords(alternative, flags).map((word) =>
        skipsAhead(alternative.elements[0]) || word.startsWith(START) ? word : START + word,
      ),
    )
  })
}

function whenMatched(alternative: AST.Alternative, flags: string): Constraints {
  if (flags.includes("m")) return NOTHING
  const words = outlines(alternative, flags)
  const asAddress = containing(words)
  if (!isAnchored(alternative, "start")) return asAddress
  const summary = summarize(alternative, flags)
  const known = meet(asAddress, lacking(forbiddenWords(alternative, flags)))
  if (!isAnchored(alternative, "end")) return summary.canBeEmpty ? known : meet(known, { first: summary.first })
  if (!words.every(isExact)) return meet(known, matchedWhole(summary))
  return flags.includes("i")
    ? { ...matchedWhole(summary), chosen: true }
    : { ...oneOf(words.map(withoutMarks)), type: undefined }
}

export interface PatternKnowledge {
  readonly matched: Constraints
  readonly unmatched: Constraints
}

const byPattern = new WeakMap<Pattern, () => PatternKnowledge>()
const byValue = new WeakMap<RegexValue, PatternKnowledge>()

const study = ({ root, flags }: Pattern): PatternKnowledge => ({
  matched: root.alternatives.map((alternative) => whenMatched(alternative, flags)).reduce(join),
  unmatched: lacking(certainWords(root, flags)),
})

/** What a text can be when it matches a regex, and when it does not. */
export function constraintsFrom(regex: RegexValue): PatternKnowledge {
  return remember(byValue, regex, () => {
    const pattern = patternOf(regex)
    if (!pattern) return { matched: NOTHING, unmatched: NOTHING }
    return remember(byPattern, pattern, () => atSameCost(() => study(pattern)))()
  })
}

export interface Capture {
  readonly name?: string
  readonly known: Constraints
  /** A match may leave it out, and it is then undefined. */
  readonly isOptional?: boolean
}

function mayBeSkipped(node: AST.Node): boolean {
  const { parent } = node
  if (!parent) return false
  const isOneOfSeveral = "alternatives" in parent && parent.alternatives.length > 1
  const isNegated = parent.type === "Assertion" && parent.negate
  return isOneOfSeveral || isNegated || (parent.type === "Quantifier" && parent.min === 0) || mayBeSkipped(parent)
}

/** The whole match, and then each capturing group. */
export function capturesOf(regex: RegexValue): Capture[] {
  const pattern = patternOf(regex)
  if (!pattern) return [{ known: NOTHING }]
  const groups = [...nodesIn(pattern.root)].filter((node) => node.type === "CapturingGroup")
  return [pattern.root, ...groups].map((node) => ({
    name: node.type === "CapturingGroup" ? (node.name ?? undefined) : undefined,
    known: matchedWhole(summarize(node, pattern.flags)),
    isOptional: mayBeSkipped(node),
  }))
}
