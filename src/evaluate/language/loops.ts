import { ts } from "ts-morph"
import { truthOf } from "../domain/outcomes.js"
import type { Scope } from "../domain/scope.js"
import type { Region } from "../domain/state.js"
import { refresh } from "../domain/union.js"
import { ALWAYS, type Item, SOME_NUMBER, TRUE, UNDEFINED, type Value } from "../domain/values.js"
import { awaitValue } from "../library/promises.js"
import type { JumpTarget, Machine } from "../machine.js"
import { evaluate, siteOf } from "./expressions.js"
import { entriesOf, entryItems, forEachItem, itemsOf, needsSecondRound, twiceIfChanging } from "./iteration.js"
import { strictlyEquals } from "./operators.js"
import { execute, hoistFunctions } from "./statements.js"
import { assign, declareAll } from "./variables.js"

function withTarget(machine: Machine, target: JumpTarget, body: () => void): void {
  const targets = machine.task.frames.at(-1)?.targets
  targets?.push(target)
  body()
  targets?.pop()
}

function jumpTo(machine: Machine, region: Region): Value {
  machine.state.jump(region)
  return UNDEFINED
}

function round(
  machine: Machine,
  body: ts.Statement,
  scope: Scope,
  breakTo: Region,
  labels: readonly string[],
  isShared = false,
): void {
  const continueTo = machine.state.open()
  withTarget(machine, { labels, breakTo, continueTo, sharedRound: isShared ? continueTo : undefined }, () => {
    execute(machine, body, scope)
  })
  machine.state.close(continueTo)
}

function visitItems(
  machine: Machine,
  loop: ts.IterationStatement,
  items: readonly Item[],
  scope: Scope,
  labels: readonly string[],
  enter: (item: Value, inner: Scope) => void,
): void {
  const end = machine.state.open()
  forEachItem(machine, items, (item, isRepeated) => {
    const once = (each: Value): void => {
      const inner = scope.child()
      enter(each, inner)
      round(machine, loop.statement, inner, end, labels, isRepeated)
    }
    if (isRepeated) twiceIfChanging(machine, loop, item, once)
    else once(item)
  })
  machine.state.close(end)
}

export function forEachLoop(
  machine: Machine,
  node: ts.ForOfStatement | ts.ForInStatement,
  scope: Scope,
  labels: readonly string[],
): void {
  const site = siteOf(node.expression, scope)
  const subject = evaluate(machine, node.expression, scope)
  const isForOf = ts.isForOfStatement(node)
  const items = isForOf
    ? itemsOf(machine, subject, site)
    : entryItems(entriesOf(machine, subject, site), ({ key }) => key)
  visitItems(machine, node, items, scope, labels, (item, inner) => {
    const value = isForOf && node.awaitModifier ? awaitValue(machine, item) : refresh(item)
    if (ts.isVariableDeclarationList(node.initializer)) declareAll(machine, node.initializer, inner, value)
    else assign(machine, node.initializer, value, inner)
  })
}

/** The counter and the list of a loop of the form `for (let i = 0; i < list.length; i++)`. */
function countedList({
  initializer,
  condition,
  incrementor,
}: ts.ForStatement): [counter: string, list: ts.Expression] | undefined {
  const [counter, other] = initializer && ts.isVariableDeclarationList(initializer) ? initializer.declarations : []
  if (
    !counter?.initializer ||
    other ||
    !ts.isIdentifier(counter.name) ||
    !condition ||
    !ts.isBinaryExpression(condition)
  )
    return undefined
  const { text } = counter.name
  const isCounter = (node: ts.Node): boolean => ts.isIdentifier(node) && node.text === text
  const startsAtZero = ts.isNumericLiteral(counter.initializer) && counter.initializer.text === "0"
  const stepsByOne =
    incrementor &&
    (ts.isPostfixUnaryExpression(incrementor) || ts.isPrefixUnaryExpression(incrementor)) &&
    isCounter(incrementor.operand)
  const { left, operatorToken, right } = condition
  const endsAtLength =
    isCounter(left) &&
    operatorToken.kind === ts.SyntaxKind.LessThanToken &&
    ts.isPropertyAccessExpression(right) &&
    right.name.text === "length"
  return startsAtZero && stepsByOne && endsAtLength ? [text, right.expression] : undefined
}

