import type { ts } from "ts-morph"
import { indexAt } from "./sorted.js"

/** The nodes below `root` that hold a stretch of its text, outermost first. Long lists are searched by halving. */
export function nodesHolding(root: ts.Node, { start, end }: { start: number; end: number }): ts.Node[] {
  const ifHolding = (node?: ts.Node): ts.Node | undefined =>
    node && node.pos <= start && end <= node.end ? node : undefined
  const childOf = (parent: ts.Node): ts.Node | undefined =>
    parent.forEachChild(ifHolding, (list) => ifHolding(list[indexAt(list, start, ({ pos }) => pos)]))
  const nodes: ts.Node[] = []
  for (let node = childOf(root); node; node = childOf(node)) nodes.push(node)
  return nodes
}
