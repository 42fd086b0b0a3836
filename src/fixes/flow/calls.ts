import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { groupsOf } from "../../policy/groups.js"
import { remember } from "../../util/remember.js"
import { exportedName, importedName } from "../code/imports.js"
import type { Script } from "../code/script.js"
import { declarationOf, descendants, keyOf, oncePerNode, withWrappers } from "../code/syntax.js"

export type Callable = ts.SignatureDeclaration

/** The name that a function is declared or stored under. */
function nameOf(callee: ts.Node): string | undefined {
  const owner = ts.isArrowFunction(callee) || ts.isFunctionExpression(callee) ? withWrappers(callee).parent : callee
  return keyOf(owner as ts.NamedDeclaration)
}

/** The name of what is called, as the file that defines it has it. */
function calledName({ expression }: ts.CallExpression): string | undefined {
  const callee = unwrap(expression)
  if (ts.isPropertyAccessExpression(callee)) return callee.name.text
  if (!ts.isIdentifier(callee)) return undefined
  const declaration = declarationOf(callee.text, callee)
  return declaration && ts.isImportSpecifier(declaration) ? exportedName(declaration) : callee.text
}

function byName<Node extends ts.Node>(
  is: (node: ts.Node) => node is Node,
  name: (node: Node) => string | undefined,
): (root: ts.Node) => ReadonlyMap<string | undefined, readonly Node[]> {
  return oncePerNode((root) => new Map(groupsOf(descendants(root).filter(is), name).map((all) => [name(all[0]), all])))
}

const hasBody = (node: ts.Node): node is Callable => ts.isFunctionLike(node) && "body" in node && Boolean(node.body)
const functionsIn = byName(hasBody, nameOf)
const callsIn = byName(ts.isCallExpression, calledName)

/** Methods of strings, arrays and promises, which a project's own method of that name must not be taken for. */
const isBuiltIn = (name: string): boolean => name in String.prototype || name in Array.prototype || name in Promise

/** The function of the project that is called. A method or an import is matched by its name among `scripts`. */
export function functionCalledBy(call: ts.CallExpression, scripts: readonly Script[]): Callable | undefined {
  const callee = unwrap(call.expression)
  const name = calledName(call)
  const imported = importedName(callee)
  if (name === undefined || (imported !== undefined && !/^(?:[.~#]|@\/)/.test(imported))) return undefined
  const isMethod = ts.isPropertyAccessExpression(callee) && imported === undefined
  if (isMethod && (isBuiltIn(name) || name === "execute")) return undefined
  const declaration = ts.isIdentifier(callee) ? declarationOf(callee.text, callee) : undefined
  const matches = scripts
    .flatMap(({ tree }) => functionsIn(tree).get(name) ?? [])
    .filter((each) => {
      const owner = ts.isFunctionDeclaration(each) || ts.isMethodDeclaration(each) ? each : withWrappers(each).parent
      const isMember = ts.isClassLike(owner.parent) || ts.isObjectLiteralExpression(owner.parent)
      if (imported !== undefined) return !isMember && each.getSourceFile() !== call.getSourceFile()
      return isMethod ? isMember : owner === declaration
    })
  return matches.length === 1 ? matches[0] : undefined
}

/** Many tools may call one helper, and each would otherwise search all the calls again. */
const knownCalls = new WeakMap<Callable, WeakMap<Script, Map<string, ts.CallExpression[]>>>()

export function callsOf(callee: Callable, scripts: readonly Script[]): ts.CallExpression[] {
  const name = nameOf(callee)
  if (name === undefined) return []
  const byScript = remember(knownCalls, callee, () => new WeakMap())
  const files = scripts.map(({ file }) => file).join("\0")
  return scripts.flatMap((script) =>
    remember(
      remember(byScript, script, () => new Map<string, ts.CallExpression[]>()),
      files,
      () => (callsIn(script.tree).get(name) ?? []).filter((call) => functionCalledBy(call, scripts) === callee),
    ),
  )
}

export const enclosingFunction = (node: ts.Node): Callable | undefined =>
  ts.findAncestor(node.parent, ts.isFunctionLike)

/** The expressions that a function returns. */
export function resultsOf(callee: Callable | undefined): ts.Expression[] {
  const body = callee && (callee as ts.FunctionLikeDeclaration).body
  if (!body || !ts.isBlock(body)) return body ? [body] : []
  return descendants(body).flatMap((node) =>
    ts.isReturnStatement(node) && node.expression && enclosingFunction(node) === callee ? node.expression : [],
  )
}

/** The `receiver` of `receiver.method(…)`, where the method is one of `names`. */
export function receiverOf(node: ts.Node, names: RegExp): ts.Expression | undefined {
  const callee = ts.isCallExpression(node) ? node.expression : undefined
  return callee && ts.isPropertyAccessExpression(callee) && names.test(callee.name.text) ? callee.expression : undefined
}
