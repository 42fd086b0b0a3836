import { ts } from "ts-morph"
import { parseSource } from "../../evaluate/parse.js"
import { hasModifier } from "../../evaluate/syntax.js"
import type { Span } from "../../facts/source.js"
import type { Files } from "../../workspace/files.js"

const LARGEST_SOURCE = 200_000

/** Whether a `throw` stands in an async function whose promise every caller in the file drops. */
export function isNeverAwaited(files: Files, { file, start }: Span): boolean {
  const content = files.read(file)
  const parsed = "text" in content && content.text.length < LARGEST_SOURCE ? parseSource(file, content) : undefined
  if (!parsed || !("source" in parsed)) return false
  const way: ts.Node[] = []
  const childAt = (parent: ts.Node): ts.Node | undefined =>
    parent.forEachChild((child) => (child.pos <= start && start < child.end ? child : undefined))
  for (let node = childAt(parsed.source); node; node = childAt(node)) way.unshift(node)
  const [owner, holder] = way.slice(way.findIndex(ts.isFunctionLike))
  if (!owner || !ts.isFunctionLike(owner) || !hasModifier(owner, ts.SyntaxKind.AsyncKeyword)) return false
  if (holder && ts.isCallExpression(holder))
    return ts.isPropertyAccessExpression(holder.expression) && holder.expression.name.text === "forEach"

  const name = ts.isFunctionDeclaration(owner) ? owner.name : holder && ts.isVariableDeclaration(holder) && holder.name
  if (!name || !ts.isIdentifier(name)) return false
  const uses = { all: 0, dropped: 0 }
  const pending: ts.Node[] = [parsed.source]
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (ts.isIdentifier(node) && node !== name && node.text === name.text) uses.all++
    const call = (ts.isExpressionStatement(node) || ts.isVoidExpression(node)) && node.expression
    if (call && ts.isCallExpression(call) && ts.isIdentifier(call.expression) && call.expression.text === name.text)
      uses.dropped++
    node.forEachChild((child) => void pending.push(child))
  }
  return uses.dropped > 0 && uses.dropped === uses.all
}
