import { ts } from "ts-morph"
import { assignedTarget, unwrap } from "../../evaluate/syntax.js"
import type { Span } from "../../facts/source.js"
import type { Flow } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import { exportedName } from "../code/imports.js"
import type { Script } from "../code/script.js"
import {
  declarationOf,
  keyOf,
  memberOf,
  methodOf,
  oncePerNode,
  usesOf,
  valueOf,
  type Declaration,
} from "../code/syntax.js"
import { callsOf, functionCalledBy, receiverOf, resultsOf, type Callable } from "./calls.js"
import { isConcatenation, literalText, operandsOf } from "./text.js"

const K = ts.SyntaxKind
const FALLBACKS = new Set([K.BarBarToken, K.QuestionQuestionToken])
/** What these give is a number, or comes from the disk or from a process, whatever they were called with. */
const CLEAN_CALL = /(?:^|\.)(?:Number|parseInt|parseFloat|Boolean|(?!realpath)\w+Sync)$/

/**
 * A backward slice of the syntax from one flow's sink. The analysis says which argument gets there, and through which
 * files; the slice finds the expressions that carry it. It can be wrong either way, so `--fix` lints what it has made.
 */
export class Slice {
  private readonly steps: ReadonlySet<ts.Node>
  private readonly key: string
  private readonly callers = new Map<Callable, ts.CallExpression[]>()
  private readonly carriers = new Map<ts.Node, boolean>()

  /** `entry` is the tool's `execute`, or the hook. `fields` names all the tool's arguments. */
  constructor(
    readonly flow: Flow,
    readonly entry: Span | undefined,
    readonly scripts: readonly Script[],
    private readonly fields: ReadonlySet<string>,
  ) {
    const nodes = flow.trace.slice(0, -1).flatMap(({ span }) => this.nodeAt(span) ?? [])
    this.steps = new Set(nodes.map((node) => (ts.isIdentifier(node) && declarationOf(node.text, node)) || node))
    this.key = flow.argument.replaceAll("[]", "").split(".").at(-1) ?? ""
  }

  nodeAt(span: Span | undefined): ts.Node | undefined {
    return this.scripts
      .find(({ file }) => file === span?.file)
      ?.around(span)
      .at(-1)
  }

  scriptOf(node: ts.Node): Script {
    const tree = node.getSourceFile()
    return this.scripts.find((script) => script.tree === tree) as Script
  }

  /** Whether the expression's value can hold the flow's argument. */
  readonly carries = (node: ts.Expression): boolean =>
    remember(this.carriers, node, () => this.reaches(node, new Set()))

  /** Whether the expression reads the argument itself, by its name. */
  isArgument(node: ts.Expression): boolean {
    return this.fieldReadBy(node) === this.key
  }

  private fieldReadBy(node: ts.Expression): string | undefined {
    const named = ts.isIdentifier(node) ? declarationOf(node.text, node) : node
    if (!named || this.originsOf(node).length > 0) return undefined
    if (ts.isElementAccessExpression(named)) return literalText(named.argumentExpression)
    if (ts.isBindingElement(named)) return exportedName(named)
    return ts.isPropertyAccessExpression(named) ? named.name.text : undefined
  }

  /** The first values of the variables that the analysis saw the argument pass through. */
  get waypoints(): ts.Expression[] {
    return [...this.steps].flatMap((step) => (ts.isVariableDeclaration(step) && step.initializer) || [])
  }

  isRest(name: ts.Identifier): boolean {
    const declaration = declarationOf(name.text, name)
    return declaration !== undefined && ts.isParameter(declaration) && declaration.dotDotDotToken !== undefined
  }

