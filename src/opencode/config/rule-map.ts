import type { Action, PermissionRule } from "../../facts/permissions.js"
import type { Span } from "../../facts/source.js"
import type { Mistake, Reading } from "./reading.js"
import { ACTION, ACTIONS, checkValue, FLAG, type Shape } from "./shapes.js"
import { entriesOf, flagOf, inKeyOrder, isSymbolic, textOf, type ConfigNode, type Entry } from "./tree.js"
import { holdsVariable } from "./variables.js"

/** The rules under one key of a `permission` or `tools` map, by pattern. */
export interface Block {
  readonly span: Span
  /** Written as a plain action, which replaces a map of patterns whole and is replaced whole by one. */
  readonly shorthand: boolean
  readonly rules: ReadonlyMap<string, PermissionRule>
}

/** A `permission` or `tools` map by written key, in the order of evaluation. */
export type RuleMap = ReadonlyMap<string, Block>

export interface RuleScope {
  readonly reading: Reading
  readonly agent?: string
  /** Gives the key that a written key is evaluated under. */
  rename(key: string, origin: "permission" | "legacy-tools"): string
}

export const rulesOf = (map: RuleMap): PermissionRule[] => [...map.values()].flatMap(({ rules }) => [...rules.values()])

export const actionOf = (node: ConfigNode | undefined): Action | undefined =>
  isSymbolic(node) ? "ask" : ACTIONS.find((action) => action === textOf(node))

/** Reads `permission`. An entry that is malformed is left out; `checkPermission` tells which. */
export function readPermission(entry: Entry | undefined, scope: RuleScope): RuleMap {
  const read = ({ value, keySpan, span }: Entry): RuleMap => {
    const keys = value.kind === "scalar" ? [{ key: "*", keySpan, span, value, repeats: [] }] : entriesOf(value)
    return mapOfBlocks(keys, scope, (key) => readBlock(key, scope))
  }
  return entry ? lastOfRepeated(entry, scope.reading, read, rulesOf) : new Map()
}

/** Reads the legacy `tools`, where true is allow and false is deny. */
export function readTools(entry: Entry | undefined, scope: RuleScope): RuleMap {
  const readSwitch = (tool: Entry): Block => {
    const action = isSymbolic(tool.value) ? "ask" : flagOf(tool.value) ? "allow" : "deny"
    const valid = isSymbolic(tool.value) || FLAG.accepts(tool.value)
    return shorthandBlock(tool, valid ? makeRule(tool, tool, action, "legacy-tools", scope) : undefined)
  }
  const read = ({ value }: Entry): RuleMap => mapOfBlocks(entriesOf(value), scope, readSwitch)
  return entry ? lastOfRepeated(entry, scope.reading, read, rulesOf) : new Map()
}

/** Reads an entry, and records the rules of earlier entries with the same key as replaced. */
export function lastOfRepeated<T>(
  entry: Entry,
  reading: Reading,
  read: (entry: Entry) => T,
  rulesIn: (value: T) => PermissionRule[],
): T {
  const lost = entry.repeats.flatMap((earlier) => rulesIn(read(earlier)))
  const value = read(entry)
  if (lost.length > 0) reading.replace(lost, { by: entry.span, byRules: rulesIn(value), cause: "repeated-key" })
  return value
}

const rulesOfBlock = (block: Block): PermissionRule[] => [...block.rules.values()]

const mapOfBlocks = (keys: Entry[], scope: RuleScope, read: (key: Entry) => Block): RuleMap =>
  new Map(keys.map((key) => [key.key, lastOfRepeated(key, scope.reading, read, rulesOfBlock)]))

const shorthandBlock = ({ span }: Entry, rule: PermissionRule | undefined): Block => ({
  span,
  shorthand: true,
  rules: new Map(rule && [["*", rule]]),
})

