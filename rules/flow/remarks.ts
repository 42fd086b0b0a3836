import type { Hook } from "../../src/facts/hooks.js"
import type { Project } from "../../src/facts/project.js"
import type { Note, Span } from "../../src/facts/source.js"
import type { Ask, Flow, Tool } from "../../src/facts/tool.js"
import { shows } from "../../src/policy/approval.js"
import { protects } from "../../src/policy/behaviour.js"
import type { RuleContext } from "../rule.js"

/** A sentence for the message, with the place that it speaks of. */
interface Remark {
  readonly sentence: string
  readonly note: Note
}

/** What stands between the model and the call, and why it does not clear the flow. */
export function remarksOn(flow: Flow, tool: Tool | Hook, project: Project, context: RuleContext<unknown>): Remark[] {
  if (!("id" in tool)) {
    const sentence = `The \`${tool.name}\` hook does this with no prompt, whatever the permissions say.`
    return [...guardRemarks(flow, context), { sentence, note: { span: tool.span, message: "The hook" } }]
  }
  return [
    ...guardRemarks(flow, context),
    ...askRemarks(flow, tool, context),
    ...hookRemarks(project, tool, flow.effect.span, context),
  ]
}

function guardRemarks(flow: Flow, context: RuleContext<unknown>): Remark[] {
  const { hazard, effect } = flow
  const guard = flow.guard ?? (hazard.kind === "sql-text" ? hazard.escape : undefined)
  if (!guard) return []
  const sentence = `${guard.name} (${context.place(guard.span, effect.span)}) ${guard.flaw}.`
  return [{ sentence, note: { span: guard.span, message: "The guard that falls short" } }]
}

const ASK_FLAWS: Record<Ask["protects"], string | undefined> = {
  always: undefined,
  sometimes: "does not come before this call on every path",
  "not-awaited": "is not awaited, so the call does not wait for the answer",
  swallowed: "is in a `try` whose `catch` goes on after a refusal",
  "too-late": "comes after this call",
  "no-patterns": "has no patterns, so it never prompts",
  malformed: "is not a request that OpenCode can show",
}

function askRemarks(flow: Flow, tool: Tool, context: RuleContext<unknown>): Remark[] {
  const ask = flow.gates.flat().at(-1) ?? tool.behaviour.asks.find(({ protects }) => protects !== "always")
  if (!ask) return []
  const isPassed = flow.gates.length > 0 && protects(ask)
  const flaw = !isPassed
    ? ASK_FLAWS[ask.protects]
    : shows(ask, flow)
      ? "passes without a prompt under the present permission rules"
      : "does not show the whole value to the user"
  const sentence = `The request for approval (${context.place(ask.span, flow.effect.span)}) ${flaw}.`
  return [{ sentence, note: { span: ask.span, message: "The request for approval" } }]
}

export function hookRemarks({ toolset }: Project, tool: Tool, from: Span, context: RuleContext<unknown>): Remark[] {
  const unseen = toolset.hooks.find(({ name, behaviour }) => name === "tool.execute.before" && behaviour.partial)
  const span = unseen?.span ?? toolset.plugins.intercept(tool.id, "*").refusal?.span
  if (!span) return []
  const hook = `\`tool.execute.before\` hook (${context.place(span, from)})`
  const sentence = unseen
    ? `A guard may sit in the ${hook}, which could not be followed.`
    : `The ${hook} refuses some calls, but admits a value that does this.`
  return [{ sentence, note: { span, message: unseen ? "A hook that may hold a guard" : "The guard that falls short" } }]
}
