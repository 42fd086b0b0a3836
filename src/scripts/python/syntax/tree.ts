/** A node of Python's syntax. Its type is a name from Lezer's grammar, or the spelling of a keyword or a bracket. */
export interface Syntax {
  readonly type: string
  readonly from: number
  readonly to: number
  /** The source text of a token or a string, and the operator of an operation. */
  readonly text: string
  readonly children: readonly Syntax[]
}

/** A child that the grammar guarantees. A negative index counts from the end. */
export const childAt = ({ children }: Syntax, index: number): Syntax => children.at(index) as Syntax

export const childOf = ({ children }: Syntax, type: string): Syntax | undefined =>
  children.find((child) => child.type === type)

/** What stands between a node's brackets. */
export const inside = ({ children }: Syntax): readonly Syntax[] => children.slice(1, -1)

/** The runs of nodes between separators. Lezer gives a list, or a chain of assignments, as one flat row of tokens. */
export function splitAt(nodes: readonly Syntax[], separator: string): Syntax[][] {
  const runs: Syntax[][] = [[]]
  for (const node of nodes) {
    if (node.type === separator) runs.push([])
    else runs.at(-1)?.push(node)
  }
  return runs.filter((run) => run.length > 0)
}

/** A node that spans some others. */
export function around(type: string, children: readonly Syntax[], text = ""): Syntax {
  return { type, from: children[0]?.from ?? 0, to: children.at(-1)?.to ?? 0, text, children }
}

/** The items of a list with commas, where `*rest` is one node of the type `Starred`. */
export const itemsIn = (nodes: readonly Syntax[]): Syntax[] =>
  splitAt(nodes, ",").map((run) => (run.length > 1 ? around("Starred", run) : (run[0] as Syntax)))

/** One expression, or the tuple that commas make without brackets, as in `return a, b`. */
export function expressionIn(nodes: readonly Syntax[]): Syntax {
  const [first] = nodes
  return nodes.length === 1 && first ? first : around("BareTuple", nodes)
}

/** The items of a tuple or a list, or undefined for any other node. */
export function elementsOf(node: Syntax): Syntax[] | undefined {
  if (node.type === "BareTuple") return itemsIn(node.children)
  return node.type === "TupleExpression" || node.type === "ArrayExpression" ? itemsIn(inside(node)) : undefined
}
