import { ts } from "ts-morph"
import { budget, spend } from "../domain/steps.js"
import {
  constantOf,
  literal,
  type ObjectValue,
  type Scope,
  SOME_NUMBER,
  UNDEFINED,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { caughtValue, recovering, throwValue, withCleanUp } from "../runtime/exceptions.js"
import { getMember } from "../runtime/members.js"
import { staticsOf } from "../runtime/properties.js"
import { setEntry } from "../runtime/stores.js"
import { noteFlagUse } from "../runtime/traces.js"
import { byKind, hasModifier, siteOf } from "../syntax.js"
import { executeBlock, executeBody } from "./blocks.js"
import { classValue } from "./classes.js"
import { reviewCalls } from "./costly-calls.js"
import { evaluateResult, returnFrom } from "./functions.js"
import { forEachLoop, forLoop, jumpOut, labelled, switchStatement, whileLoop } from "./loops.js"
import { bind, declare, declareAll, declareFinal, propertyKey, readVariable } from "./variables.js"

const K = ts.SyntaxKind

/** An `else if` chain is one fork, so that a long one neither recurses nor joins again and again. */
function ifStatement(machine: Machine, node: ts.IfStatement, scope: Scope): void {
  const end = machine.state.open()
  let current: ts.Statement | undefined = node
  while (current && ts.isIfStatement(current) && !machine.state.isDead()) {
    const { expression, thenStatement, elseStatement }: ts.IfStatement = current
    const condition = machine.evaluate(expression, scope)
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

function tryAndCatch(machine: Machine, block: ts.Block, clause: ts.CatchClause, scope: Scope): void {
  const { state, task } = machine
  const firstGate = task.awaitedGates.length
  const recover = (thrown: readonly Value[]): Value => {
    const gates = task.awaitedGates.slice(firstGate)
    const returns = task.frames.at(-1)?.returnTo.paths
    const returnsBefore = returns?.length
    const inner = machine.scope(scope)
    if (clause.variableDeclaration)
      bind(machine, clause.variableDeclaration.name, caughtValue(machine, thrown), inner, { kind: "let" })
    execute(machine, clause.block, inner)
    const goesOn = !state.isDead() || (task.frames.length > 1 && returns?.length !== returnsBefore)
    for (const gate of goesOn ? gates : []) gate.caught = true
    return UNDEFINED
  }
  const attempt = (): Value => {
    task.openCatches++
    execute(machine, block, scope)
    task.openCatches--
    return UNDEFINED
  }
  recovering(machine, attempt, recover)
}

function tryStatement(machine: Machine, { tryBlock, catchClause, finallyBlock }: ts.TryStatement, scope: Scope): void {
  const body = (): void =>
    catchClause ? tryAndCatch(machine, tryBlock, catchClause, scope) : execute(machine, tryBlock, scope)
  if (finallyBlock) withCleanUp(machine, body, () => execute(machine, finallyBlock, scope))
  else body()
}

/** The object of an enum or a namespace. Several declarations of one name add to the same object. */
function mergedObject(machine: Machine, name: ts.Identifier, scope: Scope): ObjectValue {
  const earlier = scope.own(name.text) && readVariable(machine, name.text, scope)
  if (earlier?.kind === "function") return staticsOf(machine, earlier)
  if (earlier?.kind === "object") return earlier
  const members = machine.object(siteOf(name, scope))
  declareFinal(machine, scope, name.text, members)
  return members
}

function enumDeclaration(machine: Machine, node: ts.EnumDeclaration, scope: Scope): void {
  const members = mergedObject(machine, node.name, scope)
  let next: Value = literal(0)
  for (const { name, initializer } of node.members) {
    const value: Value = initializer ? machine.evaluate(initializer, scope) : next
    setEntry(machine, members, propertyKey(machine, name, scope), value, siteOf(node, scope))
    // A numeric member can also be looked up by its value, as in `Level[0]`.
    if (typeof constantOf(value) === "number")
      setEntry(machine, members, value, propertyKey(machine, name, scope), siteOf(node, scope))
    next = typeof constantOf(value) === "number" ? literal(Number(constantOf(value)) + 1) : SOME_NUMBER
  }
}

function namespaceDeclaration(machine: Machine, { name, body }: ts.ModuleDeclaration, scope: Scope): void {
  if (!ts.isIdentifier(name) || !body) return
  const members = mergedObject(machine, name, scope)
  const inner = machine.scope(scope)
  for (const [key, cell] of members.properties) inner.declare(key, { cell })
  // `namespace A.B {}` is a namespace `A` that holds `B`.
  if (ts.isModuleDeclaration(body)) namespaceDeclaration(machine, body, inner)
  else if (ts.isModuleBlock(body)) executeBody(machine, body.statements, inner)
  for (const [key, variable] of inner.entries()) if ("cell" in variable) members.properties.set(key, variable.cell)
}

/** `import short = Some.Name`. One of a file is linked before the module runs. */
function aliasDeclaration(machine: Machine, { name, moduleReference }: ts.ImportEqualsDeclaration, scope: Scope): void {
  const valueOf = (entity: ts.EntityName): Value =>
    ts.isIdentifier(entity)
      ? readVariable(machine, entity.text, scope)
      : getMember(machine, valueOf(entity.left), entity.right.text, siteOf(entity, scope))
  if (!ts.isExternalModuleReference(moduleReference)) declareFinal(machine, scope, name.text, valueOf(moduleReference))
}

function returnStatement(machine: Machine, node: ts.ReturnStatement, scope: Scope): void {
  const frame = machine.task.frames.at(-1)
  if (!frame) return
  const value = node.expression ? evaluateResult(machine, frame, node.expression, scope) : UNDEFINED
  returnFrom(machine, frame, value, siteOf(node, scope))
}

type Handler<N> = (machine: Machine, node: N, scope: Scope, labels: readonly string[]) => unknown

const on = <N extends ts.Statement>(kind: N["kind"], handler: Handler<N>): [ts.SyntaxKind, Handler<never>] => [
  kind,
  handler,
]

const HANDLERS = byKind([
  on<ts.ExpressionStatement>(K.ExpressionStatement, (machine, node, scope) => machine.evaluate(node.expression, scope)),
  on<ts.VariableStatement>(K.VariableStatement, (machine, node, scope) => {
    if (!hasModifier(node, K.DeclareKeyword)) declareAll(machine, node.declarationList, scope)
  }),
  on<ts.Block>(K.Block, (machine, node, scope) => {
    executeBlock(machine, node.statements, machine.scope(scope))
  }),
  on<ts.IfStatement>(K.IfStatement, ifStatement),
  on<ts.ReturnStatement>(K.ReturnStatement, returnStatement),
  on<ts.ThrowStatement>(K.ThrowStatement, (machine, node, scope) =>
    throwValue(machine, machine.evaluate(node.expression, scope), siteOf(node, scope)),
  ),
  on<ts.WithStatement>(K.WithStatement, (machine, node, scope) => {
    machine.noteGap(
      "with",
      siteOf(node.expression, scope),
      "The names inside a `with` statement could not be resolved.",
    )
    execute(machine, node.statement, scope)
  }),
  on<ts.ImportEqualsDeclaration>(K.ImportEqualsDeclaration, aliasDeclaration),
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
  on<ts.ModuleDeclaration>(K.ModuleDeclaration, (machine, node, scope) => {
    if (!hasModifier(node, K.DeclareKeyword)) namespaceDeclaration(machine, node, scope)
  }),
  on<ts.ClassDeclaration>(K.ClassDeclaration, (machine, node, scope) => {
    if (!hasModifier(node, K.DeclareKeyword))
      declare(machine, node.name?.text ?? "default", classValue(machine, node, scope), scope, { kind: "let" })
  }),
  on<ts.ExportAssignment>(K.ExportAssignment, (machine, node, scope) => {
    scope.declare("default", { cell: machine.state.cell(machine.evaluate(node.expression, scope)) })
  }),
])

const NO_LABELS: readonly string[] = []

export function execute(machine: Machine, node: ts.Statement, scope: Scope, labels = NO_LABELS): void {
  if (machine.state.dead) return
  spend(1)
  if (budget.left < machine.task.reviewAt) reviewCalls(machine)
  const handler = HANDLERS[node.kind] as Handler<ts.Statement> | undefined
  handler?.(machine, node, scope, labels)
}