  /** The expressions whose value this one takes over unchanged. There are none for a literal or for an argument. */
  originsOf(expression: ts.Expression, seen = new Set<ts.Node>()): ts.Expression[] {
    const node = unwrap(expression)
    if (ts.isAwaitExpression(node)) return [node.expression]
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse]
    if (ts.isBinaryExpression(node)) {
      if (node.operatorToken.kind === K.AmpersandAmpersandToken) return [node.right]
      return FALLBACKS.has(node.operatorToken.kind) ? [node.left, node.right] : []
    }
    if (ts.isPropertyAccessExpression(node)) return this.membersOf([node.expression], node.name.text, seen)
    const searched = receiverOf(node, /^find$/)
    if (searched) return this.elementsOf(searched, seen) ?? []
    if (ts.isCallExpression(node)) return resultsOf(functionCalledBy(node, this.scripts))
    const declaration = ts.isIdentifier(node) ? declarationOf(node.text, node) : undefined
    const first = declaration && this.firstValuesOf(declaration, seen)
    return first ? [...first, ...writesTo(declaration, K.EqualsToken)] : []
  }

  /** The ends of all chains of origins. */
  leavesOf(expression: ts.Expression, seen = new Set<ts.Node>()): ts.Expression[] {
    const node = unwrap(expression)
    if (seen.has(node)) return []
    seen.add(node)
    const origins = this.originsOf(node, seen)
    return origins.length > 0 ? origins.flatMap((origin) => this.leavesOf(origin, seen)) : [node]
  }

  /** The string literals that a value can be, also as an item of a list. */
  constantsOf(expression: ts.Expression): string[] {
    return this.leavesOf(expression).flatMap((leaf) => {
      const declaration = ts.isIdentifier(leaf) ? declarationOf(leaf.text, leaf) : undefined
      const list = declaration && listBehind(declaration)
      const lists = list ? this.leavesOf(list).filter(ts.isArrayLiteralExpression) : []
      return [leaf, ...lists.flatMap(({ elements }) => elements)].flatMap((each) => literalText(each) ?? [])
    })
  }

  /** What `+=`, `push` and `unshift` add to a variable. */
  additionsTo(expression: ts.Expression): ts.Expression[] {
    const node = unwrap(expression)
    const declaration = ts.isIdentifier(node) ? declarationOf(node.text, node) : undefined
    if (!declaration) return []
    const pushed = usesOf(declaration).flatMap(({ parent: { parent: call } }) =>
      /^(?:push|unshift)$/.test(methodOf(call) ?? "") ? [...(call as ts.CallExpression).arguments] : [],
    )
    return [...writesTo(declaration, K.PlusEqualsToken), ...pushed]
  }

  /** The calls of a function, but for those in the `execute` of another tool. */
  callersOf(callee: Callable): ts.CallExpression[] {
    return remember(this.callers, callee, () => {
      const own = this.nodeAt(this.entry)
      const ownExecute = own && executeAround(own)
      return callsOf(callee, this.scripts).filter(
        (call) => !own || [undefined, ownExecute].includes(executeAround(call)),
      )
    })
  }

  /** Undefined where the variable gets its value from something that the slice does not see. */
  private firstValuesOf(declaration: Declaration, seen: Set<ts.Node>): ts.Expression[] | undefined {
    if (ts.isVariableDeclaration(declaration)) {
      const list = listBehind(declaration)
      return list ? this.elementsOf(list, seen) : declaration.initializer ? [declaration.initializer] : []
    }
    const given = this.givenTo(declaration, seen)
    const fallback = (declaration as Partial<ts.ParameterDeclaration>).initializer
    return given.length > 0 ? [...given, ...(fallback ? [fallback] : [])] : undefined
  }

  /** The items of an array, where the code writes them all out. */
  private elementsOf(list: ts.Expression, seen: Set<ts.Node>): ts.Expression[] | undefined {
    const leaves = this.leavesOf(list, new Set(seen))
    const elements = leaves.flatMap((leaf) => (ts.isArrayLiteralExpression(leaf) ? leaf.elements : []))
    const isPlain = leaves.every(ts.isArrayLiteralExpression) && !elements.some(ts.isSpreadElement)
    return isPlain ? [...elements, ...this.additionsTo(list)] : undefined
  }

  private givenTo(declaration: Declaration, seen: Set<ts.Node>): ts.Expression[] {
    if (ts.isBindingElement(declaration)) {
      const whole = this.firstValuesOf(declaration.parent.parent, seen) ?? []
      return this.membersOf(whole, exportedName(declaration) ?? "", seen)
    }
    if (!ts.isParameter(declaration)) return []
    const index = declaration.parent.parameters.indexOf(declaration)
    return this.callersOf(declaration.parent).flatMap((call) =>
      call.arguments.slice(index, declaration.dotDotDotToken ? undefined : index + 1),
    )
  }

  private membersOf(objects: readonly ts.Expression[], key: string, seen: Set<ts.Node>): ts.Expression[] {
    const visited = new Set(seen)
    return objects
      .flatMap((object) => this.leavesOf(object, visited))
      .flatMap((leaf) => {
        const member = ts.isObjectLiteralExpression(leaf) ? memberOf(leaf, key) : undefined
        return (member && valueOf(member)) ?? []
      })
  }

  private reaches(expression: ts.Expression, seen: Set<ts.Node>): boolean {
    const node = unwrap(expression)
    const mark = (ts.isIdentifier(node) && declarationOf(node.text, node)) || node
    if (seen.has(mark)) return false
    seen.add(mark)
    const field = this.fieldReadBy(node)
    if (this.steps.has(mark) || field === this.key) return true
    if (field !== undefined && this.fields.has(field)) return false
    const origins = this.originsOf(node)
    if (ts.isCallExpression(node) && origins.length > 0) {
      if (node.arguments.some((argument) => this.reaches(argument, seen))) return true
      // What other calls pass to the function is not in the result of this one.
      const inner = new Set([...seen, ...(functionCalledBy(node, this.scripts)?.parameters ?? [])])
      return origins.some((origin) => this.reaches(origin, inner))
    }
    const inputs = origins.length > 0 ? origins : this.ingredientsOf(node, mark)
    const isAwaitedApi = ts.isAwaitExpression(node) && this.isAnswerOfApi(node)
    return !isAwaitedApi && [...inputs, ...this.additionsTo(node)].some((input) => this.reaches(input, seen))
  }

  private isAnswerOfApi({ expression }: ts.AwaitExpression): boolean {
    const call = unwrap(expression)
    if (!ts.isCallExpression(call) || /(?:realpath|Promise\.\w+)$/.test(call.expression.getText())) return false
    return !functionCalledBy(call, this.scripts)
  }

  /** What a new value is computed from. */
  private ingredientsOf(node: ts.Expression, declaration: ts.Node): readonly ts.Expression[] {
    if (isConcatenation(node)) return operandsOf(node).flatMap(interpolated)
    if (ts.isArrayLiteralExpression(node)) return node.elements
    if (ts.isObjectLiteralExpression(node)) return node.properties.flatMap((member) => valueOf(member) ?? [])
    if (ts.isSpreadElement(node) || ts.isElementAccessExpression(node)) return [node.expression]
    if (ts.isPropertyAccessExpression(node)) {
      // Where the argument is a field of an object, that object's other fields are other arguments.
      return node.name.text === "length" || this.flow.argument.includes(".") ? [] : [node.expression]
    }
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
      const callee = node.expression
      if (CLEAN_CALL.test(ts.isPropertyAccessExpression(callee) ? callee.name.text : callee.getText())) return []
      const given = (node.arguments ?? []).flatMap((each) => (ts.isFunctionLike(each) ? resultsOf(each) : each))
      return ts.isPropertyAccessExpression(callee) ? [callee.expression, ...given] : given
    }
    if (ts.isBindingElement(declaration) && !this.flow.argument.includes("."))
      return this.firstValuesOf(declaration.parent.parent, new Set()) ?? []
    const list = listBehind(declaration)
    return list ? [list] : []
  }
}

