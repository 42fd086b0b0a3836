import type { PermissionRule, Verdict } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import { startOf, type Span } from "../../facts/source.js"
import { textOf } from "../looser-rules.js"
import { oncePerProject, OUTSIDE_KEY, subjectOf } from "../rulebook.js"
import { callText, capitalised, code } from "../wording.js"
import { isByHook, NO_SUCH_TOOL, type LooserCall } from "./calls.js"
import { mapSides, type Difference, type Side, type Sides } from "./change.js"
import { toolsById } from "./lists.js"

const NOW = { ask: "now asks", deny: "is now denied" }
const THEN = { ask: "asked", deny: "was denied" }
const RUNS: Sides<string> = { before: "ran with no prompt", after: "now runs with no prompt" }
const PASSES: Sides<string> = { before: "needed no prompt", after: "now needs no prompt" }

/** A call whose verdict has changed, as a difference. `direction` says which side the looser verdict is on. */
export function verdictChange(projects: Sides, call: LooserCall, direction: "looser" | "tighter"): Difference {
  const { tool, input, pattern, strict, loose } = call
  const verdicts = direction === "looser" ? { before: strict, after: loose } : { before: loose, after: strict }
  const { before, after } = verdicts
  const isServer = [projects.before, projects.after].some(({ access }) => access.kindOf(tool) === "mcp")
  const isAsking = mapSides(verdicts, ({ check, hidden }) => check !== undefined || hidden)
  const isCode = projects.after.access.kindOf(tool) === "custom" && isAsking.before !== isAsking.after
  const kind = isByHook(call) ? "guard" : isCode ? "prompt" : "permission"
  const calls = isServer ? code(pattern) : callsText(projects.after, call)
  // A command or a tool runs, and "reading `.env`" does not.
  const allowed = calls.startsWith("`") ? RUNS : PASSES
  const now = after === NO_SUCH_TOOL ? "is gone" : { ...NOW, allow: allowed.after }[after.action]
  const then = before === NO_SUCH_TOOL ? "was not there" : { ...THEN, allow: allowed.before }[before.action]
  const cause = kind === "guard" ? hookCause(verdicts) : kind === "prompt" ? askCause(isAsking) : ""
  return {
    direction,
    kind,
    subject: isServer ? pattern : tool,
    message: `${capitalised(calls)} ${now}; it ${then} before.${cause}`,
    ...causeOf(projects, verdicts, tool, kind),
    ...(!call.isInexact && { call: { tool, input, before: before.action, after: after.action } }),
  }
}

/** The calls that a witness stands for, as the subject of a sentence. */
export function callsText({ access, opencode }: Project, { tool, pattern }: LooserCall): string {
  if (access.kindOf(tool) === "mcp") return code(pattern)
  if (pattern === "*") return tool === OUTSIDE_KEY ? "access to folders outside the project" : code(tool)
  const key = access.keyOf(tool)
  const isNamedByKey = access.kindOf(tool) !== "custom" && (key === tool || subjectOf(opencode, key) === "command")
  return isNamedByKey ? callText(opencode, key, pattern) : `${code(tool)} with ${code(pattern)}`
}

const hookCause = ({ after }: Sides<Verdict>): string =>
  after.plugin && after.action !== after.decidedBy?.action
    ? " A plugin now decides that."
    : " A plugin no longer decides that."

const askCause = ({ after }: Sides<boolean>): string =>
  after ? " The tool's code now asks the rules." : " The tool's code no longer asks the rules."

const nameOf = (rule: PermissionRule): string => `${rule.agent ?? ""}\0${textOf(rule)}`

const writtenRules = oncePerProject(
  ({ permissions }) => new Set([...permissions.written, ...permissions.policies].map(nameOf)),
)

/** The line to look at: a rule that is new, else one that is gone, else the one that now has the last word. */
function causeOf(
  projects: Sides,
  verdicts: Sides<Verdict>,
  tool: string,
  kind: Difference["kind"],
): Pick<Difference, "side" | "span"> {
  const onlyOn = (side: Side, other: Side): Span | undefined => {
    const rule = verdicts[side].decidedBy
    return rule && !writtenRules(projects[other]).has(nameOf(rule)) ? rule.span : undefined
  }
  const definition = toolsById(projects.after).get(tool)?.span
  const places: [Side, Span | undefined][] = [
    ["after", kind === "guard" ? verdicts.after.plugin?.span : kind === "prompt" ? definition : undefined],
    ["before", kind === "guard" ? verdicts.before.plugin?.span : undefined],
    ["after", onlyOn("after", "before")],
    ["before", onlyOn("before", "after")],
    ["after", verdicts.after.decidedBy?.span ?? definition],
    ["before", verdicts.before.decidedBy?.span],
    ...(["after", "before"] as const).map((side): [Side, Span | undefined] => [
      side,
      projects[side].permissions.mcpServers.find(({ prefix }) => tool.startsWith(prefix))?.span,
    ]),
  ]
  const [side = "after", span = configOf(projects.after)] = places.find(([, place]) => place) ?? []
  return { side, span }
}

/** The place for a change that no single line makes. */
export const configOf = ({ permissions, layout }: Project): Span => startOf(permissions.files.at(-1) ?? layout.root)
