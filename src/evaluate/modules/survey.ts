import { ts } from "ts-morph"
import type { Note, StringLiteral } from "../../facts/source.js"
import { spanOf } from "../parse.js"

const K = ts.SyntaxKind

/** Visits nodes in a loop, as a tree can be deeper than the stack. `visit` returns false to leave a subtree out. */
function walk(source: ts.SourceFile, visit: (node: ts.Node, parent: ts.Node) => boolean): void {
  const pending: ts.Node[] = [source]
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    const holder = parent
    ts.forEachChild(holder, (node) => void (visit(node, holder) && pending.push(node)))
  }
}

function isTypeOnly(node: ts.Node): boolean {
  if (node.kind >= K.FirstTypeNode && node.kind <= K.LastTypeNode) return true
  if (ts.isHeritageClause(node)) return node.token === K.ImplementsKeyword
  if (ts.isExportDeclaration(node) || ts.isExportSpecifier(node)) return node.isTypeOnly
  return (
    node.kind === K.InterfaceDeclaration || node.kind === K.TypeAliasDeclaration || node.kind === K.ImportDeclaration
  )
}

export interface Survey {
  /** The names that the file may read as values. Bun drops a TypeScript import that has none of them. */
  readonly namesRead: ReadonlySet<string>
  /** A mistake that TypeScript's parser lets through, and Bun's does not. */
  readonly syntaxError?: Note
}

export const isTypeScript = (file: string): boolean => /\.[cm]?tsx?$/i.test(file)

const isTypeSyntax = (node: ts.Node): boolean =>
  (ts.isTypeNode(node) && !ts.isExpressionWithTypeArguments(node)) ||
  node.kind === K.InterfaceDeclaration ||
  node.kind === K.EnumDeclaration ||
  (ts.isImportClause(node) && node.phaseModifier === K.TypeKeyword)

export function survey(source: ts.SourceFile): Survey {
  const namesRead = new Set<string>()
  const functions: ts.Node[] = []
  const looseAwaits: ts.Node[] = []
  const types: ts.Node[] = []
  const takesTypes = isTypeScript(source.fileName)
  walk(source, (node, parent) => {
    if (ts.isIdentifier(node)) {
      const isLabel = (ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) && parent.name === node
      if (!isLabel) namesRead.add(node.text)
    } else if (ts.isFunctionLike(node)) functions.push(node)
    else if (ts.isAwaitExpression(node) && !(node.flags & ts.NodeFlags.AwaitContext)) looseAwaits.push(node)
    if (takesTypes) return !isTypeOnly(node)
    if (isTypeSyntax(node)) types.push(node)
    return true
  })
  const error = (node: ts.Node | undefined, message: string): Note | undefined =>
    node && { span: spanOf(source, node), message }
  const strayAwait = looseAwaits.find(({ pos }) => functions.some((outer) => outer.pos <= pos && pos < outer.end))
  const syntaxError =
    error(types[0], "only a `.ts` file may use types") ??
    error(strayAwait, "`await` stands in a function that is not `async`") ??
    error(declaredTwice(source), "this name is declared twice")
  return { namesRead, syntaxError }
}

function declaredTwice({ statements }: ts.SourceFile): ts.Node | undefined {
  const names = new Set<string>()
  const isRepeated = (name: string): boolean => names.has(name) || !names.add(name)
  for (const statement of statements) {
    if (ts.isExportAssignment(statement) && isRepeated("default")) return statement
    if (!ts.isVariableStatement(statement) || !(statement.declarationList.flags & ts.NodeFlags.BlockScoped)) continue
    const repeated = statement.declarationList.declarations.find(
      ({ name }) => ts.isIdentifier(name) && isRepeated(name.text),
    )
    if (repeated) return repeated.name
  }
  return undefined
}

/** The name that an expression is stored under, as in `name = …`, `object["name"] = …` or `headers.set("name", …)`. */
function nameOfHolder(holder: ts.Node, value: ts.Node): string | undefined {
  const written = writtenName(holder)
  return written && written !== value && (ts.isIdentifier(written) || ts.isStringLiteral(written))
    ? written.text
    : undefined
}

function writtenName(holder: ts.Node): ts.Node | undefined {
  if (ts.isBinaryExpression(holder))
    return holder.operatorToken.kind === K.EqualsToken ? writtenName(holder.left) : undefined
  if (ts.isElementAccessExpression(holder)) return holder.argumentExpression
  if (ts.isCallExpression(holder))
    return holder.arguments.length === 2 ? holder.arguments.find(ts.isStringLiteral) : undefined
  return (holder as ts.NamedDeclaration).name ?? holder
}

const isFallback = (node: ts.Node): node is ts.BinaryExpression =>
  ts.isBinaryExpression(node) &&
  (node.operatorToken.kind === K.BarBarToken || node.operatorToken.kind === K.QuestionQuestionToken)

/** In `process.env.API_TOKEN ?? "…"`, the text stands in for that variable. */
function variableBefore(parent: ts.Node): string | undefined {
  const name = isFallback(parent) && ts.isPropertyAccessExpression(parent.left) ? parent.left.name.text : ""
  return /^[A-Z\d_]*(?:KEY|TOKEN|SECRET|PASSWORD)$/.test(name) ? name : undefined
}

export function literalsIn(source: ts.SourceFile): StringLiteral[] {
  const literals: StringLiteral[] = []
  // `key = process.env.KEY ?? "…"` stores the text under `key`.
  const holders = new Map<ts.Node, ts.Node>()
  walk(source, (node, parent) => {
    const holder = holders.get(parent) ?? parent
    if (
      isFallback(node) ||
      ts.isConditionalExpression(node) ||
      ts.isAsExpression(node) ||
      ts.isParenthesizedExpression(node)
    )
      holders.set(node, holder)
    const isWhole = ts.isStringLiteralLike(node)
    if (isWhole || ts.isTemplateLiteralToken(node)) {
      const isKey = (parent as ts.NamedDeclaration).name === node
      literals.push({
        span: spanOf(source, node),
        text: node.text,
        name: isWhole && !isKey ? (variableBefore(parent) ?? nameOfHolder(holder, node)) : undefined,
      })
    }
    return true
  })
  return literals.sort((a, b) => a.span.start - b.span.start)
}
