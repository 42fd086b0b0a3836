import type { Agent, PermissionRule } from "../../facts/permissions.js"
import type { Span } from "../../facts/source.js"
import { dropped, type Mistake, type Reading } from "./reading.js"
import { checkPermission, checkTools, lastOfRepeated, readPermission, readTools, withLegacyTools } from "./rule-map.js"
import type { RuleMap, RuleScope } from "./rule-map.js"
import { checkFields, checkValue, COUNT, FLAG, NUMBER, OBJECT, oneOf, TEXT, type Shape } from "./shapes.js"
import { entriesOf, entryOf, fieldOf, flagOf, textOf, type ConfigNode, type Entry } from "./tree.js"

const MODES: readonly Agent["mode"][] = ["primary", "subagent", "all"]
const THEME_COLOURS = oneOf(["primary", "secondary", "accent", "success", "warning", "error", "info"])

const COLOUR: Shape = {
  expected: `a quoted hex colour such as \`"#3366ff"\`, or one of ${THEME_COLOURS.expected}`,
  accepts: (node) => THEME_COLOURS.accepts(node) || /^#[0-9a-f]{6}$/i.test(textOf(node) ?? ""),
}

const COMMON_FIELDS = { description: TEXT, mode: oneOf(MODES), hidden: FLAG, steps: COUNT }

/** The format of 1.x: under `agent` and `mode`, and in most Markdown files. */
const LEGACY_FIELDS = {
  ...COMMON_FIELDS,
  model: TEXT,
  variant: TEXT,
  temperature: NUMBER,
  top_p: NUMBER,
  prompt: TEXT,
  disable: FLAG,
  options: OBJECT,
  color: COLOUR,
  maxSteps: COUNT,
}

const MODEL_REFERENCE: Shape = {
  expected: "written `provider/model`",
  accepts: (node) => node.kind === "object" || /^[^/#]+\/[^#]+(#[^#]+)?$/.test(textOf(node) ?? ""),
}

/** The format of 2.x, under `agents`. */
export const NATIVE_FIELDS = { ...COMMON_FIELDS, model: MODEL_REFERENCE, request: OBJECT, system: TEXT, disabled: FLAG }

/** One definition of an agent, or of a part of it. What is absent is left as earlier definitions set it. */
export interface AgentEntry<Rules> {
  readonly name: string
  readonly span: Span
  readonly mode?: Agent["mode"]
  readonly disabled?: boolean
  readonly rules: Rules
}

export const modeOf = (agent: ConfigNode): Agent["mode"] | undefined =>
  MODES.find((mode) => mode === textOf(fieldOf(agent, "mode")))

/** `prefix` leads each field's name in a message: `agent.review.`, or nothing in front matter. */
export function* checkLegacyAgent(agent: ConfigNode, prefix: string, actionOnly: readonly string[]): Iterable<Mistake> {
  yield* checkValue(agent, OBJECT, prefix.slice(0, -1))
  yield* checkFields(agent, LEGACY_FIELDS, prefix)
  yield* checkTools(fieldOf(agent, "tools"), `${prefix}tools`)
  yield* checkPermission(fieldOf(agent, "permission"), `${prefix}permission`, actionOnly)
}

export function readLegacyAgent(name: string, span: Span, agent: ConfigNode, outer: RuleScope): AgentEntry<RuleMap> {
  const scope = { ...outer, agent: name }
  const tools = readTools(entryOf(agent, "tools"), scope)
  const rules = withLegacyTools(tools, readPermission(entryOf(agent, "permission"), scope), scope.reading)
  return { name, span, rules, mode: modeOf(agent), disabled: flagOf(fieldOf(agent, "disable")) }
}

/** Reads the agents under one key of a file. The rules of a repeated agent or key are recorded as replaced. */
export function readAgentSection<Rules>(
  section: Entry,
  reading: Reading,
  read: (agent: Entry) => AgentEntry<Rules>[],
  list: (rules: Rules) => readonly PermissionRule[],
): AgentEntry<Rules>[] {
  const rulesIn = (agents: AgentEntry<Rules>[]): PermissionRule[] => agents.flatMap(({ rules }) => list(rules))
  const readAll = ({ value }: Entry): AgentEntry<Rules>[] =>
    entriesOf(value).flatMap((agent) => lastOfRepeated(agent, reading, read, rulesIn))
  return lastOfRepeated(section, reading, readAll, rulesIn)
}

export const STAYS_ON = dropped("OpenCode ignores it and the agent stays available")

/** Each version reads one spelling of the switch, and an agent with only the other stays on. */
export function* checkDisableKey(agent: ConfigNode, meant: "disable" | "disabled", prefix: string): Iterable<Mistake> {
  const entry = entryOf(agent, meant === "disable" ? "disabled" : "disable")
  if (!entry || flagOf(entry.value) !== true || entryOf(agent, meant)) return
  yield {
    kind: `near-miss ${prefix}${entry.key}`,
    span: entry.keySpan,
    what: `The key here is \`${meant}\`, not \`${entry.key}\``,
    advice: `Rename it to \`${meant}\`.`,
    replacement: meant,
  }
}
