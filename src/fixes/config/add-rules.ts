import type { NewRule, Patterns } from "../../facts/fix.js"
import { remember } from "../../util/remember.js"
import type { Edit } from "../fix.js"
import type { Sheet } from "../sheet.js"
import { containersIn } from "./entries.js"
import { asJson, mergeInto, type Tree } from "./write.js"

const SCHEMA_URL = "https://opencode.ai/config.json"

/** The keys that lead from the top of a file to a `permission` map or a `permissions` list. */
export type RulePath = readonly string[]

const inOldFormat = ({ agent }: NewRule): RulePath =>
  agent === undefined ? ["permission"] : ["agent", agent, "permission"]

/** Rules as the items of a `permissions` list. */
export const asItems = (key: string, patterns: Patterns): Tree[] =>
  patterns.map(([resource, effect]) => new Map(Object.entries({ action: key, resource, effect })))

/**
 * Puts each rule last among those of its agent, or of all. An empty sheet stands for a file that is not there yet.
 * Undefined where something else is in the way.
 */
export function addRules(sheet: Sheet, rules: readonly NewRule[], pathOf = inOldFormat): Edit[] | undefined {
  const tree: Tree = new Map(sheet.text === "" ? [["$schema", SCHEMA_URL]] : [])
  const child = (parent: Tree, name: string): Tree => remember(parent, name, (): Tree => new Map()) as Tree
  for (const rule of rules) {
    const { key, patterns } = rule
    const path = pathOf(rule)
    if (path.at(-1) === "permissions") {
      const list = remember(path.slice(0, -1).reduce(child, tree), "permissions", () => []) as Tree[]
      list.push(...asItems(key, patterns))
    } else {
      const [first, second] = patterns
      path.reduce(child, tree).set(key, first?.[0] === "*" && !second ? first[1] : new Map(patterns))
    }
  }
  if (sheet.text === "") return [sheet.insert(0, `${asJson(tree, sheet.indentUnit)}\n`)]
  const [root] = containersIn(sheet)
  return root && mergeInto(sheet, root, tree)
}
