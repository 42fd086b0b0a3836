import { ts } from "ts-morph"
import { spend } from "../domain/steps.js"
import type { Scope } from "../domain/scope.js"
import { anyOf, taintsInText, refresh } from "../domain/union.js"
import { type Cell, literal, SOME_NUMBER, SOME_STRING, UNDEFINED, UNKNOWN, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { byKind, hasModifier } from "../syntax.js"
import { returnFrom } from "./calls.js"
import { classValue } from "./classes.js"
import { evaluate, siteOf } from "./expressions.js"
import { forEachLoop, forLoop, jumpOut, labelled, switchStatement, whileLoop } from "./loops.js"
import { propertyKey } from "./literals.js"
import { setEntry } from "./members.js"
import { toText } from "./to-text.js"
import { noteFlagUse } from "./traces.js"
import { bind, declareAll } from "./variables.js"

const K = ts.SyntaxKind
const MAX_THROWN = 4

export function hoistFunctions(machine: Machine, statements: readonly ts.Statement[], scope: Scope): void {
  for (const node of statements) {
    if (node.kind !== K.FunctionDeclaration) continue
    const declaration = node as ts.FunctionDeclaration
    const cell = machine.state.cell({ kind: "function", node: declaration, scope })
    if (declaration.body) scope.declare(declaration.name?.text ?? "default", { cell })
  }
}

export function executeBlock(machine: Machine, statements: readonly ts.Statement[], scope: Scope): void {
  hoistFunctions(machine, statements, scope)
  for (const statement of statements) execute(machine, statement, scope)
}

/** An `else if` chain is one fork, so that a long one neither recurses nor joins again and again. */
function ifStatement(machine: Machine, node: ts.IfStatement, scope: Scope): void {
  const end = machine.state.open()
  let current: ts.Statement | undefined = node
  while (current && ts.isIfStatement(current) && !machine.state.isDead()) {
    const { expression, thenStatement, elseStatement }: ts.IfStatement = current
    const condition = evaluate(machine, expression, scope)
    noteFlagUse(machine, condition)
    const isChained: boolean = elseStatement !== undefined && ts.isIfStatement(elseStatement)
    machine.when(
      condition,
      () => {
        execute(machine, thenStatement, scope)
        if (isChained) machine.state.jump(end)
        return UNDEFINED
      },
      () => {
        if (elseStatement && !isChained) execute(machine, elseStatement, scope)
        return UNDEFINED
      },
    )
    current = isChained ? elseStatement : undefined
  }
  machine.state.close(end)
}

/** Anything in a `try` may throw, so its `catch` starts without the guards and approvals of the `try`. */
function tryAndCatch(machine: Machine, block: ts.Block, clause: ts.CatchClause, scope: Scope): void {
  const { state, task } = machine
  const [firstGate, firstThrown] = [task.awaitedGates.length, task.thrown.length]
  // The `try` may have got as far as storing model text.
  const stored = new Map<Cell<Value>, Value>()
  const attempt = (): Value => {
    const region = state.open()
    task.openTries++
    execute(machine, block, scope)
    task.openTries--
    for (const cell of state.changesSince(region))
      if (cell.holds === "value" && taintsInText(cell.value as Value).length)
        stored.set(cell as Cell<Value>, refresh(cell.value as Value))
    state.close(region)
    return UNDEFINED
  }
  const recover = (): Value => {
    const gates = task.awaitedGates.slice(firstGate)
    const returns = task.frames.at(-1)?.returnTo.paths
    const returnsBefore = returns?.length
    for (const [cell, value] of stored) state.write(cell, anyOf([cell.value, value]))
    const inner = scope.child()
    const quoted = task.thrown.splice(firstThrown).slice(0, MAX_THROWN)
    const error = quoted.length ? machine.object(undefined, { message: anyOf(quoted), stack: SOME_STRING }) : UNKNOWN
    if (clause.variableDeclaration)
      bind(machine, clause.variableDeclaration.name, anyOf([error, UNKNOWN]), inner, { kind: "let" })
    execute(machine, clause.block, inner)
    const goesOn = !state.isDead() || (task.frames.length > 1 && returns?.length !== returnsBefore)
    for (const gate of goesOn ? gates : []) gate.caught = true
    return UNDEFINED
  }
  state.either(attempt, recover)
}

function tryStatement(machine: Machine, { tryBlock, catchClause, finallyBlock }: ts.TryStatement, scope: Scope): void {
  const { state } = machine
  const guarded = (): Value => {
    if (catchClause) tryAndCatch(machine, tryBlock, catchClause, scope)
    else execute(machine, tryBlock, scope)
    return UNDEFINED
  }
  if (!finallyBlock) {
    guarded()
    return
  }
  // On the way out of a throw, none of the guards and approvals in the `try` has been passed.
  state.scratch(() => execute(machine, finallyBlock, scope))
  const region = state.open()
  guarded()
  const hasLeft = state.isDead()
  // When every path has left, the `finally` still runs, on the variables as the last of them had them.
  state.dead = false
  execute(machine, finallyBlock, scope)
  state.dead ||= hasLeft
  state.close(region)
}

function enumDeclaration(machine: Machine, node: ts.EnumDeclaration, scope: Scope): void {
  const site = siteOf(node, scope)
  const members = machine.object(site)
  bind(machine, node.name, members, scope, { kind: "const" })
  for (const [index, { name, initializer }] of node.members.entries()) {
    const value = initializer ? evaluate(machine, initializer, scope) : index ? SOME_NUMBER : literal(0)
    setEntry(machine, members, propertyKey(machine, name, scope), value, site)
  }
}

function namespaceDeclaration(machine: Machine, { name, body }: ts.ModuleDeclaration, scope: Scope): void {
  if (!ts.isIdentifier(name) || !body || !ts.isModuleBlock(body)) return
  const inner = scope.child(true)
  const members = machine.object(siteOf(name, scope))
  bind(machine, name, members, scope, { kind: "const" })
  executeBlock(machine, body.statements, inner)
  for (const [key, variable] of inner.entries()) if ("cell" in variable) members.properties.set(key, variable.cell)
}

function returnStatement(machine: Machine, node: ts.ReturnStatement, scope: Scope): void {
  const value = node.expression ? evaluate(machine, node.expression, scope) : UNDEFINED
  const frame = machine.task.frames.at(-1)
  if (frame) returnFrom(machine, frame, value, siteOf(node, scope))
}

type Handler<N> = (machine: Machine, node: N, scope: Scope, labels: readonly string[]) => unknown

const on = <N extends ts.Statement>(kind: N["kind"], handler: Handler<N>): [ts.SyntaxKind, Handler<never>] => [
  kind,
  handler,
]

const HANDLERS = byKind([
  on<ts.ExpressionStatement>(K.ExpressionStatement, (machine, node, scope) =>
    evaluate(machine, node.expression, scope),
  ),
  on<ts.VariableStatement>(K.VariableStatement, (machine, node, scope) => {
    if (!hasModifier(node, K.DeclareKeyword)) declareAll(machine, node.declarationList, scope)
  }),
  on<ts.Block>(K.Block, (machine, node, scope) => {
    executeBlock(machine, node.statements, scope.child())
  }),
  on<ts.IfStatement>(K.IfStatement, ifStatement),
  on<ts.ReturnStatement>(K.ReturnStatement, returnStatement),
  on<ts.ThrowStatement>(K.ThrowStatement, (machine, node, scope) => {
    const error = evaluate(machine, node.expression, scope)
    const text = machine.task.openTries && error.kind === "object" ? toText(machine, error) : error
    if (machine.task.openTries && taintsInText(text).length) machine.task.thrown.push(text)
    machine.throwAt(siteOf(node, scope))
  }),
  on<ts.TryStatement>(K.TryStatement, tryStatement),
  on<ts.SwitchStatement>(K.SwitchStatement, switchStatement),
  on<ts.ForOfStatement>(K.ForOfStatement, forEachLoop),
  on<ts.ForInStatement>(K.ForInStatement, forEachLoop),
  on<ts.ForStatement>(K.ForStatement, forLoop),
  on<ts.WhileStatement>(K.WhileStatement, whileLoop),
  on<ts.DoStatement>(K.DoStatement, whileLoop),
  on<ts.BreakStatement>(K.BreakStatement, jumpOut),
  on<ts.ContinueStatement>(K.ContinueStatement, jumpOut),
  on<ts.LabeledStatement>(K.LabeledStatement, labelled),
  on<ts.EnumDeclaration>(K.EnumDeclaration, enumDeclaration),
  on<ts.ModuleDeclaration>(K.ModuleDeclaration, namespaceDeclaration),
  on<ts.ClassDeclaration>(K.ClassDeclaration, (machine, node, scope) => {
    scope.declare(node.name?.text ?? "default", { cell: machine.state.cell(classValue(machine, node, scope)) })
  }),
  on<ts.ExportAssignment>(K.ExportAssignment, (machine, node, scope) => {
    scope.declare("default", { cell: machine.state.cell(evaluate(machine, node.expression, scope)) })
  }),
])

const NO_LABELS: readonly string[] = []

export function execute(machine: Machine, node: ts.Statement, scope: Scope, labels = NO_LABELS): void {
  if (machine.state.dead) return
  spend(1)
  const handler = HANDLERS[node.kind] as Handler<ts.Statement> | undefined
  handler?.(machine, node, scope, labels)
}
