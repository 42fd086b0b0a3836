import type { Hook } from "../../src/facts/hooks.js"
import type { Project } from "../../src/facts/project.js"
import type { Note } from "../../src/facts/source.js"
import type { Ask, Flow, Tool } from "../../src/facts/tool.js"
import { shows } from "../../src/policy/approval.js"
import { protects } from "../../src/policy/behaviour.js"
import { isScript } from "../../src/workspace/paths.js"

/** What stands between the model and the call, and why it does not clear the flow. */
export function remarksOn(flow: Flow, tool: Tool | Hook, project: Project): Note[] {
  if ("id" in tool) return [...guardRemarks(flow), ...askRemarks(flow, tool), ...hookRemarks(project, tool)]
  const message = `The \`${tool.name}\` hook does this with no prompt, whatever the permissions say`
  return [...guardRemarks(flow), { span: tool.span, message }]
}

function guardRemarks({ guard: check, hazard, script }: Flow): Note[] {
  const guard = check ?? (hazard.kind === "sql-text" ? hazard.escape : undefined)
  if (!guard) return []
  const name = script && !isScript(guard.span.file) ? guard.name.replace("`startsWith`", "prefix") : guard.name
  return [{ span: guard.span, message: `${name} ${guard.flaw}` }]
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

function askRemarks(flow: Flow, tool: Tool): Note[] {
  // OpenCode's own prompt for an MCP tool is no part of the tool's code.
  if (tool.source === "mcp") return []
  const omitting = flow.isSometimesUnshown && tool.behaviour.asks.find((each) => shows(each, flow))
  if (omitting) return [{ span: omitting.span, message: "The request for approval shows the value only on some paths" }]
  const ask = flow.gates.flat().at(-1) ?? tool.behaviour.asks.find(({ protects }) => protects !== "always")
  if (!ask) return []
  const isPassed = flow.gates.length > 0 && protects(ask)
  const flaw = !isPassed
    ? ASK_FLAWS[ask.protects]
    : shows(ask, flow)
      ? "passes without a prompt under the present permission rules"
      : "does not show the whole value to the user"
  return [{ span: ask.span, message: `The request for approval ${flaw}` }]
}

export function hookRemarks({ toolset }: Project, tool: Tool): Note[] {
  const unseen = toolset.hooks.find(({ name, behaviour }) => name === "tool.execute.before" && behaviour.partial)
  const span = unseen?.span ?? toolset.plugins.intercept(tool.id, "*").refusal?.span
  if (!span) return []
  const message = unseen
    ? "A guard may sit in the `tool.execute.before` hook, which could not be followed"
    : "The `tool.execute.before` hook refuses some calls, but admits a value that does this"
  return [{ span, message }]
}
