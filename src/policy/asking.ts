import type { AskIntent } from "../facts/fix.js"
import type { Project } from "../facts/project.js"
import type { Ask, Tool } from "../facts/tool.js"
import { WHY_UNASKED } from "../opencode/access/custom.js"
import { agentsOffered } from "./approval.js"
import { unique } from "./groups.js"
import { rulesToAsk } from "./new-rules.js"
import { code } from "./wording.js"

const CURES: Record<Exclude<Ask["protects"], "always" | "sometimes">, string> = {
  "not-awaited": "Put `await` before the call.",
  swallowed: "Let the refusal throw.",
  "too-late": "Move the call before the work.",
  "no-patterns": "List the value that the tool acts on.",
  malformed: "Give the call every field, with the values to approve as an array.",
}

/** For an ask that protects nothing: what is wrong with it, and what to do. */
export const faultOf = ({ protects }: Ask): [fault: string, cure: string] | undefined =>
  protects === "always" || protects === "sometimes" ? undefined : [WHY_UNASKED[protects], CURES[protects]]

/** The arguments that decide what the tool's effects act on. */
const steeringArguments = ({ behaviour }: Tool): string[] =>
  unique(behaviour.effects.flatMap(({ steeredBy }) => steeredBy))

/** The arguments that a prompt should show: those that steer something, or else all. */
function worthShowing(tool: Tool): string[] {
  const steering = steeringArguments(tool)
  return steering.length > 0 ? steering : [...(tool.schema?.fields?.keys() ?? [])]
}

/** How to make the tool prompt under `key`, as an order with no full stop. */
export function askToAdd({ opencode }: Project, tool: Tool, key: string): string {
  const statement = opencode.askStatement(key, unique(worthShowing(tool).map(expressionFor)).join(", ") || '"*"')
  return `Start ${code(`execute(args, ${opencode.askParameter})`)} with ${code(statement)}`
}

/** A prompt can show only strings. */
function expressionFor(argument: string): string {
  const [name = ""] = argument.split(/[.[]/)
  if (name === "") return "JSON.stringify(args)"
  const value = /^[A-Za-z_$][\w$]*$/.test(name) ? `args.${name}` : `args[${JSON.stringify(name)}]`
  return name === argument ? `String(${value})` : `JSON.stringify(${value})`
}

/** The fixer writes `context.ask`, and leaves a tool that has an ask of its own to a person. */
export function askFix({ opencode }: Project, tool: Tool, key: string): AskIntent | undefined {
  if (opencode.askFunction !== "context.ask" || tool.behaviour.asks.length > 0) return undefined
  return { kind: "add-ask", tool, key, shows: worthShowing(tool), rules: [] }
}

/** The same for a tool that no rule names, with the rule that makes it prompt, unless a catch-all does already. */
export function askAndRuleFix(project: Project, tool: Tool, key: string): AskIntent | undefined {
  const { access, permissions } = project
  const fix = askFix(project, tool, key)
  const passesUnseen = agentsOffered(project, tool).some((agent) => access.match(agent, key, "*").action === "allow")
  if (!fix || !passesUnseen) return fix
  // A top-level rule outranks a built-in agent's own: `"edit": "ask"` would let the plan agent write.
  const deciding = permissions.agents.map((agent) => access.match(agent, key, "*").decidedBy)
  const rules = deciding.some((rule) => rule?.key === key && rule.action === "deny") ? [] : rulesToAsk(project, key)
  return rules.length > 0 ? { ...fix, rules } : undefined
}
