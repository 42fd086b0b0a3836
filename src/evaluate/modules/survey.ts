import { ts } from "ts-morph"
import type { StringLiteral } from "../../facts/source.js"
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

/** The names that a file may read as values. Bun drops a TypeScript import that has none of them. */
export function namesReadIn(source: ts.SourceFile): Set<string> {
  const names = new Set<string>()
  walk(source, (node, parent) => {
    const isLabel = (ts.isPropertyAccessExpression(parent) || ts.isPropertyAssignment(parent)) && parent.name === node
    if (ts.isIdentifier(node) && !isLabel) names.add(node.text)
    return !isTypeOnly(node)
  })
  return names
}

/** The name that an expression is stored under. */
function nameOfHolder(holder: ts.Node): string | undefined {
  const target = ts.isBinaryExpression(holder) && holder.operatorToken.kind === K.EqualsToken ? holder.left : holder
  const { name } = target as ts.NamedDeclaration
  const written = name ?? target
  return ts.isIdentifier(written) || ts.isStringLiteral(written) ? written.text : undefined
}

const isFallback = (node: ts.Node): boolean =>
  ts.isBinaryExpression(node) &&
  (node.operatorToken.kind === K.BarBarToken || node.operatorToken.kind === K.QuestionQuestionToken)

export function literalsIn(source: ts.SourceFile): StringLiteral[] {
  const literals: StringLiteral[] = []
  // `key = process.env.KEY ?? "…"` stores the text under `key`.
  const holders = new Map<ts.Node, ts.Node>()
  walk(source, (node, parent) => {
    const holder = holders.get(parent) ?? parent
    if (isFallback(node) || ts.isAsExpression(node) || ts.isParenthesizedExpression(node)) holders.set(node, holder)
    const isWhole = ts.isStringLiteralLike(node)
    if (isWhole || ts.isTemplateLiteralToken(node)) {
      const isKey = (parent as ts.NamedDeclaration).name === node
      literals.push({
        span: spanOf(source, node),
        text: node.text,
        name: isWhole && !isKey ? nameOfHolder(holder) : undefined,
      })
    }
    return true
  })
  return literals.sort((a, b) => a.span.start - b.span.start)
}
