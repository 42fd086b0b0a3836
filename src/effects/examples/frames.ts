import { textMatching } from "../../evaluate/replay/words.js"
import type { Check } from "../../evaluate/text.js"
import { allows } from "../guards.js"

/** A `*` in any operand but a pattern stands for text that is not constant. */
const isConstant = ({ kind, operand }: Check): boolean =>
  operand !== undefined && (kind === "pattern" || !operand.includes("*"))

/** What the checks of one kind have found in the text itself. */
export const operandsOf = (checks: readonly Check[], kind: Check["kind"]): string[] =>
  checks.filter((check) => allows(check) && check.kind === kind && isConstant(check)).map(({ operand = "" }) => operand)

/** Puts a text into the surroundings that the checks ask for, in the ways that are likeliest to pass them all. */
export function framed(text: string, checks: readonly Check[], lead = ""): string[] {
  const [prefix = lead] = operandsOf(checks, "prefix")
  const [suffix = ""] = operandsOf(checks, "suffix")
  const needed = operandsOf(checks, "substring").filter((each) => !(prefix + text + suffix).includes(each))
  const around = (inner: string): string =>
    (inner.startsWith(prefix) ? "" : prefix) + needed.join("") + inner + (inner.endsWith(suffix) ? "" : suffix)
  const matched = operandsOf(checks, "pattern").flatMap((pattern) => {
    const [filled, bare] = [textMatching(pattern, "", text), textMatching(pattern)]
    if (filled === undefined || bare === undefined) return []
    // A pattern that is tied only to the end admits anything before its match.
    return pattern.endsWith("$") && !pattern.startsWith("^") ? [text + bare] : [filled]
  })
  return [...new Set([...matched, text].map(around))]
}
