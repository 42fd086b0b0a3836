import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { exportedName, importedName } from "../code/imports.js"
import { unusedName, type Script } from "../code/script.js"
import {
  declarationOf,
  hasStatements,
  namesDeclaredBy,
  referencesTo,
  variablesIn,
  type Declaration,
} from "../code/syntax.js"
import type { Edit } from "../fix.js"

export const EXEC = /^child_process\.exec(Sync)?$/

/** Another function to call in place of one, and the edits that bring it into scope. */
interface Replacement {
  readonly text: string
  readonly edits: readonly Edit[]
}

/** Makes a call of `exec` or `execSync` call `execFile` or `execFileSync`, bound in the way that the file binds it. */
export function switchToExecFile(callee: ts.Expression, script: Script): Edit[] | undefined {
  const replacement = replacementFor(callee, script, true)
  return replacement && [...replacement.edits, script.replaceNode(callee, replacement.text)]
}

/**
 * The call that is the last to use a binding removes it, and so must see the others gone. The first and the last use
 * thus take turns, as do the fixes that add a name to one scope. All other calls can be rewritten at once.
 */
export function claimOn(callee: ts.Expression, script: Script): string | undefined {
  const names = variablesIn(callee).flatMap((use) => {
    const name = declarationOf(use.text, use)?.name
    return name && ts.isIdentifier(name) ? { use, name, uses: referencesTo(name, script.tree) } : []
  })
  const addsName = replacementFor(callee, script, true)?.edits.length !== 0
  const claimed = names.findLast(({ use, uses }) => addsName || use === uses[0] || use === uses.at(-1))
  return claimed && `names of ${script.file}:${ts.findAncestor(claimed.name, hasStatements)?.end}`
}

function isExec(callee: ts.Expression): boolean {
  return EXEC.test(importedName(callee) ?? "")
}

function toExecFile(name: string): string {
  return name.replace(/exec/i, "$&File")
}

/** `retires` is whether this use of the function goes away, so that its binding may too. */
function replacementFor(expression: ts.Expression, script: Script, retires: boolean): Replacement | undefined {
  const node = unwrap(expression)
  if (ts.isPropertyAccessExpression(node)) {
    return isExec(node) ? { text: `${node.expression.getText()}.${toExecFile(node.name.text)}`, edits: [] } : undefined
  }
  if (ts.isCallExpression(node)) {
    const isPromisify = importedName(node.expression) === "util.promisify"
    const inner = isPromisify && node.arguments[0] && replacementFor(node.arguments[0], script, retires)
    return inner ? { text: `${node.expression.getText()}(${inner.text})`, edits: inner.edits } : undefined
  }
  const declaration = ts.isIdentifier(node) ? declarationOf(node.text, node) : undefined
  if (!declaration?.name || !ts.isIdentifier(declaration.name)) return undefined
  const isLastUse = retires && referencesTo(declaration.name, script.tree).length === 1 && !isExported(declaration)
  if (ts.isVariableDeclaration(declaration)) return besideVariable(declaration, node, script, isLastUse)
  const isBinding = ts.isImportSpecifier(declaration) || ts.isBindingElement(declaration)
  return isBinding && isExec(node) ? besideImport(declaration, node, script, isLastUse) : undefined
}

function isExported(declaration: Declaration): boolean {
  return (ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Export) !== 0
}

function besideImport(
  binding: ts.ImportSpecifier | ts.BindingElement,
  use: ts.Node,
  script: Script,
  isLastUse: boolean,
): Replacement {
  const wanted = toExecFile(exportedName(binding) ?? "")
  const siblings = binding.parent.elements as readonly (ts.ImportSpecifier | ts.BindingElement)[]
  const present = siblings.find(
    (each) => exportedName(each) === wanted && declarationOf(each.name.getText(), use) === each,
  )
  if (present) {
    return { text: present.name.getText(), edits: isLastUse ? [script.removeFromList(binding, siblings)] : [] }
  }
  const name = unusedName(script.tree, [wanted, `${wanted}Direct`])
  const added = name === wanted ? name : `${wanted}${ts.isImportSpecifier(binding) ? " as" : ":"} ${name}`
  const gap = script.gapLike(binding.getStart())
  return { text: name, edits: [script.replaceNode(binding, isLastUse ? added : `${binding.getText()},${gap}${added}`)] }
}

/** For `const execAsync = promisify(exec)` and its like. */
function besideVariable(
  variable: ts.VariableDeclaration,
  use: ts.Node,
  script: Script,
  isLastUse: boolean,
): Replacement | undefined {
  const statement = variable.parent.parent
  const isAlone = ts.isVariableStatement(statement) && statement.declarationList.declarations.length === 1
  if (!isAlone || !variable.initializer || ts.isIdentifier(unwrap(variable.initializer))) return undefined
  const value = replacementFor(variable.initializer, script, isLastUse)
  if (!value) return undefined

  const present = namesDeclaredBy(statement.parent).find(
    ({ parent, text }) =>
      ts.isVariableDeclaration(parent) &&
      parent.initializer?.getWidth() === value.text.length &&
      parent.initializer.getText() === value.text &&
      declarationOf(text, use) === parent,
  )
  if (present) {
    const start = statement.getStart()
    const hasOwnLine = script.startsLine(start) && script.lineEnd(start) === statement.end
    const removal = hasOwnLine
      ? script.remove(script.lineStart(start), script.nextLineStart(start))
      : script.remove(start, statement.end)
    return { text: present.text, edits: [...value.edits, ...(isLastUse ? [removal] : [])] }
  }
  const oldName = variable.name.getText()
  const name = unusedName(script.tree, [/^exec./.test(oldName) ? toExecFile(oldName) : "execFileAsync"])
  const line = `${script.newline}${script.indentAt(statement.getStart())}const ${name} = ${value.text}${script.semicolon}`
  const edit = isLastUse
    ? script.replaceNode(variable, `${name} = ${value.text}`)
    : script.insert(script.pastComments(statement.end), line)
  return { text: name, edits: [...value.edits, edit] }
}
