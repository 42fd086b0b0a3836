import type { Loosening } from "../policy/loosening.js"
import { agentList, callText, code, RULE_DOES } from "../policy/wording.js"
import type { Hit } from "./run-rules.js"
import type { Analysis } from "./workspace.js"
import type { Finding } from "./result.js"

/** A finding's message without the advice at its end. */
export function problemOf({ message, advice }: Finding): string {
  return message.slice(0, message.length - advice.length).trimEnd()
}

/** Ends the advice of a finding whose fix was withheld, since the same edit does the same harm when made by hand. */
export function warningOf(harm: Loosening, { report }: Hit, { versions, locator }: Analysis): string {
  const { agent, key, input, lost, after, unasked } = harm
  const call = callText(versions[0].opencode, key, input)
  const limiter = lost.span ? locator.place(lost.span, report.span) : "a default"
  const cure = unasked ? `make the tool ask under ${code(key)} first` : "restate that rule in the same edit"
  const change = `would ${after === "allow" ? "allow" : "only prompt for"} ${call} for ${agentList([agent])}`
  return `That alone ${change}, where ${limiter} now ${RULE_DOES[lost.action]}, so ${cure}.`
}
