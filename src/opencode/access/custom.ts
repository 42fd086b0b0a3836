import type { Check, Verdict } from "../../facts/permissions.js"
import type { Ask, Tool } from "../../facts/tool.js"
import { matchesWildcard } from "../wildcard.js"
import { loosest, strictest, unruled } from "./rules.js"

/** Why an ask lets a call through. Each continues "the tool". */
export const WHY_UNASKED: Readonly<Record<Ask["protects"], string>> = {
  always: "asks about nothing",
  sometimes: "asks only on some paths",
  "not-awaited": "does not wait for the answer",
  swallowed: "catches the refusal and carries on",
  "too-late": "asks only after the work is done",
  "no-patterns": "asks about an empty list, which never prompts",
  malformed: "asks in a form that OpenCode cannot show",
}

/** OpenCode never asks on behalf of a custom tool, so the rules count only for what its code asks and waits for. */
export function callCustomTool(tool: Tool, input: string, match: (check: Check) => Verdict): Verdict {
  const { asks, effects, partial } = tool.behaviour
  const unasked: Verdict = {
    ...unruled(
      "allow",
      `The tool ${asks[0] ? WHY_UNASKED[asks[0].protects] : "never asks"}, so it runs whatever the rules say.`,
    ),
    uncertain: partial || asks.some(({ protects }) => protects === "sometimes"),
  }
  const answer = (ask: Ask): Verdict => {
    const verdict = strictest(checksOf(ask, tool, input).map(match)) ?? unasked
    return ask.permission === undefined ? { ...verdict, uncertain: true } : verdict
  }
  const certain = asks.filter(({ protects }) => protects === "always").map(answer)
  // Asks on separate branches gate the tool together when one of them comes before each effect on every path.
  const branching = effects.map(
    ({ gates }) => strictest(gates.map((group) => loosest(group.map(answer)) ?? unasked)) ?? unasked,
  )
  return strictest([...certain, loosest(branching) ?? unasked]) ?? unasked
}

function checksOf(ask: Ask, tool: Tool, input: string): Check[] {
  const key = ask.permission ?? tool.id
  return ask.patterns.map(({ text, constant }) => ({ key, subject: constant ? text : fillIn(text, input) }))
}

/** The input is the whole subject if it has the pattern's form, and otherwise the part that is computed. */
const fillIn = (template: string, input: string): string =>
  matchesWildcard(template, input) ? input : template.replaceAll("*", () => input)