const executeAround = oncePerNode((node) =>
  ts.findAncestor(node, (each) => ts.isObjectLiteralElement(each) && keyOf(each) === "execute"),
)

const interpolated = (operand: ts.Expression): ts.Expression[] =>
  ts.isTemplateExpression(operand) ? operand.templateSpans.map(({ expression }) => expression) : [operand]

/** The list whose items a variable takes in turn: that of its `for … of`, or that of `list.map((item) => …)`. */
function listBehind(declaration: ts.Node): ts.Expression | undefined {
  const owner = declaration.parent?.parent as ts.Node | undefined
  if (!owner) return undefined
  if (ts.isVariableDeclaration(declaration)) return ts.isForOfStatement(owner) ? owner.expression : undefined
  const isItem = ts.isParameter(declaration) && declaration.parent.parameters[0] === declaration && methodOf(owner)
  return isItem ? ((owner as ts.CallExpression).expression as ts.PropertyAccessExpression).expression : undefined
}

function writesTo(declaration: Declaration, operator: ts.SyntaxKind): ts.Expression[] {
  return usesOf(declaration).flatMap((use) => {
    const { parent } = use
    const isWrite = ts.isBinaryExpression(parent) && assignedTarget(parent) === use
    return isWrite && parent.operatorToken.kind === operator ? parent.right : []
  })
}
