import { ts } from "ts-morph"
import { childAt, childOf, expressionIn, itemsIn, splitAt, type Syntax } from "../syntax/tree.js"
import { condition } from "./conditions.js"
import { forStatement, ifStatement, tryStatement, whileStatement, withStatement } from "./control.js"
import { definition } from "./definitions.js"
import { yielded } from "./expressions.js"
import type { Names } from "./names.js"
import { at, constant, inTurn, name, operate, statement, thunk, withValue } from "./nodes.js"
import { matchStatement } from "./patterns.js"
import { assignTo, deleted } from "./targets.js"

type Handler = (node: Syntax, names: Names) => ts.Statement | ts.Statement[]

const assignment: Handler = (node, names) => {
  const annotation = childOf(node, "TypeDef")
  const sides = splitAt(
    node.children.filter((child) => child !== annotation),
    "AssignOp",
  ).map(expressionIn)
  const [first, targets] = [sides[0] as Syntax, sides.slice(0, -1)]
  const steps: ts.Expression[] = []
  if (annotation && names.holder && first.type === "VariableName")
    steps.push(operate("field", first, name(names.holder), first.text, thunk([], names.value(childAt(annotation, -1)))))
  if (targets.length) {
    const value = names.value(sides.at(-1) as Syntax)
    const toEach = (held: () => ts.Expression): ts.Expression =>
      inTurn(targets.map((target) => assignTo(target, held(), names)))
    steps.push(targets.length > 1 ? withValue(node, value, toEach) : assignTo(first, value, names))
  }
  return steps.map(statement)
}

const update: Handler = (node, names) => {
  const [target, step] = splitAt(node.children, "UpdateOp").map(expressionIn) as [Syntax, Syntax]
  const operator = childOf(node, "UpdateOp")?.text.slice(0, -1) ?? ""
  return statement(assignTo(target, operate("update", node, operator, names.value(target), names.value(step)), names))
}

const spelt = (tokens: readonly Syntax[]): string => tokens.map(({ text }) => text).join("")

const importStatement: Handler = (node, names) => {
  const middle = node.children.findIndex(({ type }) => type === "import")
  const source = spelt(node.children.slice(1, Math.max(middle, 1)))
  const tokens = node.children.slice(middle + 1).filter(({ type }) => type !== "(" && type !== ")")
  if (tokens[0]?.type === "*") return statement(operate("importAll", node, source))
  return splitAt(tokens, ",").map((run) => {
    const [path = [], [alias] = []] = splitAt(run, "as")
    const value = middle
      ? operate("importFrom", node, source, spelt(path))
      : operate("import", node, spelt(path), constant(alias === undefined))
    return statement(names.write(alias ?? (path[0] as Syntax), value))
  })
}

const raise: Handler = (node, names) => {
  const [, error] = node.children
  const current = names.errors.at(-1)
  const value = error ? names.value(error) : current ? name(current) : constant(null)
  return ts.factory.createThrowStatement(operate("raise", node, value))
}

const assertion: Handler = (node, names) => {
  const { factory } = ts
  const [test, message] = itemsIn(node.children.slice(1)) as [Syntax, Syntax | undefined]
  const failure = factory.createThrowStatement(message ? names.value(message) : constant(null))
  return factory.createIfStatement(factory.createLogicalNot(condition(test, names)), failure)
}

const scopeStatement: Handler = ({ children: [keyword, ...variables] }, names) => {
  for (const { text } of names.kind === "module" ? [] : variables)
    names.foreign.set(text, keyword?.type === "global" ? "global" : "nonlocal")
  return []
}

const HANDLERS: Record<string, Handler> = {
  ExpressionStatement: (node, names) =>
    childAt(node, 0).type === "String" ? [] : statement(names.value(expressionIn(node.children))),
  AssignStatement: assignment,
  UpdateStatement: update,
  DeleteStatement: (node, names) => itemsIn(node.children.slice(1)).map((target) => statement(deleted(target, names))),
  ReturnStatement: ({ children: [, ...result] }, names) =>
    ts.factory.createReturnStatement(result.length ? names.value(expressionIn(result)) : constant(null)),
  YieldStatement: (node, names) => statement(yielded(node, names)),
  BreakStatement: (_, names) => ts.factory.createBreakStatement(names.loops.at(-1)),
  ContinueStatement: () => ts.factory.createContinueStatement(),
  RaiseStatement: raise,
  AssertStatement: assertion,
  ImportStatement: importStatement,
  ScopeStatement: scopeStatement,
  StatementGroup: (node, names) => names.body(node),
  IfStatement: ifStatement,
  WhileStatement: whileStatement,
  ForStatement: forStatement,
  TryStatement: tryStatement,
  WithStatement: withStatement,
  MatchStatement: matchStatement,
  FunctionDefinition: definition,
  ClassDefinition: definition,
  DecoratedStatement: definition,
}

/** What has no handler does nothing when it runs: `pass`, a `type` alias, and the punctuation. */
export const statements = (body: Syntax, names: Names): ts.Statement[] =>
  body.children.flatMap((node) => [HANDLERS[node.type]?.(node, names) ?? []].flat().map((each) => at(node, each)))
