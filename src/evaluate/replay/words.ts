import { charsOf, NO_CHARS } from "../charset.js"
import { charsMatchedBy, type Element, isCharNode, patternOf } from "../library/patterns/syntax.js"

const PREFERRED = Array.from("xa1A0-_./ :@bcdefghijklmnopqrstuvwyzBCDEFGHIJKLMNOPQRSTUVWXYZ23456789=+,#")
const LONGEST = 100

/**
 * A short text that a pattern is likely to match. `inner` goes into the first repetition that admits all its characters,
 * or else at the end. Assertions are passed over, so the result still has to be tested.
 */
export function textMatching(source: string, flags = "", inner = ""): string | undefined {
  const pattern = patternOf({ kind: "regex", pattern: source, flags })
  let left = inner
  const write = (node: Element | undefined): string => {
    if (!node) return ""
    if (node.type === "Character") return String.fromCodePoint(node.value)
    if (isCharNode(node)) return PREFERRED.find((char) => charsMatchedBy(node, flags) & charsOf(char)) ?? ""
    if (node.type === "Alternative") return node.elements.map(write).join("")
    if (node.type !== "Quantifier")
      return node.type !== "Assertion" && "alternatives" in node ? write(node.alternatives[0]) : ""
    const { element, min, max } = node
    const fits = isCharNode(element) && (charsOf(left) & ~charsMatchedBy(element, flags)) === NO_CHARS
    if (!left || !fits || max < left.length)
      return min ? write(element).repeat(Math.min(min, LONGEST)).slice(0, LONGEST) : ""
    const text = left
    left = ""
    return text.padStart(Math.min(min, LONGEST), write(element))
  }
  const text = pattern && write(pattern.root)
  return text === undefined ? undefined : text + left
}
