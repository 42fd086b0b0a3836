import type { Project } from "../../src/facts/project.js"
import type { Note, Span } from "../../src/facts/source.js"
import type { Ask, Flow, Hazard, Tool } from "../../src/facts/tool.js"
import { isApproved, shows } from "../../src/policy/approval.js"
import { protects } from "../../src/policy/behaviour.js"
import type { Report, RuleContext } from "../rule.js"
import { adviceOn } from "./advice.js"

const RULES = {
  command: "shell-injection",
  "shell-text": "shell-injection",
  program: "shell-injection",
  "raw-object": "unvalidated-args",
  option: "option-injection",
  statement: "sql-without-select-guard",
  "sql-text": "sql-injection",
  path: "path-traversal",
  host: "unrestricted-url",
  code: "code-injection",
  module: "code-injection",
} as const satisfies Record<Hazard["kind"], string>

type RuleId = (typeof RULES)[Hazard["kind"]] | "weak-guard"

type KindOf<Id> = { [Kind in keyof typeof RULES]: (typeof RULES)[Kind] extends Id ? Kind : never }[keyof typeof RULES]

/** A flow with one of the hazards that the rule reports. */
export type FlowOf<Id extends RuleId> = Flow & {
  readonly hazard: Id extends "weak-guard" | "unvalidated-args" ? Hazard : Extract<Hazard, { kind: KindOf<Id> }>
}

export type Wording = Pick<Report, "message" | "level" | "fix">

const SINKS_WITH_WEAK_GUARDS = new Set(["sql", "path", "url"])

/** Each flow belongs to exactly one rule. */
function ruleOf({ hazard, sink, guard, stoppedBySchema }: Flow): RuleId {
  if (stoppedBySchema) return "unvalidated-args"
  return guard && SINKS_WITH_WEAK_GUARDS.has(sink) ? "weak-guard" : RULES[hazard.kind]
}

const isRead = ({ hazard }: Flow): boolean => hazard.kind === "path" && hazard.access === "read"

const mildness = (flow: Flow): number =>
  Number(ruleOf(flow) === "unvalidated-args") * 4 + Number(isRead(flow)) * 2 + Number(flow.guard !== undefined)

/** A tool's unapproved flows for one rule. Of those that one call in its file carries to one sink, the worst counts. */
export function flowsOf<Id extends RuleId>(project: Project, tool: Tool, id: Id): FlowOf<Id>[] {
  const worst = new Map<string, Flow>()
  if (!tool.behaviour.flows.some((flow) => ruleOf(flow) === id)) return []
  for (const flow of tool.behaviour.flows.filter((candidate) => !isApproved(project, tool, candidate))) {
    const key = [placeOf(flow), flow.argument].join()
    const rival = worst.get(key)
    if (!rival || mildness(flow) < mildness(rival)) worst.set(key, flow)
  }
  const own = [...worst.values()].filter((flow): flow is FlowOf<Id> => ruleOf(flow) === id)
  return own.filter((flow) => !own.some((other) => covers(other, flow)))
}

const placeOf = ({ effect: { span }, sink }: Flow): string => [span.file, span.start, span.end, sink].join()

/** Where `input` itself gets to a sink, the fields that the code also tries to read from it add nothing. */
const covers = (whole: Flow, field: Flow): boolean =>
  field.argument.startsWith(`${whole.argument}.`) &&
  placeOf(whole) === placeOf(field) &&
  mildness(whole) <= mildness(field)

/** Makes a rule's `check` from the wording of one flow. */
export function reportFlows<Id extends RuleId>(
  id: Id,
  word: (flow: FlowOf<Id>) => Wording,
): (project: Project, context: RuleContext<unknown>) => Report[] {
  return (project, context) =>
    project.toolset.tools.flatMap((tool) =>
      flowsOf(project, tool, id).map((flow) => {
        const wording = word(flow)
        const { span, api } = flow.effect
        const remarks = [
          ...guardRemarks(flow, context),
          ...askRemarks(flow, tool, context),
          ...hookRemarks(project, span, context),
        ]
        return {
          ...wording,
          span,
          message: [wording.message, ...remarks.map(({ sentence }) => sentence)].join(" "),
          advice: adviceOn(flow, tool, project),
          related: remarks.map(({ note }) => note),
          identity: [flow.argument, api],
          tools: [tool.id],
          sink: flow.sink,
          trace: flow.trace,
        }
      }),
    )
}

/** A sentence for the message, with the place that it speaks of. */
interface Remark {
  readonly sentence: string
  readonly note: Note
}

function guardRemarks({ guard, effect }: Flow, context: RuleContext<unknown>): Remark[] {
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

export function hookRemarks({ toolset }: Project, from: Span, context: RuleContext<unknown>): Remark[] {
  const hook = toolset.hooks.find(({ name }) => name === "tool.execute.before")
  if (!hook) return []
  const sentence = `A guard may sit in the \`${hook.name}\` hook (${context.place(hook.span, from)}), which is not analysed.`
  return [{ sentence, note: { span: hook.span, message: "A hook that may hold a guard" } }]
}

/** The argument as a message names it. */
export const named = ({ argument }: Pick<Flow, "argument">): string => `\`${argument}\``

/** The program that gets the text, or else the API. */
export const receiver = ({ hazard, effect }: Flow): string =>
  `\`${("program" in hazard && hazard.program) || effect.api}\``
