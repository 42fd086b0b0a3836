import { ts } from "ts-morph"
import { flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { type Scope, UNDEFINED, UNKNOWN } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { boundNames, hasModifier } from "../syntax.js"

const K = ts.SyntaxKind

const namesByBlock = new WeakMap<readonly ts.Statement[], readonly string[]>()
const varsByBody = new WeakMap<readonly ts.Statement[], readonly string[]>()

const namesIn = ({ declarations }: ts.VariableDeclarationList): string[] =>
  flatMap(declarations, ({ name }) => boundNames(name).map(({ text }) => text))

/** The names that a block declares with `let`, `const`, `using` or `class`. */
function lexicalNames(statements: readonly ts.Statement[]): string[] {
  return flatMap(statements, (node) => {
    if (hasModifier(node, K.DeclareKeyword)) return []
    if (ts.isClassDeclaration(node)) return node.name?.text ?? []
    return ts.isVariableStatement(node) && node.declarationList.flags & ts.NodeFlags.BlockScoped
      ? namesIn(node.declarationList)
      : []
  })
}

function varNames(statements: readonly ts.Statement[]): string[] {
  const names: string[] = []
  const pending: ts.Node[] = [...statements]
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (ts.isVariableDeclarationList(node)) {
      if (!(node.flags & ts.NodeFlags.BlockScoped)) names.push(...namesIn(node))
    } else if (!ts.isExpression(node) && !ts.isDeclarationStatement(node) && !hasModifier(node, K.DeclareKeyword))
      ts.forEachChild(node, (child) => void pending.push(child))
  }
  return names
}

/**
 * Declares a block's names before it runs. A callback is analysed where it is written, and may use a name that is
 * declared further down: it then finds an unknown value, and runs again once the name has its own.
 */
export function hoistBlock(machine: Machine, statements: readonly ts.Statement[], scope: Scope): void {
  for (const name of remember(namesByBlock, statements, () => lexicalNames(statements)))
    scope.declare(name, { cell: machine.state.cell(UNKNOWN) })
  for (const node of statements) {
    if (node.kind !== K.FunctionDeclaration) continue
    const declaration = node as ts.FunctionDeclaration
    const cell = machine.state.cell({ kind: "function", node: declaration, scope })
    if (declaration.body) scope.declare(declaration.name?.text ?? "default", { cell })
  }
}

/** Declares the `var` names of a function's body or a module. One that is a parameter too keeps its value. */
export function hoistVars(machine: Machine, statements: readonly ts.Statement[], scope: Scope): void {
  for (const name of remember(varsByBody, statements, () => varNames(statements)))
    if (!scope.own(name)) scope.declare(name, { cell: machine.state.cell(UNDEFINED) })
}
