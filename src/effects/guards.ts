import type { Check, ModelPart } from "../evaluate/text.js"
import type { FailedGuard } from "../facts/tool.js"

/** A kind of check that people write against a sink, and why it falls short. */
export interface Attempt {
  readonly is: (check: Check, operand: string) => boolean
  readonly name: string | ((operand: string) => string)
  readonly flaw: string
}

const LONGEST_OPERAND = 40

/** The first of the attempts that the code made on this value. */
export function failedGuard(part: ModelPart, attempts: readonly Attempt[]): FailedGuard | undefined {
  for (const { is, name, flaw } of attempts) {
    const check = part.limits.checks?.find((candidate) => is(candidate, candidate.operand ?? ""))
    if (check) return { span: check.span, name: typeof name === "string" ? name : name(check.operand ?? ""), flaw }
  }
  return undefined
}

const isTest = ({ kind }: Check): boolean => kind !== "replace" && kind !== "json" && kind !== "exists"

export const allows = (check: Check): boolean => isTest(check) && check.matched

export const denies = (check: Check): boolean => isTest(check) && !check.matched

/** Names a check by its operand where that is short enough to read: ``The pattern `^v\d+` ``. */
export const quoting =
  (name: string, link = "") =>
  (operand: string): string =>
    operand && operand.length <= LONGEST_OPERAND && !/[`\n]/.test(operand) ? `${name}${link} \`${operand}\`` : name
