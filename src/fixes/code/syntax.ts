import { ts } from "ts-morph"
import { assignedTarget, boundNames, hasModifier, isWrapper } from "../../evaluate/syntax.js"
import { groupsOf } from "../../policy/groups.js"
import { remember } from "../../util/remember.js"

export type Declaration = ts.VariableDeclaration | ts.ParameterDeclaration | ts.BindingElement | ts.NamedDeclaration

/** Each tool of a file asks the same about the whole file, and working that out anew would take quadratic time. */
export function oncePerNode<Value>(compute: (node: ts.Node) => Value): (node: ts.Node) => Value {
  const known = new WeakMap<ts.Node, Value>()
  return (node) => remember(known, node, () => compute(node))
}

/** Every node at or below `root`, in the order of the text, each linked to its parent. */
export const descendants = oncePerNode<readonly ts.Node[]>(linkedNodes)

/** It keeps its own stack, as trees can be very deep. */
function linkedNodes(root: ts.Node): ts.Node[] {
  const found: ts.Node[] = []
  const pending = [root]
  const children: ts.Node[] = []
  const collect = (child: ts.Node): void => void children.push(child)
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node)
    if (node.kind > ts.SyntaxKind.LastToken) ts.forEachChild(node, collect)
    for (let child = children.pop(); child; child = children.pop()) {
      ;(child as { parent: ts.Node }).parent = node
      pending.push(child)
    }
  }
  return found
}

/** The node together with the parentheses and type assertions around it. */
export function withWrappers(node: ts.Node): ts.Node {
  while (isWrapper(node.parent)) node = node.parent
  return node
}

export function keyOf(member: { readonly name?: ts.Node }): string | undefined {
  const { name } = member
  return name && (ts.isIdentifier(name) || ts.isStringLiteralLike(name)) ? name.text : undefined
}

export function memberOf(object: ts.ObjectLiteralExpression, key: string): ts.ObjectLiteralElementLike | undefined {
  return object.properties.findLast((member) => keyOf(member) === key)
}

/** The expression of `key: value` or of the shorthand `key`. */
export function valueOf(member: ts.ObjectLiteralElementLike): ts.Expression | undefined {
  if (ts.isPropertyAssignment(member)) return member.initializer
  return ts.isShorthandPropertyAssignment(member) ? member.name : undefined
}

/** The name of the method in `receiver.method(…)`. */
export function methodOf(node: ts.Node): string | undefined {
  const isMethodCall = ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression)
  return isMethodCall ? node.expression.name.text : undefined
}

/** The identifiers that stand for a variable, as a use or as its declaration, and not for a property. */
export function variablesIn(root: ts.Node): ts.Identifier[] {
  return descendants(root).filter((node) => ts.isIdentifier(node) && !namesProperty(node)) as ts.Identifier[]
}

function byText(names: readonly ts.Identifier[]): ReadonlyMap<string, readonly ts.Identifier[]> {
  return new Map(groupsOf(names, ({ text }) => text).map((alike) => [alike[0].text, alike]))
}

/** The same by name. */
export const variablesByName = oncePerNode((root) => byText(variablesIn(root)))

const declaredByName = oncePerNode((scope) => byText(namesDeclaredBy(scope)))

function namesProperty(name: ts.Identifier): boolean {
  const { parent } = name
  if (ts.isBindingElement(parent) || ts.isImportSpecifier(parent)) return parent.propertyName === name
  const isMember =
    ts.isPropertyAccessExpression(parent) ||
    ts.isPropertyAssignment(parent) ||
    ts.isMethodDeclaration(parent) ||
    ts.isPropertySignature(parent)
  return isMember && parent.name === name
}

/** What `name` stands for at `place`; undefined for a global. */
export function declarationOf(name: string, place: ts.Node): Declaration | undefined {
  for (let scope: ts.Node | undefined = place; scope; scope = scope.parent) {
    const found = declaredByName(scope).get(name)?.[0]
    if (found) return found.parent as Declaration
  }
  return undefined
}

export const namesDeclaredBy = oncePerNode<readonly ts.Identifier[]>(findDeclaredNames)

function findDeclaredNames(scope: ts.Node): ts.Identifier[] {
  if (ts.isFunctionLike(scope)) return scope.parameters.flatMap((parameter) => boundNames(parameter.name))
  if (ts.isCatchClause(scope)) return scope.variableDeclaration ? boundNames(scope.variableDeclaration.name) : []
  if (ts.isForStatement(scope) || ts.isForOfStatement(scope) || ts.isForInStatement(scope)) {
    return scope.initializer ? namesIntroducedBy(scope.initializer) : []
  }
  return hasStatements(scope) ? scope.statements.flatMap(namesIntroducedBy) : []
}

export function hasStatements(node: ts.Node): node is ts.SourceFile | ts.Block | ts.CaseOrDefaultClause {
  return ts.isSourceFile(node) || ts.isBlock(node) || ts.isCaseClause(node) || ts.isDefaultClause(node)
}

function namesIntroducedBy(node: ts.Node): ts.Identifier[] {
  if (ts.isVariableStatement(node)) return namesIntroducedBy(node.declarationList)
  if (ts.isVariableDeclarationList(node)) return node.declarations.flatMap((variable) => boundNames(variable.name))
  if (ts.isImportDeclaration(node)) return node.importClause ? variablesIn(node.importClause) : []
  const isNamed = ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node) || ts.isEnumDeclaration(node)
  return isNamed && node.name ? [node.name] : []
}

/** The uses of a declared name, without the declaration itself. */
export function referencesTo(declared: ts.Identifier, within: ts.Node): readonly ts.Identifier[] {
  return usesByDeclaration(within).get(declared.parent) ?? []
}

/** The same in the whole file, for a declaration of one name. */
export const usesOf = (declaration: Declaration): readonly ts.Identifier[] =>
  usesByDeclaration(declaration.getSourceFile()).get(declaration) ?? []

const usesByDeclaration = oncePerNode((root) => {
  const uses = new Map<ts.Node, ts.Identifier[]>()
  for (const use of variablesIn(root)) {
    const declaration = declarationOf(use.text, use)
    if (declaration && declaration.name !== use) remember(uses, declaration, () => []).push(use)
  }
  return uses
})

/** The initial value of the `const` that an identifier names. */
export function constantValue(use: ts.Identifier): ts.Expression | undefined {
  const declaration = declarationOf(use.text, use)
  if (!declaration || !ts.isVariableDeclaration(declaration)) return undefined
  return declaration.parent.flags & ts.NodeFlags.Const ? declaration.initializer : undefined
}

export function isAssigned(use: ts.Node): boolean {
  const { parent } = use
  if (assignedTarget(parent) === use) return true
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === use
  const mayBePattern =
    ts.isArrayLiteralExpression(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isObjectLiteralElement(parent) ||
    ts.isSpreadElement(parent) ||
    isWrapper(parent)
  return mayBePattern && isAssigned(parent)
}

export const isAsync = (node: ts.Node): boolean => hasModifier(node, ts.SyntaxKind.AsyncKeyword)

/** How many gaps between the node's tokens hold a comment, which a rewrite of the node would lose. */
export function commentsIn(node: ts.Node): number {
  const { text } = node.getSourceFile()
  const tokens = descendants(node).flatMap((part) => part.getChildren().filter((child) => child.getChildCount() === 0))
  const start = node.getStart()
  return tokens.filter((token) => token.pos > start && text.slice(token.pos, token.getStart()).trim() !== "").length
}
