import { ts } from "ts-morph"

export type Declaration = ts.VariableDeclaration | ts.ParameterDeclaration | ts.BindingElement | ts.NamedDeclaration

/** Every node at or below `root`, in the order of the text. It keeps its own stack, as trees can be very deep. */
export function descendants(root: ts.Node): ts.Node[] {
  const found: ts.Node[] = []
  const pending = [root]
  for (let node = pending.pop(); node; node = pending.pop()) {
    found.push(node)
    const children: ts.Node[] = []
    node.forEachChild((child) => void children.push(child))
    for (const child of children.reverse()) pending.push(child)
  }
  return found
}

type Wrapper = ts.ParenthesizedExpression | ts.AsExpression | ts.SatisfiesExpression | ts.NonNullExpression

function isWrapper(node: ts.Node): node is Wrapper {
  return (
    ts.isParenthesizedExpression(node) ||
    ts.isAsExpression(node) ||
    ts.isSatisfiesExpression(node) ||
    ts.isNonNullExpression(node)
  )
}

/** The expression without its parentheses and type assertions. */
export function unwrap(expression: ts.Expression): ts.Expression {
  while (isWrapper(expression)) expression = expression.expression
  return expression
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

/** The names that a parameter or a variable declaration binds. */
export function boundNames(name: ts.BindingName): ts.Identifier[] {
  if (ts.isIdentifier(name)) return [name]
  return name.elements.flatMap((element) => (ts.isOmittedExpression(element) ? [] : boundNames(element.name)))
}

/** What `name` stands for at `place`; undefined for a global. */
export function declarationOf(name: string, place: ts.Node): Declaration | undefined {
  for (let scope: ts.Node | undefined = place; scope; scope = scope.parent) {
    const found = namesDeclaredBy(scope).find((declared) => declared.text === name)
    if (found) return found.parent as Declaration
  }
  return undefined
}

export function namesDeclaredBy(scope: ts.Node): ts.Identifier[] {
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
export function referencesTo(declared: ts.Identifier, within: ts.Node): ts.Identifier[] {
  return variablesIn(within).filter(
    (use) => use !== declared && use.text === declared.text && declarationOf(use.text, use) === declared.parent,
  )
}

/** The initial value of the `const` that an identifier names. */
export function constantValue(use: ts.Identifier): ts.Expression | undefined {
  const declaration = declarationOf(use.text, use)
  if (!declaration || !ts.isVariableDeclaration(declaration)) return undefined
  return declaration.parent.flags & ts.NodeFlags.Const ? declaration.initializer : undefined
}

export function isAssigned(use: ts.Node): boolean {
  const { parent } = use
  if (ts.isBinaryExpression(parent)) {
    const { kind } = parent.operatorToken
    return parent.left === use && kind >= ts.SyntaxKind.FirstAssignment && kind <= ts.SyntaxKind.LastAssignment
  }
  if (ts.isPrefixUnaryExpression(parent) || ts.isPostfixUnaryExpression(parent)) {
    return parent.operator === ts.SyntaxKind.PlusPlusToken || parent.operator === ts.SyntaxKind.MinusMinusToken
  }
  if (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) return parent.initializer === use
  const mayBePattern =
    ts.isArrayLiteralExpression(parent) ||
    ts.isObjectLiteralExpression(parent) ||
    ts.isObjectLiteralElement(parent) ||
    ts.isSpreadElement(parent) ||
    isWrapper(parent)
  return mayBePattern && isAssigned(parent)
}

export function isAsync(node: ts.HasModifiers): boolean {
  return ts.getModifiers(node)?.some((modifier) => modifier.kind === ts.SyntaxKind.AsyncKeyword) ?? false
}

/** How many gaps between the node's tokens hold a comment, which a rewrite of the node would lose. */
export function commentsIn(node: ts.Node): number {
  const { text } = node.getSourceFile()
  const tokens = descendants(node).flatMap((part) => part.getChildren().filter((child) => child.getChildCount() === 0))
  const start = node.getStart()
  return tokens.filter((token) => token.pos > start && text.slice(token.pos, token.getStart()).trim() !== "").length
}