/** A loop that counts through a list visits every item, as `for … of` does. */
export function forLoop(machine: Machine, node: ts.ForStatement, scope: Scope, labels: readonly string[]): void {
  const [counter, subject] = countedList(node) ?? []
  if (!counter || !subject) {
    whileLoop(machine, node, scope, labels)
    return
  }
  const list = evaluate(machine, subject, scope)
  visitItems(machine, node, itemsOf(machine, list, siteOf(subject, scope)), scope, labels, (item, inner) => {
    inner.declare(counter, { cell: machine.state.cell({ ...SOME_NUMBER, position: { list, item } }) })
  })
}

/** Runs two rounds, the second of which stands for all later ones. */
export function whileLoop(
  machine: Machine,
  node: ts.ForStatement | ts.WhileStatement | ts.DoStatement,
  outer: Scope,
  labels: readonly string[],
): void {
  const scope = outer.child()
  const condition = ts.isForStatement(node) ? node.condition : node.expression
  const { initializer, incrementor } = ts.isForStatement(node)
    ? node
    : { initializer: undefined, incrementor: undefined }
  if (initializer && ts.isVariableDeclarationList(initializer)) declareAll(machine, initializer, scope)
  else if (initializer) evaluate(machine, initializer, scope)
  const end = machine.state.open()
  const test = (): Value => (condition ? evaluate(machine, condition, scope) : TRUE)
  const rounds = needsSecondRound(machine, node) ? 2 : 1
  for (let count = 0; count < rounds && !machine.state.isDead(); count++) {
    if (count || !ts.isDoStatement(node))
      machine.when(
        test(),
        () => UNDEFINED,
        () => jumpTo(machine, end),
      )
    round(machine, node.statement, scope, end, labels)
    if (incrementor) evaluate(machine, incrementor, scope)
  }
  const isEndless = !condition || condition.kind === ts.SyntaxKind.TrueKeyword
  // An endless loop is left only by the jumps that the two rounds have seen.
  if (isEndless) machine.state.dead = true
  else if (!machine.state.isDead()) machine.state.assume(truthOf(test()).no ?? ALWAYS)
  machine.state.close(end)
}

export function switchStatement(
  machine: Machine,
  node: ts.SwitchStatement,
  outer: Scope,
  labels: readonly string[],
): void {
  const { state } = machine
  const subject = evaluate(machine, node.expression, outer)
  const scope = outer.child()
  const end = state.open()
  // Regions close innermost first, so the first clause's is opened last.
  const clauses = node.caseBlock.clauses
    .toReversed()
    .map((clause) => ({ clause, start: state.open() }))
    .reverse()
  for (const { clause, start } of clauses) {
    hoistFunctions(machine, clause.statements, scope)
    if (ts.isDefaultClause(clause) || state.isDead()) continue
    const matches = strictlyEquals(
      refresh(subject),
      evaluate(machine, clause.expression, scope),
      siteOf(clause.expression, scope),
    )
    machine.branch(matches, () => jumpTo(machine, start))
  }
  state.jump(clauses.find(({ clause }) => ts.isDefaultClause(clause))?.start ?? end)
  withTarget(machine, { labels, breakTo: end }, () => {
    for (const { clause, start } of clauses) {
      state.close(start)
      for (const statement of clause.statements) execute(machine, statement, scope)
    }
  })
  state.close(end)
}

export function labelled(
  machine: Machine,
  node: ts.LabeledStatement,
  scope: Scope,
  outerLabels: readonly string[],
): void {
  const labels = [...outerLabels, node.label.text]
  const breakTo = machine.state.open()
  withTarget(machine, { labels, breakTo, needsLabel: true }, () => {
    execute(machine, node.statement, scope, labels)
  })
  machine.state.close(breakTo)
}

export function jumpOut(machine: Machine, node: ts.BreakStatement | ts.ContinueStatement): void {
  const regionOf = (target: JumpTarget): Region | undefined =>
    ts.isBreakStatement(node) ? target.breakTo : target.continueTo
  const target = machine.task.frames
    .at(-1)
    ?.targets.findLast(
      (each) => regionOf(each) && (node.label ? each.labels.includes(node.label.text) : !each.needsLabel),
    )
  const region = target && regionOf(target)
  // The items after this one go untested, so what this one passed does not hold of the list.
  if (target?.sharedRound && ts.isBreakStatement(node)) machine.state.forgetFacts(target.sharedRound)
  if (region) machine.state.jump(region)
}
