import { ts } from "ts-morph"
import { remember } from "../../../util/remember.js"
import { type Operation, variableOf } from "./nodes.js"

/** What the code of a function mentions, the functions inside it included. */
export interface Outline {
  /** Each variable that it reads, with the attributes that follow, as in `os.path.join`. */
  readonly paths: ReadonlySet<string>
  /** The variables that it assigns and does not declare. */
  readonly assigned: ReadonlySet<string>
  /** The attributes that it reads or calls. */
  readonly attributes: ReadonlySet<string>
  /** For each method that it calls, the paths that end in that call. An empty one stands for any other receiver. */
  readonly methods: ReadonlyMap<string, ReadonlySet<string>>
  /** The paths that it calls as functions, likewise. */
  readonly callees: ReadonlySet<string>
  /** The attributes that it sets. */
  readonly stored: ReadonlySet<string>
  readonly operations: ReadonlySet<string>
}

export const uses = ({ operations }: Outline, ...names: Operation[]): boolean =>
  names.some((name) => operations.has(variableOf(name)))

const operationIn = (node: ts.Node): string | undefined =>
  ts.isCallExpression(node) && ts.isIdentifier(node.expression) ? node.expression.text : undefined

/** The holder and the name in a call of `attribute`, `callMethod` or `setAttribute`. */
function accessIn(node: ts.Node): [holder: ts.Node, name: string] | undefined {
  const [holder, name] = /^\$(?:attribute|callMethod|setAttribute)$/.test(operationIn(node) ?? "")
    ? (node as ts.CallExpression).arguments
    : []
  return holder && name && ts.isStringLiteral(name) ? [holder, name.text] : undefined
}

function pathOf(node: ts.Node): string | undefined {
  if (ts.isIdentifier(node)) return node.text
  const [holder, name] = (operationIn(node) === variableOf("attribute") && accessIn(node)) || []
  return holder && pathOf(holder)?.concat(".", name ?? "")
}

function survey(root: ts.Node): Outline {
  const [paths, assigned, attributes] = [new Set<string>(), new Set<string>(), new Set<string>()]
  const [callees, stored, operations] = [new Set<string>(), new Set<string>(), new Set<string>()]
  const methods = new Map<string, Set<string>>()
  const visit = (node: ts.Node, locals: ReadonlySet<string>): void => {
    const [operation, access] = [operationIn(node), accessIn(node)]
    if (operation) operations.add(operation)
    if (access) (operation === variableOf("setAttribute") ? stored : attributes).add(access[1])
    const isCall = access && operation === variableOf("callMethod")
    const own = isCall ? pathOf(access[0])?.concat(".", access[1]) : pathOf(node)
    const unlessLocal = (text = ""): string | undefined =>
      (locals.has(text.replace(/\..*/s, "")) ? "" : text) || undefined
    const path = unlessLocal(own)
    const [callee] = operation === variableOf("call") ? (node as ts.CallExpression).arguments : []
    if (callee) callees.add(unlessLocal(pathOf(callee)) ?? "")
    if (path) paths.add(path)
    if (isCall) remember(methods, access[1], () => new Set()).add(path ?? "")
    if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken) {
      const target = pathOf(node.left) ?? ""
      if (!locals.has(target)) assigned.add(target)
    }
    const inner =
      ts.isFunctionExpression(node) || ts.isArrowFunction(node) ? new Set([...locals, ...declaredIn(node)]) : locals
    // The holder of a path is covered by the path, and the name of a function or an operation is no variable of Python's.
    const children = ts.isCallExpression(node) ? node.arguments.slice(path ? 1 : 0) : undefined
    for (const member of path?.split(".").slice(1) ?? []) attributes.add(member)
    if (children) for (const child of children) visit(child, inner)
    else if (ts.isFunctionExpression(node) || ts.isArrowFunction(node)) visit(node.body, inner)
    else ts.forEachChild(node, (child) => visit(child, inner))
  }
  visit(root, new Set())
  return { paths, assigned, attributes, methods, callees, stored, operations }
}

/** The lowering declares a function's variables in its first statement. */
function declaredIn({ parameters, body }: ts.FunctionExpression | ts.ArrowFunction): string[] {
  const [first] = ts.isBlock(body) ? body.statements : []
  const variables = first && ts.isVariableStatement(first) ? first.declarationList.declarations : []
  return [...parameters, ...variables].map(({ name }) => pathOf(name) ?? "")
}

const outlines = new WeakMap<ts.Node, Outline>()

export const outlineOf = (node: ts.Node): Outline => remember(outlines, node, () => survey(node))
