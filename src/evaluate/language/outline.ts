import { ts } from "ts-morph"
import { remember } from "../../util/remember.js"
import { assignedTarget, boundNames, isWrapper, unwrap } from "../syntax.js"

const K = ts.SyntaxKind

/** What a function's text shows of all that it and the functions inside it can do. */
export interface Outline {
  /** The names that it uses and does not declare. A member of `process` counts by itself, as `process.env`. */
  readonly free: Set<string>
  /** Those of them that it assigns. */
  readonly assigned: Set<string>
  /** Every member that it names. */
  readonly members: Set<string>
  /** The methods that it calls, on anything but a free name or a member of one. */
  readonly methods: Set<string>
  /** The methods that it calls on each free name. */
  readonly methodsByName: Map<string, Set<string>>
  /** The properties that it assigns and the methods that it calls on objects it did not make. `?` is a computed key. */
  readonly changes: Set<string>
  /** It calls something that its text does not name, such as a parameter or `table[key]`. */
  hasIndirectCall: boolean
  hasComputedMember: boolean
  /** It makes a function that may outlive the call. */
  makesFunction: boolean
  /** It uses syntax that leads to code which is not named, such as `import()` or `super`. */
  isOpen: boolean
}

/** A `fresh` variable always holds an object that the function made itself. */
type Local = "function" | "fresh" | "other"
type Locals = ReadonlyMap<string, Local>

const OPEN_SYNTAX = new Set([K.ImportKeyword, K.SuperKeyword, K.WithStatement, K.ClassExpression, K.ClassDeclaration])

function localKind({ name, initializer }: ts.VariableDeclaration, list: ts.Node): Local {
  const value = initializer && unwrap(initializer)
  if (!value || !ts.isIdentifier(name) || !(list.flags & ts.NodeFlags.Const)) return "other"
  if (ts.isFunctionLike(value)) return "function"
  return ts.isArrayLiteralExpression(value) || ts.isObjectLiteralExpression(value) || ts.isNewExpression(value)
    ? "fresh"
    : "other"
}

function declaredBy(node: ts.Node): [string, Local][] {
  const bound = (name: ts.BindingName, kind: Local): [string, Local][] =>
    boundNames(name).map(({ text }) => [text, kind])
  const inList = (list: ts.Node | undefined): [string, Local][] =>
    list && ts.isVariableDeclarationList(list)
      ? list.declarations.flatMap((each) => bound(each.name, localKind(each, list)))
      : []
  if (ts.isFunctionLike(node)) return node.parameters.flatMap(({ name }) => bound(name, "other"))
  if (ts.isCatchClause(node)) return node.variableDeclaration ? bound(node.variableDeclaration.name, "other") : []
  if (ts.isForStatement(node) || ts.isForOfStatement(node) || ts.isForInStatement(node)) return inList(node.initializer)
  if (!ts.isBlock(node) && !ts.isCaseClause(node) && !ts.isDefaultClause(node)) return []
  return node.statements.flatMap((each) =>
    ts.isFunctionDeclaration(each) && each.name
      ? bound(each.name, "function")
      : inList(ts.isVariableStatement(each) ? each.declarationList : undefined),
  )
}

class Outliner {
  readonly outline: Outline = {
    free: new Set(),
    assigned: new Set(),
    members: new Set(),
    methods: new Set(),
    methodsByName: new Map(),
    changes: new Set(),
    hasIndirectCall: false,
    hasComputedMember: false,
    makesFunction: false,
    isOpen: false,
  }

  private readonly scopes: Locals[] = []
  /** The functions that are handed straight to a method, as to `map`. */
  private readonly callbacks = new Set<ts.Node>()

  /** The local functions that have a name. One of them counts as made only where its name is used other than to call it. */
  private readonly helpers = new Set<ts.Node>()
  private readonly callees = new Set<ts.Node>()

  constructor(private readonly root: ts.Node) {}

