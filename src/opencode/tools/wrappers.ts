import { ts } from "ts-morph"
import { parseSource, spanOf } from "../../evaluate/parse.js"
import type { View } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { Tool } from "../../facts/tool.js"
import { nodesHolding } from "../../util/nodes.js"
import { remember } from "../../util/remember.js"
import type { Files } from "../../workspace/files.js"

/**
 * Where a tool is defined. A function or a loop that copies tools, as in `{ ...inner, execute }`, makes them all in one
 * place, so the definition is then the object that the description or the arguments were copied from.
 */
export function placeTool(value: View, fallback: Span, files: Files): Pick<Tool, "span" | "wrapperSpan"> {
  const span = value.span ?? fallback
  const parts = [value.placeOf("description")?.key, value.placeOf("args")?.key, value.get("args").span]
  for (const part of parts) {
    const original = part && !holds(span, part) ? definitionAround(part, files) : undefined
    if (original && isWrapper(span, original, files)) return { span: original, wrapperSpan: span }
  }
  return { span }
}

const holds = (outer: Span, inner: Span): boolean =>
  outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end

function definitionAround(part: Span, files: Files): Span | undefined {
  const found = nodesAround(part, files).findLast(({ node }) => isDefinition(node))
  return found?.span
}

const hasName = ({ name }: ts.ObjectLiteralElementLike, text: string): boolean =>
  name !== undefined && ts.isIdentifier(name) && name.text === text

const isDefinition = (node: ts.Node): boolean =>
  ts.isObjectLiteralExpression(node) && node.properties.some((member) => hasName(member, "execute"))

/** The copy is made from a variable of a function or a loop, and the original was written outside of that. */
function isWrapper(copy: Span, original: Span, files: Files): boolean {
  const around = nodesAround(copy, files)
  const literal = around.at(-1)?.node
  const copied = literal && ts.isObjectLiteralExpression(literal) ? literal.properties.filter(isCopied) : []
  const sources = copied.flatMap(namesIn).map(({ name }) => name)
  return around.some(({ node, span }) => {
    const repeats = ts.isFunctionLike(node) || ts.isIterationStatement(node, false)
    return repeats && !holds(span, original) && sources.some((name) => declaredIn(node).has(name))
  })
}

const isCopied = (member: ts.ObjectLiteralElementLike): boolean =>
  ts.isSpreadAssignment(member) || hasName(member, "args")

const declared = new WeakMap<ts.Node, ReadonlySet<string>>()

const declaredIn = (scope: ts.Node): ReadonlySet<string> =>
  remember(declared, scope, () => new Set(namesIn(scope).flatMap(({ name, isDeclared }) => (isDeclared ? name : []))))

function namesIn(root: ts.Node): { name: string; isDeclared: boolean }[] {
  const names = []
  const parents = [root]
  for (const parent of parents) {
    const binds = ts.isParameter(parent) || ts.isVariableDeclaration(parent) || ts.isBindingElement(parent)
    const children: ts.Node[] = []
    parent.forEachChild((child) => void children.push(child))
    for (const child of children) {
      if (ts.isIdentifier(child)) names.push({ name: child.text, isDeclared: binds && parent.name === child })
      else parents.push(child)
    }
  }
  return names
}

/** The nodes that hold a span, outermost first. */
function nodesAround(span: Span, files: Files): { node: ts.Node; span: Span }[] {
  const content = files.read(span.file)
  const parsed = "text" in content ? parseSource(span.file, content) : undefined
  if (!parsed || !("source" in parsed)) return []
  return nodesHolding(parsed.source, span).map((node) => ({ node, span: spanOf(parsed.source, node) }))
}
