import { ts } from "ts-morph"
import { decided, everyOption, judge, negated, type Outcomes, truthOf, verdict } from "../domain/outcomes.js"
import { spend } from "../domain/steps.js"
import {
  FALSE,
  literal,
  NULL,
  type Scope,
  SOME_NUMBER,
  TRUE,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import { hasKey } from "../library/objects.js"
import type { Machine } from "../machine.js"
import { packageApi } from "../runtime/api-names.js"
import { awaitValue } from "../runtime/awaiting.js"
import { getComputed } from "../runtime/members.js"
import { add, applyOperator, counted, hasType, isNumeric, nextIndex, numberFrom, typeOf } from "../runtime/operators.js"
import { findProperty, symbolKey } from "../runtime/properties.js"
import { noteFlagUse } from "../runtime/traces.js"
import { byKind, isAssignment, siteOf, unwrap } from "../syntax.js"
import { callExpression, newExpression } from "./call-syntax.js"
import { accessedKey, mayEndChain, unlessNullish } from "./chains.js"
import { classValue, instanceOf } from "./classes.js"
import { itemList, objectLiteral, regexLiteral, templateLiteral } from "./literals.js"
import { logical } from "./logical.js"
import { deleteExpression, referenceTo } from "./references.js"
import { newTarget, superMember } from "./super.js"
import { assign, declareFinal, readVariable } from "./variables.js"
import { yieldEach, yieldValue } from "./yielding.js"

const K = ts.SyntaxKind

const readMember = (machine: Machine, node: ts.AccessExpression, scope: Scope, receiver: Value): Value =>
  getComputed(machine, receiver, accessedKey(machine, node, scope), siteOf(node, scope))

function access(machine: Machine, node: ts.AccessExpression, scope: Scope): Value {
  if (node.expression.kind === K.SuperKeyword)
    return superMember(machine, accessedKey(machine, node, scope), siteOf(node, scope), scope)
  const receiver = evaluate(machine, node.expression, scope)
  return mayEndChain(node, receiver)
    ? unlessNullish(machine, receiver, (present) => readMember(machine, node, scope, present))
    : readMember(machine, node, scope, receiver)
}

const LOGICAL: Partial<Record<ts.SyntaxKind, ts.SyntaxKind>> = {
  [K.AmpersandAmpersandEqualsToken]: K.AmpersandAmpersandToken,
  [K.BarBarEqualsToken]: K.BarBarToken,
  [K.QuestionQuestionEqualsToken]: K.QuestionQuestionToken,
}

const isLogical = (operator: ts.SyntaxKind): boolean =>
  operator === K.AmpersandAmpersandToken || operator === K.BarBarToken || operator === K.QuestionQuestionToken

function assignment(machine: Machine, node: ts.BinaryExpression, scope: Scope): Value {
  const operator = node.operatorToken.kind
  const target = referenceTo(machine, node.left, scope)
  const store = (value: Value): Value => {
    target.write(value)
    return value
  }
  const right = (): Value => evaluate(machine, node.right, scope)
  if (operator === K.EqualsToken) return store(right())
  const left = target.read()
  const shortCircuit = LOGICAL[operator]
  if (shortCircuit) return logical(machine, shortCircuit, left, () => store(right()))
  const step = right()
  if (operator !== K.PlusEqualsToken) return store(applyOperator(machine, operator, left, step, siteOf(node, scope)))
  const index = nextIndex(machine, left, step)
  if (index) return store(index)
  return store(
    everyOption(left, isNumeric) && everyOption(step, isNumeric) ? counted(left, step) : add(machine, left, step),
  )
}

const EQUALITIES = new Map([
  [K.EqualsEqualsToken, true],
  [K.EqualsEqualsEqualsToken, true],
  [K.ExclamationEqualsToken, false],
  [K.ExclamationEqualsEqualsToken, false],
])

/** The comparisons whose meaning lies in how they are written. */
function idiom(machine: Machine, node: ts.BinaryExpression, scope: Scope): Outcomes | undefined {
  const isEquality = EQUALITIES.get(node.operatorToken.kind)
  if (isEquality === undefined) return undefined
  const [tested, name] = ts.isTypeOfExpression(node.left) ? [node.left, node.right] : [node.right, node.left]
  if (ts.isTypeOfExpression(tested) && ts.isStringLiteralLike(name)) {
    const outcomes = hasType(evaluate(machine, tested.expression, scope), name.text)
    return isEquality ? outcomes : negated(outcomes)
  }
  if (machine.task.kind !== "load") return undefined
  // A file that the host imports is never the main script.
  const text = scope.source.text.slice(node.pos, node.end)
  const isMainTest =
    text.includes("require.main") ||
    (/\b(process\.argv|Bun\.main)\b/.test(text) && /import\.meta|__filename/.test(text))
  return isMainTest ? decided(!isEquality) : undefined
}

function applyBinary(machine: Machine, node: ts.BinaryExpression, left: Value, scope: Scope): Value {
  const operator = node.operatorToken.kind
  if (isLogical(operator)) return logical(machine, operator, left, () => evaluate(machine, node.right, scope))
  const right = evaluate(machine, node.right, scope)
  const site = siteOf(node, scope)
  if (operator === K.InKeyword) return verdict(hasKey(machine, right, left, site))
  if (operator === K.InstanceOfKeyword) {
    const holder = right.kind === "function" ? right.statics : right.kind === "object" ? right : undefined
    const test = findProperty(holder, symbolKey("hasInstance"))?.value
    if (test) return verdict(truthOf(machine.invoke(test, [left], site, right)))
    return verdict(judge(left, (option) => instanceOf(machine, option, right)))
  }
  return applyOperator(machine, operator, left, right, site)
}

/** Walks down the left side in a loop, as a concatenation can have thousands of terms. */
function binary(machine: Machine, node: ts.BinaryExpression, scope: Scope): Value {
  if (isAssignment(node.operatorToken.kind)) return assignment(machine, node, scope)
  const special = idiom(machine, node, scope)
  if (special) return verdict(special)
  let { left } = node
  if (left.kind !== K.BinaryExpression) return applyBinary(machine, node, evaluate(machine, left, scope), scope)
  const spine = [node]
  while (
    ts.isBinaryExpression(left) &&
    !isAssignment(left.operatorToken.kind) &&
    !EQUALITIES.has(left.operatorToken.kind)
  ) {
    spine.push(left)
    left = left.left
  }
  return spine.reduceRight((value, each) => applyBinary(machine, each, value, scope), evaluate(machine, left, scope))
}

function unary(machine: Machine, node: ts.PrefixUnaryExpression | ts.PostfixUnaryExpression, scope: Scope): Value {
  const operand = evaluate(machine, node.operand, scope)
  noteFlagUse(machine, operand)
  if (node.operator === K.ExclamationToken) return verdict(negated(truthOf(operand)))
  if (node.operator === K.PlusPlusToken || node.operator === K.MinusMinusToken) {
    const step = literal(node.operator === K.PlusPlusToken ? 1 : -1)
    const index = nextIndex(machine, operand, step)
    assign(machine, node.operand, index ?? counted(operand, step), scope)
    if (index) return ts.isPrefixUnaryExpression(node) ? index : operand
  }
  const isNegativeConstant =
    node.operator === K.MinusToken && operand.kind === "literal" && typeof operand.value === "number"
  return isNegativeConstant ? literal(-Number(operand.value)) : (numberFrom([operand]) ?? SOME_NUMBER)
}

function conditional(machine: Machine, node: ts.ConditionalExpression, scope: Scope): Value {
  const condition = evaluate(machine, node.condition, scope)
  noteFlagUse(machine, condition)
  return machine.when(
    condition,
    () => evaluate(machine, node.whenTrue, scope),
    () => evaluate(machine, node.whenFalse, scope),
  )
}

/** Evaluates an expression whose result is awaited at once, so that an async function in it runs to its end. */
export function evaluateAwaited(machine: Machine, wrapped: ts.Expression, scope: Scope): Value {
  const node = unwrap(wrapped)
  return ts.isCallExpression(node) ? callExpression(machine, node, scope, true) : evaluate(machine, node, scope)
}

function yieldExpression(machine: Machine, node: ts.YieldExpression, scope: Scope): Value {
  if (!node.expression) return yieldValue(machine, UNDEFINED)
  if (machine.task.frames.at(-1)?.closure.yieldAwaits)
    return awaitValue(machine, evaluateAwaited(machine, node.expression, scope))
  if (!node.asteriskToken) return yieldValue(machine, evaluate(machine, node.expression, scope))
  return yieldEach(machine, evaluateAwaited(machine, node.expression, scope), siteOf(node, scope))
}

/** JSX is a call of a package's function with the values in it. */
function markup(machine: Machine, node: ts.Expression, scope: Scope): Value {
  const values: Value[] = []
  const visit = (child: ts.Node): void => {
    const inner =
      ts.isJsxExpression(child) || ts.isJsxSpreadAttribute(child)
        ? child.expression
        : ts.isJsxOpeningLikeElement(child) && ts.isIdentifier(child.tagName)
          ? child.tagName
          : undefined
    if (inner) values.push(evaluate(machine, inner, scope))
    if (!inner || ts.isJsxOpeningLikeElement(child)) ts.forEachChild(child, visit)
  }
  visit(node)
  return machine.invoke(packageApi(machine, "jsx"), values, siteOf(node, scope))
}

function functionExpression(machine: Machine, node: ts.FunctionExpression, scope: Scope): Value {
  const own = node.name ? machine.scope(scope) : scope
  const closure: Value = { kind: "function", node, scope: own }
  if (node.name) declareFinal(machine, own, node.name.text, closure)
  return closure
}

type Handler<N> = (machine: Machine, node: N, scope: Scope) => Value

const on = <N extends ts.Expression>(kind: N["kind"], handler: Handler<N>): [ts.SyntaxKind, Handler<never>] => [
  kind,
  handler,
]

const HANDLERS = byKind([
  on<ts.Identifier>(K.Identifier, (machine, node, scope) => readVariable(machine, node.text, scope)),
  on<ts.StringLiteral>(K.StringLiteral, (_, node) => literal(node.text)),
  on<ts.NoSubstitutionTemplateLiteral>(K.NoSubstitutionTemplateLiteral, (_, node) => literal(node.text)),
  on<ts.NumericLiteral>(K.NumericLiteral, (_, node) => literal(Number(node.text))),
  on<ts.BigIntLiteral>(K.BigIntLiteral, () => SOME_NUMBER),
  on<ts.TrueLiteral>(K.TrueKeyword, () => TRUE),
  on<ts.FalseLiteral>(K.FalseKeyword, () => FALSE),
  on<ts.NullLiteral>(K.NullKeyword, () => NULL),
  on<ts.PrivateIdentifier>(K.PrivateIdentifier, (_, node) => literal(node.text)),
  on<ts.OmittedExpression>(K.OmittedExpression, () => UNDEFINED),
  on<ts.RegularExpressionLiteral>(K.RegularExpressionLiteral, (_, node) => regexLiteral(node)),
  on<ts.TemplateExpression>(K.TemplateExpression, templateLiteral),
  on<ts.ObjectLiteralExpression>(K.ObjectLiteralExpression, objectLiteral),
  on<ts.ArrayLiteralExpression>(K.ArrayLiteralExpression, (machine, node, scope) =>
    machine.array(itemList(machine, node.elements, scope), siteOf(node, scope)),
  ),
  on<ts.ArrowFunction>(K.ArrowFunction, (_, node, scope) => ({ kind: "function", node, scope })),
  on<ts.FunctionExpression>(K.FunctionExpression, functionExpression),
  on<ts.ClassExpression>(K.ClassExpression, classValue),
  on<ts.ThisExpression>(K.ThisKeyword, (machine, _, scope) =>
    scope.find("this") ? readVariable(machine, "this", scope) : UNKNOWN,
  ),
  on<ts.MetaProperty>(K.MetaProperty, (machine, node, scope) =>
    node.keywordToken === K.ImportKeyword ? readVariable(machine, "import.meta", scope) : newTarget(machine, scope),
  ),
  on<ts.PropertyAccessExpression>(K.PropertyAccessExpression, access),
  on<ts.ElementAccessExpression>(K.ElementAccessExpression, access),
  on<ts.CallExpression>(K.CallExpression, callExpression),
  on<ts.NewExpression>(K.NewExpression, newExpression),
  on<ts.TaggedTemplateExpression>(K.TaggedTemplateExpression, callExpression),
  on<ts.AwaitExpression>(K.AwaitExpression, (machine, { expression }, scope) =>
    awaitValue(machine, evaluateAwaited(machine, expression, scope)),
  ),
  on<ts.YieldExpression>(K.YieldExpression, yieldExpression),
  on<ts.BinaryExpression>(K.BinaryExpression, binary),
  on<ts.PrefixUnaryExpression>(K.PrefixUnaryExpression, unary),
  on<ts.PostfixUnaryExpression>(K.PostfixUnaryExpression, unary),
  on<ts.ConditionalExpression>(K.ConditionalExpression, conditional),
  on<ts.TypeOfExpression>(K.TypeOfExpression, (machine, node, scope) =>
    typeOf(evaluate(machine, node.expression, scope)),
  ),
  on<ts.VoidExpression>(K.VoidExpression, (machine, node, scope) => {
    evaluate(machine, node.expression, scope)
    return UNDEFINED
  }),
  on<ts.DeleteExpression>(K.DeleteExpression, deleteExpression),
])

export function evaluate(machine: Machine, wrapped: ts.Expression, scope: Scope): Value {
  spend(1)
  const node = unwrap(wrapped)
  const handler = HANDLERS[node.kind] as Handler<ts.Expression> | undefined
  return handler ? handler(machine, node, scope) : markup(machine, node, scope)
}
