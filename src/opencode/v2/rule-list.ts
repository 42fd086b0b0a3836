import type { PermissionRule } from "../../facts/permissions.js"
import type { Mistake } from "../config/reading.js"
import { actionOf, lastOfRepeated, type RuleScope } from "../config/rule-map.js"
import { ACTION, checkFields, checkValue, oneOf, TEXT, type Shape } from "../config/shapes.js"
import { entryOf, fieldOf, isSymbolic, itemsOf, textOf, type ConfigNode, type Entry } from "../config/tree.js"

const RULE_TEXT = '`{ "action": …, "resource": …, "effect": … }`'
const RULE_LIST: Shape = { expected: `a list of ${RULE_TEXT}`, accepts: (node) => node.kind === "list" }
const RULE: Shape = { expected: RULE_TEXT, accepts: (node) => node.kind === "object" }

export const RULE_FIELDS = { action: TEXT, resource: TEXT, effect: ACTION }
export const POLICY_FIELDS = { action: TEXT, resource: TEXT, effect: oneOf(["allow", "deny"]) }

type Fields = typeof RULE_FIELDS

/** The mistake of a value that is no list at all. */
export const checkList = (list: ConfigNode | undefined, path: string): Iterable<Mistake> =>
  list ? checkValue(list, RULE_LIST, path) : []

export function* checkItems(list: ConfigNode | undefined, path: string, fields: Fields): Iterable<Mistake> {
  for (const [index, item] of itemsOf(list).entries()) yield* checkItem(item, `${path}[${index}]`, fields)
}

function* checkItem(item: ConfigNode, path: string, fields: Fields): Iterable<Mistake> {
  if (item.kind !== "object") return void (yield* checkValue(item, RULE, path))
  yield* checkFields(item, fields, `${path}.`)
  const missing = Object.keys(fields).filter((key) => !entryOf(item, key))
  if (missing.length === 0) return
  yield {
    kind: `value ${path}`,
    span: item.span,
    what: `This rule has no ${missing.map((key) => `\`${key}\``).join(" and no ")}`,
    advice: 'Give it `action`, `resource` and `effect`, with `"resource": "*"` for every call.',
  }
}

/** The well-formed items of a list of rules or policies. Nothing in them is renamed. */
export function parseItems(list: ConfigNode | undefined, fields: Fields): PermissionRule[] {
  return itemsOf(list).flatMap((item) => {
    const [action, resource, effect] = ["action", "resource", "effect"].map((key) => fieldOf(item, key))
    const [key, pattern, verdict] = [textOf(action), textOf(resource), actionOf(effect)]
    if (key === undefined || pattern === undefined || !verdict || [...checkItem(item, "", fields)].length > 0) return []
    const symbolic = [action, resource, effect].some(isSymbolic)
    const origin = fields === POLICY_FIELDS ? "policy" : "permission"
    return [
      { key, writtenKey: key, pattern, action: verdict, origin, span: item.span, keySpan: action?.span, symbolic },
    ]
  })
}

export function readRuleList(entry: Entry | undefined, { reading, agent }: RuleScope): PermissionRule[] {
  const read = ({ value }: Entry): PermissionRule[] =>
    parseItems(value, RULE_FIELDS).map((rule) => reading.addRule({ ...rule, agent }))
  return entry ? lastOfRepeated(entry, reading, read, (rules) => rules) : []
}