  visit(node: ts.Node): void {
    const { outline } = this
    if (ts.isTypeNode(node) && !isWrapper(node)) return
    if (ts.isIdentifier(node) && this.local(node) === "function")
      outline.makesFunction ||= !this.callees.has(node) && !this.callbacks.has(node)
    if (ts.isFunctionDeclaration(node)) this.helpers.add(node)
    if (ts.isVariableDeclaration(node) && node.initializer && this.local(node.name) === "function")
      this.helpers.add(unwrap(node.initializer))
    if (ts.isIdentifier(node) || node.kind === K.ThisKeyword)
      return this.use(ts.isIdentifier(node) ? node.text : "this")
    if (ts.isPropertyAccessExpression(node)) return this.member(node)
    outline.isOpen ||=
      OPEN_SYNTAX.has(node.kind) && node !== this.root && !(node.kind === K.SuperKeyword && ts.isClassLike(this.root))
    outline.hasComputedMember ||= ts.isElementAccessExpression(node)
    outline.makesFunction ||=
      ts.isFunctionLike(node) &&
      node !== this.root &&
      !ts.isClassElement(node) &&
      !this.callbacks.has(node) &&
      !this.helpers.has(node)
    if (ts.isCallExpression(node) || ts.isNewExpression(node)) this.call(node.expression, node.arguments ?? [])
    if (ts.isTaggedTemplateExpression(node)) this.call(node.tag, [])
    const isLoop = ts.isForOfStatement(node) || ts.isForInStatement(node)
    const target = isLoop && !ts.isVariableDeclarationList(node.initializer) ? node.initializer : assignedTarget(node)
    if (target) this.write(unwrap(target as ts.Expression))

    const { name, propertyName } = node as Partial<ts.BindingElement>
    if (ts.isBindingElement(node) && ts.isIdentifier(propertyName ?? node.name))
      outline.members.add(((propertyName ?? name) as ts.Identifier).text)
    const isLabel = (child: ts.Node): boolean =>
      ts.isIdentifier(child) &&
      (child === propertyName ||
        child === (node as ts.BreakStatement).label ||
        (child === name && !ts.isShorthandPropertyAssignment(node)))
    this.scopes.push(new Map(declaredBy(node)))
    ts.forEachChild(node, (child) => (isLabel(child) ? undefined : this.visit(child)))
    this.scopes.pop()
  }

  private local(node: ts.Node | string): Local | undefined {
    const name = typeof node === "string" ? node : ts.isIdentifier(node) ? node.text : ""
    return this.scopes.findLast((locals) => locals.has(name))?.get(name)
  }

  private use(name: string): void {
    if (!this.local(name)) this.outline.free.add(name)
  }

  private member({ expression, name }: ts.PropertyAccessExpression): void {
    this.outline.members.add(name.text)
    if (ts.isIdentifier(expression) && expression.text === "process" && !this.local(expression))
      this.use(`process.${name.text}`)
    else this.visit(expression)
  }

  private call(wrapped: ts.Expression, args: readonly ts.Expression[]): void {
    const { outline } = this
    const callee = unwrap(wrapped)
    this.callees.add(callee)
    if (!ts.isPropertyAccessExpression(callee)) {
      const isNamed = ts.isIdentifier(callee) && (this.local(callee) ?? "function") === "function"
      outline.hasIndirectCall ||= !isNamed && !ts.isFunctionLike(callee)
      return
    }
    const [receiver, method] = [unwrap(callee.expression), callee.name.text]
    let root = receiver
    while (ts.isPropertyAccessExpression(root)) root = root.expression
    if (ts.isIdentifier(root) && !this.local(root))
      remember(outline.methodsByName, root.text, () => new Set()).add(method)
    else if (!ts.isRegularExpressionLiteral(receiver)) outline.methods.add(method)
    if (this.local(receiver) !== "fresh") outline.changes.add(`${method}()`)
    if (!STORING_METHODS.has(method)) for (const each of args) this.callbacks.add(unwrap(each))
  }

  private write(target: ts.Expression): void {
    const { outline } = this
    if (ts.isIdentifier(target)) {
      if (!this.local(target)) outline.assigned.add(target.text)
    } else if (!ts.isPropertyAccessExpression(target) && !ts.isElementAccessExpression(target)) outline.isOpen = true
    else if (this.local(unwrap(target.expression)) !== "fresh")
      outline.changes.add(ts.isPropertyAccessExpression(target) ? target.name.text : "?")
  }
}

/** The methods of lists, sets and maps that put their arguments into the receiver. */
export const STORING_METHODS = new Set(["push", "unshift", "splice", "fill", "add", "set"])

const outlines = new WeakMap<ts.Node, Outline>()

export const outlineOf = (node: ts.Node): Outline =>
  remember(outlines, node, () => {
    const outliner = new Outliner(node)
    outliner.visit(node)
    return outliner.outline
  })
