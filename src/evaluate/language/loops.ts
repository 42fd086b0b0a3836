import { ts } from "ts-morph"
import { amended, flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import type { Site } from "../domain/code.js"
import { everyOption } from "../domain/outcomes.js"
import { refresh } from "../domain/refresh.js"
import type { Region } from "../domain/state.js"
import { anotherLike, standsForMany } from "../domain/taint.js"
import { type Item, optionsOf, Scope, SOME_NUMBER, UNDEFINED, type Value } from "../domain/values.js"
import { WIDENS_AT } from "../limits.js"
import type { Machine } from "../machine.js"
import { awaitValue } from "../runtime/awaiting.js"
import { leaveStatements } from "../runtime/exceptions.js"
import { entryItems } from "../runtime/iteration.js"
import { strictlyEquals } from "../runtime/operators.js"
import { isOfClass } from "../runtime/properties.js"
import { forEachItem, forEachOf, type Visitor } from "../runtime/walking.js"
import { assignedTarget, siteOf } from "../syntax.js"
import type { JumpTarget } from "../task.js"
import { executeAll } from "./blocks.js"
import { hoistBlock } from "./hoisting.js"
import { assign, declareAll, declareFinal } from "./variables.js"

export function withTarget({ task }: Machine, target: JumpTarget, body: () => void): void {
  task.targets.push(target)
  body()
  task.targets.pop()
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
  onLeave?: () => void,
): void {
  const continueTo = machine.state.open()
  withTarget(machine, { labels, breakTo, onLeave }, () =>
    withTarget(machine, { labels, continueTo }, () => machine.execute(body, scope)),
  )
  machine.state.close(continueTo)
}

/** Whether a loop's body spells out the collection that the loop walks. */
const mentions = ({ statement }: ts.IterationStatement, subject: ts.Node, { source }: Scope): boolean =>
  source.text.slice(statement.pos, statement.end).includes(source.text.slice(subject.getStart(source), subject.end))

const verdictLoops = new WeakMap<ts.Node, boolean>()

/** `for (const name of names) return isValid(name)` gives a verdict on the first item, and none on the list. */
function returnsVerdict(loop: ts.Node): boolean {
  const isVerdict = (node: ts.Node): boolean =>
    ts.isReturnStatement(node)
      ? node.expression !== undefined &&
        (ts.isCallExpression(node.expression) ||
          ts.isBinaryExpression(node.expression) ||
          ts.isPrefixUnaryExpression(node.expression) ||
          ts.isIdentifier(node.expression))
      : !ts.isFunctionLike(node) && Boolean(ts.forEachChild(node, isVerdict))
  return remember(verdictLoops, loop, () => isVerdict(loop))
}

export function forEachLoop(
  machine: Machine,
  node: ts.ForOfStatement | ts.ForInStatement,
  scope: Scope,
  labels: readonly string[],
): void {
  const { state } = machine
  const site = siteOf(node.expression, scope)
  const isForOf = ts.isForOfStatement(node)
  const isAwaited = isForOf && node.awaitModifier !== undefined
  const subject = machine.evaluate(node.expression, scope)
  if (isAwaited) awaitValue(machine, UNDEFINED)
  const end = state.open()
  const visit: Visitor = (item, leave) => {
    const inner = machine.scope(scope)
    const value = isAwaited ? awaitValue(machine, item) : refresh(item)
    if (ts.isVariableDeclarationList(node.initializer)) declareAll(machine, node.initializer, inner, value)
    else assign(machine, node.initializer, value, inner)
    round(machine, node.statement, inner, end, labels, leave)
  }
  const visitAll: Visitor = (item, leave) => {
    // While the loop runs, the items that are still to come have not been tested.
    if (
      item.kind === "taint" &&
      standsForMany(item) &&
      (mentions(node, node.expression, scope) || returnsVerdict(node))
    )
      state.perhaps(() => visit(anotherLike(item), leave))
    visit(item, leave)
  }
  if (isForOf) forEachOf(machine, subject, site, visitAll)
  else forEachItem(machine, enumerableKeys(machine, subject, site), site, visit)
  state.close(end)
}

/** `for … in` also lists what an object inherits from another that is no class's prototype. */
function enumerableKeys(machine: Machine, subject: Value, site: Site): Item[] {
  const inherited = flatMap(optionsOf(subject), ({ value }) =>
    value.kind === "object" && value.prototype && !isOfClass(value)
      ? enumerableKeys(machine, value.prototype, site)
      : [],
  )
  return [...entryItems(machine, subject, site, ({ key }) => key), ...inherited]
}

interface CountedLoop {
  readonly counter: string
  readonly list: ts.Expression
  readonly visitsAll: boolean
}

const countedLoops = new WeakMap<ts.Node, CountedLoop | undefined>()

/** The parts of a loop of the form `for (let i = 0; i < list.length; i++)`, whose body leaves the counter alone. */
function countedLoop({ initializer, condition, incrementor, statement }: ts.ForStatement): CountedLoop | undefined {
  const isLet = initializer && ts.isVariableDeclarationList(initializer) && initializer.flags & ts.NodeFlags.Let
  const [counter, other] = isLet ? initializer.declarations : []
  if (
    !counter?.initializer ||
    other ||
    !ts.isIdentifier(counter.name) ||
    !condition ||
    !ts.isBinaryExpression(condition)
  )
    return undefined
  const { text } = counter.name
  const isCounter = (node: ts.Node | undefined): boolean =>
    node !== undefined && ts.isIdentifier(node) && node.text === text
  const startsAtZero = ts.isNumericLiteral(counter.initializer) && counter.initializer.text === "0"
  const isUnary = incrementor && (ts.isPostfixUnaryExpression(incrementor) || ts.isPrefixUnaryExpression(incrementor))
  const stepsByOne = isUnary && incrementor.operator === ts.SyntaxKind.PlusPlusToken && isCounter(incrementor.operand)
  const { left, operatorToken, right } = condition
  const isBelow = isCounter(left) && operatorToken.kind === ts.SyntaxKind.LessThanToken
  if (!startsAtZero || !stepsByOne || !isBelow || !ts.isPropertyAccessExpression(right) || right.name.text !== "length")
    return undefined
  const holds = (node: ts.Node, test: (node: ts.Node) => boolean): boolean =>
    test(node) || Boolean(ts.forEachChild(node, (child) => holds(child, test)))
  const list = right.expression
  const isList = (node: ts.Node | undefined): boolean =>
    node !== undefined && ts.isIdentifier(node) && ts.isIdentifier(list) && node.text === list.text
  if (holds(statement, (node) => isCounter(assignedTarget(node)) || isList(assignedTarget(node)))) return undefined
  return {
    counter: text,
    list,
    visitsAll: !holds(statement, (node) => ts.isBreakStatement(node) || ts.isReturnStatement(node)),
  }
}

/** A loop that counts through a list visits every item, as `for … of` does. */
export function forLoop(machine: Machine, node: ts.ForStatement, scope: Scope, labels: readonly string[]): void {
  const { state } = machine
  const counted = remember(countedLoops, node, () => countedLoop(node))
  const list = counted && machine.evaluate(counted.list, scope)
  const looksAhead = machine.task.script && /\[\s*\w+\s*\+\s*1\s*\]/.test(scope.source.text.slice(node.pos, node.end))
  if (!counted || !list || looksAhead || optionsOf(list).some(({ value }) => value.kind === "object"))
    return whileLoop(machine, node, scope, labels)
  const end = state.open()
  forEachOf(machine, list, siteOf(counted.list, scope), (item, leave) => {
    const inner = machine.scope(scope)
    const position = { list, item: state.cell(item), visitsAll: counted.visitsAll }
    declareFinal(machine, inner, counted.counter, amended(SOME_NUMBER, { position }))
    round(machine, node.statement, inner, end, labels, leave)
  })
  state.close(end)
}

/** A script walks its arguments by their index. Only if that is followed round by round does each option meet its value. */
const mayReadOptions = ({ task }: Machine, condition: ts.Expression, { source }: Scope): boolean =>
  task.script !== undefined &&
  !task.targets.some(({ continueTo }) => continueTo) &&
  source.text.slice(condition.pos, condition.end).includes(".length")

const withFunctions = new WeakMap<ts.Node, boolean>()

const containsFunction = (node: ts.Node): boolean =>
  ts.isFunctionLike(node) || Boolean(ts.forEachChild(node, containsFunction))
const hasFunction = (body: ts.Node): boolean => remember(withFunctions, body, () => containsFunction(body))

/** Each round of `for (let …)` has variables of its own, so a function that it makes does not see the next round's values. */
function withOwnVariables({ state }: Machine, scope: Scope, body: (inner: Scope) => void): void {
  const inner = new Scope(scope.source, state.clock, scope)
  const pairs = flatMap([...scope.entries()], ([name, variable]) => {
    if (!("cell" in variable)) return []
    const own = state.cell(variable.cell.value)
    inner.declare(name, { cell: own, type: variable.type })
    return { shared: variable.cell, own }
  })
  body(inner)
  for (const { shared, own } of pairs) state.write(shared, own.value)
}

/** Runs a loop to its fixpoint. The code after it is reached only from the rounds in which the loop could end. */
export function whileLoop(
  machine: Machine,
  node: ts.ForStatement | ts.WhileStatement | ts.DoStatement,
  outer: Scope,
  labels: readonly string[],
): void {
  const { state } = machine
  const scope = machine.scope(outer)
  const condition = ts.isForStatement(node) ? node.condition : node.expression
  const { initializer, incrementor } = ts.isForStatement(node)
    ? node
    : { initializer: undefined, incrementor: undefined }
  if (initializer && ts.isVariableDeclarationList(initializer)) declareAll(machine, initializer, scope)
  else if (initializer) machine.evaluate(initializer, scope)
  const end = state.open()
  let isExact = false
  const isCaptured =
    initializer !== undefined && (initializer.flags & ts.NodeFlags.Let) !== 0 && hasFunction(node.statement)
  const test = (): void => {
    if (!condition || state.isDead()) return
    const value = machine.evaluate(condition, scope)
    isExact = everyOption(value, ({ kind }) => kind === "literal")
    machine.when(
      value,
      () => UNDEFINED,
      () => jumpTo(machine, end),
    )
  }
  const once = (): void => {
    if (!isCaptured) round(machine, node.statement, scope, end, labels)
    else withOwnVariables(machine, scope, (inner) => round(machine, node.statement, inner, end, labels))
    if (incrementor && !state.isDead()) machine.evaluate(incrementor, scope)
    test()
  }
  if (!ts.isDoStatement(node)) test()
  const unrolled = condition && mayReadOptions(machine, condition, scope) ? WIDENS_AT.walkedItems : 0
  for (let count = 0; count < unrolled && isExact && !state.isDead(); count++) once()
  if (!state.isDead()) machine.repeat(siteOf(node, scope), once)
  state.dead = true
  state.close(end)
}

export function switchStatement(
  machine: Machine,
  node: ts.SwitchStatement,
  outer: Scope,
  labels: readonly string[],
): void {
  const { state } = machine
  const subject = machine.evaluate(node.expression, outer)
  const scope = machine.scope(outer)
  const end = state.open()
  // Regions close innermost first, so the first clause's is opened last.
  const clauses = node.caseBlock.clauses
    .toReversed()
    .map((clause) => ({ clause, start: state.open() }))
    .reverse()
  for (const { clause, start } of clauses) {
    hoistBlock(machine, clause.statements, scope)
    if (ts.isDefaultClause(clause) || state.isDead()) continue
    const matches = strictlyEquals(
      refresh(subject),
      machine.evaluate(clause.expression, scope),
      siteOf(clause.expression, scope),
    )
    machine.branch(matches, () => jumpTo(machine, start))
  }
  state.jump(clauses.find(({ clause }) => ts.isDefaultClause(clause))?.start ?? end)
  withTarget(machine, { labels, breakTo: end }, () => {
    for (const { clause, start } of clauses) {
      state.close(start)
      executeAll(machine, clause.statements, scope)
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
  withTarget(machine, { labels, breakTo, needsLabel: true }, () => machine.execute(node.statement, scope, labels))
  machine.state.close(breakTo)
}

export function jumpOut(machine: Machine, node: ts.BreakStatement | ts.ContinueStatement): void {
  const regionOf = (target: JumpTarget): Region | undefined =>
    ts.isBreakStatement(node) ? target.breakTo : target.continueTo
  const target = machine.task.targets.findLast(
    (each) => regionOf(each) && (node.label ? each.labels?.includes(node.label.text) : !each.needsLabel),
  )
  const region = target && regionOf(target)
  if (!region) return
  leaveStatements(machine, target)
  target.onLeave?.()
  machine.state.jump(region)
}
