import type { PermissionRule } from "../../facts/permissions.js"
import type { Span } from "../../facts/source.js"
import { checkDisableKey, checkLegacyAgent, modeOf, NATIVE_FIELDS, readLegacyAgent } from "../config/agent-entry.js"
import { readAgentSection, STAYS_ON, type AgentEntry } from "../config/agent-entry.js"
import { AGENT_SKIPPED } from "../config/agent-files.js"
import { findStrayKeys, IGNORED, type KeyNames } from "../config/near-miss.js"
import { dropped, type Mistake, type Outcome } from "../config/reading.js"
import { rulesOf, type RuleScope } from "../config/rule-map.js"
import { checkFields, checkValue, OBJECT } from "../config/shapes.js"
import { entriesOf, entryOf, fieldOf, flagOf, type ConfigNode, type Entry } from "../config/tree.js"
import { checkItems, checkList, readRuleList, RULE_FIELDS } from "./rule-list.js"

export type Definition = AgentEntry<readonly PermissionRule[]>

/** One agent as it is written. `prefix` leads its fields' names in messages, and `invalid` is what a mistake costs. */
interface Source {
  readonly name: string
  readonly span: Span
  readonly settings: ConfigNode
  readonly prefix: string
  readonly invalid: Outcome
}

const ENTRY_DROPPED = dropped("OpenCode drops the agent's whole entry, with all of its rules")
const ACTION_ONLY = ["question", "websearch", "doom_loop"]

const LEGACY_KEYS: KeyNames = { meant: { permission: "object", tools: "object" } }
const NATIVE_KEYS: KeyNames = { meant: { permissions: "list" }, known: ["permission"] }

function readLegacy({ name, span, settings, prefix, invalid }: Source, scope: RuleScope): Definition[] {
  scope.reading.report(findStrayKeys(settings, LEGACY_KEYS, prefix), IGNORED)
  scope.reading.report(checkDisableKey(settings, "disable", prefix), STAYS_ON)
  if (scope.reading.report(checkLegacyAgent(settings, prefix, ACTION_ONLY), invalid)) return []
  const agent = readLegacyAgent(name, span, settings, scope)
  return [{ ...agent, rules: rulesOf(agent.rules) }]
}

function readNative({ name, span, settings, prefix, invalid }: Source, scope: RuleScope): Definition[] {
  const disabled = flagOf(fieldOf(settings, "disabled"))
  scope.reading.report(findStrayKeys(settings, NATIVE_KEYS, prefix), IGNORED)
  if (!disabled) scope.reading.report(legacyRulesIn(settings, prefix), IGNORED)
  scope.reading.report(checkDisableKey(settings, "disabled", prefix), STAYS_ON)
  if (scope.reading.report(checkNative(settings, prefix), invalid)) return []
  const rules = readRuleList(entryOf(settings, "permissions"), { ...scope, agent: name })
  return [{ name, span, rules, disabled, mode: modeOf(settings) }]
}

function* checkNative(settings: ConfigNode, prefix: string): Iterable<Mistake> {
  yield* checkValue(settings, OBJECT, prefix.slice(0, -1))
  yield* checkFields(settings, NATIVE_FIELDS, prefix)
  yield* checkList(fieldOf(settings, "permissions"), `${prefix}permissions`)
  yield* checkItems(fieldOf(settings, "permissions"), `${prefix}permissions`, RULE_FIELDS)
}

function* legacyRulesIn(settings: ConfigNode, prefix: string): Iterable<Mistake> {
  const where = prefix ? "under `agents`" : `beside \`${NATIVE_MARKS.find((key) => entryOf(settings, key))}\``
  for (const { key, keySpan } of entriesOf(settings).filter(({ key }) => key === "permission" || key === "tools"))
    yield {
      kind: `misplaced ${prefix}${key}`,
      span: keySpan,
      what: `\`${key}\` is not read ${where}`,
      advice: "Write these rules as a `permissions` list of `action`, `resource` and `effect`.",
    }
}

/** Keys that only the new format has. */
const NATIVE_MARKS = ["permissions", "request", "system", "disabled"]
const NATIVE_NAMES = new Set([...Object.keys(NATIVE_FIELDS), "permissions", "color", "variant"])

/** Front matter counts as the old format when it has a key that the new one lacks, and no mark of the new one. */
export function readMarkdownAgent(name: string, span: Span, settings: ConfigNode, scope: RuleScope): Definition[] {
  const keys = entriesOf(settings).map(({ key }) => key)
  const legacy = keys.some((key) => !NATIVE_NAMES.has(key)) && !keys.some((key) => NATIVE_MARKS.includes(key))
  return (legacy ? readLegacy : readNative)({ name, span, settings, prefix: "", invalid: AGENT_SKIPPED }, scope)
}

/** Inside one file, `mode` replaces an agent of the same name in `agent` whole, and `agents` replaces both. */
export function readJsonAgents(document: ConfigNode, scope: RuleScope): Definition[] {
  const agents = new Map<string, Definition>()
  for (const section of ["agent", "mode", "agents"]) {
    for (const agent of readSection(entryOf(document, section), scope)) {
      const twin = agents.get(agent.name)
      if (twin && twin.rules.length > 0) scope.reading.report([definedTwice(twin, section)], ENTRY_DROPPED)
      agents.set(agent.name, section === "mode" ? { ...agent, mode: "primary" } : agent)
    }
  }
  return [...agents.values()]
}

function readSection(section: Entry | undefined, scope: RuleScope): Definition[] {
  if (!section) return []
  scope.reading.report(checkValue(section.value, OBJECT, section.key), dropped("OpenCode drops it"))
  const read = section.key === "agents" ? readNative : readLegacy
  const readOne = ({ key: name, keySpan: span, value: settings }: Entry): Definition[] =>
    read({ name, span, settings, prefix: `${section.key}.${name}.`, invalid: ENTRY_DROPPED }, scope)
  return readAgentSection(section, scope.reading, readOne, (rules) => rules)
}

const definedTwice = ({ name, span }: Definition, winner: string): Mistake => ({
  kind: `defined-twice ${name}`,
  span,
  what: `\`${name}\` is defined again under \`${winner}\` in this file`,
  advice: `Move these rules into \`${winner}.${name}\`, and delete this entry.`,
})
