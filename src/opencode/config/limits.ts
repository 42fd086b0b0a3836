import { remember } from "../../util/remember.js"
import { entriesOf, fieldOf, itemsOf, type ConfigNode } from "./tree.js"

/** Far above real use. YAML aliases multiply values, and every agent holds every shared rule. */
const MAX_VALUES = 100_000
const MAX_AGENTS = 500

/** Why a parsed file is too much to analyse, if it is. */
export function pastLimit(tree: ConfigNode): string | undefined {
  if (countValues(tree, new Map()) > MAX_VALUES) return `it holds more than ${MAX_VALUES.toLocaleString("en")} values`
  const agents = ["agent", "agents", "mode"].flatMap((key) => entriesOf(fieldOf(tree, key)))
  return agents.length > MAX_AGENTS ? `it defines more than ${MAX_AGENTS} agents` : undefined
}

/** An alias counts as all that it stands for, and is walked once. */
function countValues(node: ConfigNode, counted: Map<ConfigNode, number>): number {
  if (node.kind === "scalar") return 1
  const children = (): readonly ConfigNode[] => [...itemsOf(node), ...entriesOf(node).map(({ value }) => value)]
  return remember(counted, node, () => children().reduce((sum, child) => sum + countValues(child, counted), 1))
}
