import type { Hook } from "../../src/facts/hooks.js"
import type { Project } from "../../src/facts/project.js"
import type { Flow, Hazard, Tool } from "../../src/facts/tool.js"
import { isApproved } from "../../src/policy/approval.js"
import type { Report } from "../rule.js"
import { adviceOn } from "./advice.js"
import { editFor } from "./edits.js"
import { remarksOn } from "./remarks.js"
import { fixFor } from "./remedy.js"

const RULES = {
  command: "shell-injection",
  "shell-text": "shell-injection",
  program: "shell-injection",
  subcommand: "shell-injection",
  "command-syntax": "shell-injection",
  subscript: "shell-injection",
  "raw-object": "unvalidated-args",
  option: "option-injection",
  statement: "sql-without-select-guard",
  "sql-text": "sql-injection",
  path: "path-traversal",
  host: "unrestricted-url",
  "url-path": "url-path-traversal",
  code: "code-injection",
  module: "code-injection",
} as const satisfies Record<Hazard["kind"], string>

type RuleId = (typeof RULES)[Hazard["kind"]] | "weak-guard"

type KindOf<Id> = { [Kind in keyof typeof RULES]: (typeof RULES)[Kind] extends Id ? Kind : never }[keyof typeof RULES]

/** A flow with one of the hazards that the rule reports. */
export type FlowOf<Id extends RuleId> = Flow & {
  readonly hazard: Id extends "weak-guard" | "unvalidated-args" ? Hazard : Extract<Hazard, { kind: KindOf<Id> }>
}

export type Wording = Pick<Report, "message" | "level">

const SINKS_WITH_WEAK_GUARDS = new Set(["sql", "path", "url"])

/** Each flow belongs to exactly one rule. */
function ruleOf({ hazard, sink, guard, stoppedBySchema }: Flow): RuleId {
  if (stoppedBySchema) return "unvalidated-args"
  return guard && SINKS_WITH_WEAK_GUARDS.has(sink) && hazard.kind !== "url-path" ? "weak-guard" : RULES[hazard.kind]
}

const isRead = ({ hazard }: Flow): boolean => hazard.kind === "path" && hazard.access === "read"

const staysOnHost = ({ hazard }: Flow): boolean => hazard.kind === "url-path"

/** Staying on the host counts most, then relying on the schema, then being only a read, then having a guard. */
const mildness = (flow: Flow): number =>
  Number(staysOnHost(flow)) * 8 +
  Number(ruleOf(flow) === "unvalidated-args") * 4 +
  Number(isRead(flow)) * 2 +
  Number(flow.guard !== undefined)

/** A tool's or a hook's unapproved flows for one rule. Of those that one call in its file carries to one sink, the worst counts. */
export function flowsOf<Id extends RuleId>(project: Project, tool: Tool | Hook, id: Id): FlowOf<Id>[] {
  if (!tool.behaviour.flows.some((flow) => ruleOf(flow) === id)) return []
  const worst = new Map<string, Flow>()
  for (const flow of tool.behaviour.flows.filter(
    (candidate) => !("id" in tool && isApproved(project, tool, candidate)),
  )) {
    const key = [placeOf(flow), flow.argument].join()
    const rival = worst.get(key)
    if (!rival || mildness(flow) < mildness(rival)) worst.set(key, flow)
  }
  const own = [...worst.values()].filter((flow): flow is FlowOf<Id> => ruleOf(flow) === id)
  const distinct = own.filter((flow) => !own.some((other) => covers(other, flow)))
  // A rule that reports a tool once does so at its first flow, which should not be the mildest.
  return distinct.sort((a, b) => Number(staysOnHost(a)) - Number(staysOnHost(b)))
}

/** Each line of a script counts by itself, since a comment can accept one of them and not the others. */
const placeOf = ({ effect: { span }, sink, script, call }: Flow): string =>
  [span.file, span.start, span.end, sink, script && `${call.span.file}:${call.span.start}`].join()

/** Where `input` itself gets to a sink, the fields that the code also tries to read from it add nothing. */
const covers = (whole: Flow, field: Flow): boolean =>
  field.argument.startsWith(`${whole.argument}.`) &&
  placeOf(whole) === placeOf(field) &&
  mildness(whole) <= mildness(field)

/** Makes a rule's `check` from the wording of one flow. */
export function reportFlows<Id extends RuleId>(
  id: Id,
  word: (flow: FlowOf<Id>) => Wording,
): (project: Project) => Report[] {
  return (project) =>
    [...project.toolset.tools, ...project.toolset.hooks].flatMap((tool) =>
      flowsOf(project, tool, id).map((flow) => {
        const wording = word(flow)
        const { span, api } = flow.effect
        return {
          ...wording,
          span,
          advice: adviceOn(flow, tool, project),
          related: remarksOn(flow, tool, project),
          clearedBy: [editFor(flow, tool)],
          // The lines of one script give one finding, whose fingerprint outlasts changes of the script.
          identity: [flow.argument, flow.script?.startedBy ?? api],
          ...(flow.script && { inScript: flow.call.span }),
          ...("id" in tool && { tools: [tool.id] }),
          sink: flow.sink,
          trace: flow.trace,
          fix: fixFor(flow, tool, project),
          ...("id" in tool && { findExample: flow.findExample }),
        }
      }),
    )
}

/** The argument as a message names it. */
export const named = ({ argument }: Pick<Flow, "argument">): string => `\`${argument}\``

/** The program that gets the text, or else the API. */
export const receiver = ({ hazard, effect }: Flow): string =>
  `\`${("program" in hazard && hazard.program) || effect.api}\``
