import type { Loosening } from "../policy/loosening.js"
import { agentList, callText, code } from "../policy/wording.js"
import type { Hit } from "./run-rules.js"
import type { Analysis } from "./workspace.js"
import type { Finding } from "./result.js"

/** A finding's message without the advice at its end. */
export function problemOf({ message, advice }: Finding): string {
  return message.slice(0, message.length - advice.length).trimEnd()
}

/** The advice of a finding whose fix was withheld, with a warning, since the same edit does the same harm when made by hand. */
export function adviceAgainst(harm: Loosening, { report }: Hit, { versions, locator }: Analysis): string {
  const { agent, key, input, lost, after, unasked } = harm
  const call = callText(versions[0].opencode, key, input)
  const limiter = lost.span
    ? `the ${code(lost.action)} at ${locator.place(lost.span, report.span)}`
    : `the default ${code(lost.action)}`
  const cure = unasked ? `make the tool ask under ${code(key)} first` : `restate ${limiter} in the same edit`
  const change = `would ${after === "allow" ? "allow" : "only prompt for"} ${call} for ${agentList([agent])}`
  return `${report.advice.replace(/\.$/, "")}, but ${cure}: alone, that ${change}.`
}