function readBlock(key: Entry, scope: RuleScope): Block {
  const readRule = (entry: Entry): PermissionRule[] => {
    const action = actionOf(entry.value)
    return action ? [makeRule(key, entry, action, "permission", scope)] : []
  }
  if (key.value.kind !== "object") return shorthandBlock(key, readRule(key)[0])
  const rules = entriesOf(key.value).flatMap((entry) => lastOfRepeated(entry, scope.reading, readRule, (read) => read))
  return { span: key.span, shorthand: false, rules: new Map(rules.map((rule) => [rule.pattern, rule])) }
}

function makeRule(
  key: Entry,
  entry: Entry,
  action: Action,
  origin: "permission" | "legacy-tools",
  scope: RuleScope,
): PermissionRule {
  const pattern = entry === key ? "*" : entry.key
  return scope.reading.addRule({
    key: scope.rename(key.key, origin),
    writtenKey: key.key,
    pattern,
    action,
    origin,
    agent: scope.agent,
    span: entry.span,
    keySpan: key.keySpan,
    symbolic: isSymbolic(entry.value) || holdsVariable(key.key) || holdsVariable(pattern),
  })
}

/** An existing key keeps its position and a new one goes last. With `deep`, two maps of patterns merge likewise. */
export function mergeRules(
  earlier: RuleMap,
  later: Iterable<readonly [string, Block]>,
  reading: Reading,
  deep: boolean,
): RuleMap {
  const merged = new Map(earlier)
  for (const [key, block] of later) {
    const old = merged.get(key)
    if (old && deep && !old.shorthand && !block.shorthand) merged.set(key, mergePatterns(old, block, reading))
    else {
      if (old) reading.replace(old.rules.values(), { by: block.span, byRules: rulesOfBlock(block), cause: "merge" })
      merged.set(key, block)
    }
  }
  return merged
}

function mergePatterns(earlier: Block, later: Block, reading: Reading): Block {
  const rules = new Map(earlier.rules)
  for (const [pattern, rule] of later.rules) {
    const old = rules.get(pattern)
    if (old) reading.replace([old], { by: rule.span ?? later.span, byRules: [rule], cause: "merge" })
    rules.set(pattern, rule)
  }
  return { ...later, rules: inKeyOrder(rules) }
}

/** Legacy `tools` go first, with `write` and `patch` under `edit`. A key that `permission` repeats stays there. */
export function withLegacyTools(tools: RuleMap, permission: RuleMap, reading: Reading): RuleMap {
  const renamed = [...tools].map(([key, block]) => [legacyToolKey(key), block] as const)
  return mergeRules(mergeRules(new Map(), renamed, reading, false), permission, reading, false)
}

export const legacyToolKey = (key: string): string => (key === "write" || key === "patch" ? "edit" : key)

const ACTION_OR_MAP: Shape = {
  expected: `${ACTION.expected}, or a map of them`,
  accepts: (node) => node.kind === "object" || ACTION.accepts(node),
}

/** `actionOnly` lists the keys that take no patterns. */
export function* checkPermission(
  node: ConfigNode | undefined,
  path: string,
  actionOnly: readonly string[],
): Iterable<Mistake> {
  if (node) yield* checkValue(node, ACTION_OR_MAP, path)
  for (const { key, value, span } of entriesOf(node)) {
    const at = `${path}.${key}`
    if (value.kind !== "object") yield* checkValue(value, ACTION, at)
    else if (actionOnly.includes(key)) {
      const advice = `Give it one action, such as \`"${key}": "ask"\`.`
      yield { kind: `value ${at}`, span, what: `\`${at}\` takes a plain action and no patterns`, advice }
    } else for (const pattern of entriesOf(value)) yield* checkValue(pattern.value, ACTION, `${at}.${pattern.key}`)
  }
}

const SWITCHES: Shape = {
  expected: "a map from tool ids to `true` or `false`",
  accepts: (node) => node.kind === "object",
}

export function* checkTools(node: ConfigNode | undefined, path: string): Iterable<Mistake> {
  if (node) yield* checkValue(node, SWITCHES, path)
  for (const { key, value } of entriesOf(node)) yield* checkValue(value, FLAG, `${path}.${key}`)
}
