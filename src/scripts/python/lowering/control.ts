import { ts } from "ts-morph"
import { childAt, expressionIn, splitAt, type Syntax } from "../syntax/tree.js"
import { condition } from "./conditions.js"
import type { Names } from "./names.js"
import { assigned, at, block, declared, name, operate, statement } from "./nodes.js"
import { assignTo } from "./targets.js"

/** One part of a compound statement, such as `elif ready: …`. */
interface Clause {
  readonly keyword: string
  readonly head: readonly Syntax[]
  readonly body: Syntax
}

function clausesOf({ children }: Syntax): Clause[] {
  const bodies = children.filter(({ type }) => type === "Body")
  return splitAt(children[0]?.type === "async" ? children.slice(1) : children, "Body").map(
    ([keyword, ...head], index) => ({ keyword: keyword?.type ?? "", head, body: bodies[index] as Syntax }),
  )
}

const blockOf = ({ body }: Clause, names: Names): ts.Block => at(body, block(names.body(body)))

/** Chains tests with their blocks, so that the first to pass is taken. */
const firstOf = (
  branches: readonly (readonly [ts.Expression | undefined, ts.Statement])[],
  otherwise?: ts.Statement,
): ts.Statement =>
  branches.reduceRight<ts.Statement | undefined>(
    (later, [test, body]) => (test ? ts.factory.createIfStatement(test, body, later) : body),
    otherwise,
  ) ?? block([])

export const ifStatement = (node: Syntax, names: Names): ts.Statement =>
  firstOf(clausesOf(node).map((each) => [each.head[0] && condition(each.head[0], names), blockOf(each, names)]))

/** A loop with an `else` becomes `label: { loop; else }`, and its `break` leaves that block. */
function loop(node: Syntax, names: Names, lowered: (own: Clause) => ts.Statement): ts.Statement {
  const [own, otherwise] = clausesOf(node) as [Clause, Clause | undefined]
  const label = otherwise && `loop${node.from}`
  names.loops.push(label)
  const repeated = at(node, lowered(own))
  names.loops.pop()
  return label ? ts.factory.createLabeledStatement(label, block([repeated, blockOf(otherwise, names)])) : repeated
}

export const whileStatement = (node: Syntax, names: Names): ts.Statement =>
  loop(node, names, (own) =>
    ts.factory.createWhileStatement(condition(expressionIn(own.head), names), blockOf(own, names)),
  )

export const forStatement = (node: Syntax, names: Names): ts.Statement =>
  loop(node, names, (own) => {
    const [target, source] = splitAt(own.head, "in").map(expressionIn) as [Syntax, Syntax]
    const items = operate("iterate", source, names.value(source))
    const item = `$item${node.from}`
    const body = at(own.body, block([statement(assignTo(target, name(item), names)), ...names.body(own.body)]))
    return block([declared([item]), ts.factory.createForOfStatement(undefined, name(item), items, body)])
  })

const rethrow = (error: string): ts.Statement => ts.factory.createThrowStatement(name(error))

function handlersOf(clauses: readonly Clause[], error: string, names: Names): ts.Statement {
  names.owner.catches = true
  names.errors.push(error)
  const branches = clauses.map((clause) => {
    const [type, , variable] = clause.head.filter((token) => token.type !== "*")
    const test = type && operate("catches", type, names.value(type))
    const binding = variable ? [statement(names.write(variable, name(error)))] : []
    return [test, block([...binding, blockOf(clause, names)])] as const
  })
  names.errors.pop()
  return firstOf(branches, rethrow(error))
}

/** A `try` with an `else` becomes `label: { try … catch { …; break label }; else }`. */
export function tryStatement(node: Syntax, names: Names): ts.Statement {
  const { factory } = ts
  const [own, ...others] = clausesOf(node) as [Clause, ...Clause[]]
  const [otherwise, last] = ["else", "finally"].map((word) => others.find(({ keyword }) => keyword === word))
  const handlers = others.filter(({ keyword }) => keyword === "except")
  const [error, label] = [`$error${node.from}`, `try${node.from}`]
  let guarded: ts.Statement = blockOf(own, names)
  if (handlers.length) {
    const recovery = [handlersOf(handlers, error, names), ...(otherwise ? [factory.createBreakStatement(label)] : [])]
    guarded = factory.createTryStatement(block([guarded]), factory.createCatchClause(error, block(recovery)), undefined)
  }
  if (otherwise) guarded = factory.createLabeledStatement(label, block([guarded, blockOf(otherwise, names)]))
  return last ? factory.createTryStatement(block([guarded]), undefined, blockOf(last, names)) : guarded
}

/** A file does nothing that matters when it is closed, so its `with` needs no `try`. */
const opensFile = (node: Syntax): boolean =>
  node.type === "CallExpression" && childAt(node, 0).type === "VariableName" && childAt(node, 0).text === "open"

function withItems(items: readonly Syntax[][], clause: Clause, names: Names): ts.Statement {
  const { factory } = ts
  const [source, , target] = items[0] ?? []
  if (!source) return blockOf(clause, names)
  const [held, error] = [`$context${source.from}`, `$error${source.from}`]
  const start = statement(assigned(held, names.value(source)))
  const entered = operate("enter", source, name(held))
  const head = [declared([held]), start, statement(target ? assignTo(target, entered, names) : entered)]
  const body = block([withItems(items.slice(1), clause, names)])
  if (opensFile(source)) return block([...head, body])
  const goesOn = operate("swallows", source, name(held), name(error))
  const recovery = block([factory.createIfStatement(factory.createLogicalNot(goesOn), rethrow(error))])
  const exit = block([statement(operate("exit", source, name(held)))])
  return block([...head, factory.createTryStatement(body, factory.createCatchClause(error, recovery), exit)])
}

export function withStatement(node: Syntax, names: Names): ts.Statement {
  const [clause] = clausesOf(node) as [Clause]
  const tokens = clause.head.flatMap((token) => (token.type === "WithItems" ? token.children : token))
  return withItems(splitAt(tokens, ","), clause, names)
}
