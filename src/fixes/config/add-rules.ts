import type { NewRule } from "../../facts/fix.js"
import { remember } from "../../util/remember.js"
import type { Edit } from "../fix.js"
import type { Sheet } from "../sheet.js"
import { containersIn, type Container } from "./entries.js"
import { append } from "./rearrange.js"

const SCHEMA_URL = "https://opencode.ai/config.json"

/** JSON whose keys keep their order, even those that are numbers. */
type Tree = Map<string, Tree | string>

/**
 * Puts each rule last in its `permission`, in the syntax of OpenCode 1.x. An empty sheet stands for a file that is not
 * there yet. Undefined where something other than an object is in the way.
 */
export function addRules(sheet: Sheet, rules: readonly NewRule[]): Edit[] | undefined {
  const tree: Tree = new Map(sheet.text === "" ? [["$schema", SCHEMA_URL]] : [])
  for (const { agent, key, patterns } of rules) {
    const path = agent === undefined ? ["permission"] : ["agent", agent, "permission"]
    const holder = path.reduce((parent, name) => remember(parent, name, (): Tree => new Map()) as Tree, tree)
    const [first, second] = patterns
    holder.set(key, first?.[0] === "*" && !second ? first[1] : new Map(patterns))
  }
  if (sheet.text === "") return [sheet.insert(0, `${asJson(tree, sheet.indentUnit)}\n`)]
  const [root] = containersIn(sheet)
  return root && mergeInto(sheet, root, tree)
}

function mergeInto(sheet: Sheet, container: Container, tree: Tree): Edit[] | undefined {
  if (sheet.text[container.start] !== "{") return undefined
  const edits: Edit[] = []
  const missing: Tree = new Map()
  for (const [name, value] of tree) {
    const entry = container.entries.findLast(({ key }) => key?.text === name)
    if (!entry) {
      missing.set(name, value)
      continue
    }
    const inner = containersIn(sheet).find(({ start }) => start === entry.valueStart)
    const merged = inner && typeof value !== "string" ? mergeInto(sheet, inner, value) : undefined
    if (!merged) return undefined
    edits.push(...merged)
  }
  return missing.size > 0 ? [...edits, ...append(sheet, container, entriesAsJson(missing, sheet.indentUnit))] : edits
}

function asJson(value: Tree | string, indent: string): string {
  if (typeof value === "string") return JSON.stringify(value)
  return `{${`\n${entriesAsJson(value, indent)}`.replaceAll("\n", `\n${indent}`)}\n}`
}

function entriesAsJson(tree: Tree, indent: string): string {
  return Array.from(tree, ([name, value]) => `${JSON.stringify(name)}: ${asJson(value, indent)}`).join(",\n")
}
