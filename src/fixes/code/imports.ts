import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { declarationOf, keyOf, type Declaration } from "./syntax.js"

const MAX_ALIASES = 8

/**
 * The import that an expression names, as `module.member.member`, however it was bound:
 * `zod.z`, `child_process.execSync`. `node:` and `.default` are left out.
 */
export function importedName(expression: ts.Expression, aliases = 0): string | undefined {
  const node = unwrap(expression)
  if (aliases > MAX_ALIASES) return undefined
  if (ts.isIdentifier(node)) return declaredImport(declarationOf(node.text, node), aliases + 1)
  if (ts.isAwaitExpression(node)) return importedName(node.expression, aliases)
  if (ts.isPropertyAccessExpression(node)) return member(importedName(node.expression, aliases + 1), node.name.text)
  const isLoad = ts.isCallExpression(node) && ["require", "import"].includes(node.expression.getText())
  return isLoad ? moduleName(node.arguments[0]) : undefined
}

export function declaredImport(declaration: Declaration | undefined, aliases = 0): string | undefined {
  if (!declaration) return undefined
  if (ts.isVariableDeclaration(declaration)) {
    return declaration.initializer && importedName(declaration.initializer, aliases)
  }
  if (ts.isBindingElement(declaration)) {
    return member(declaredImport(declaration.parent.parent, aliases), exportedName(declaration))
  }
  const statement = ts.findAncestor(declaration, ts.isImportDeclaration)
  if (!statement || ts.isTypeOnlyImportDeclaration(declaration)) return undefined
  const module = moduleName(statement.moduleSpecifier)
  return ts.isImportSpecifier(declaration) ? member(module, exportedName(declaration)) : module
}

/** The name on the left of `name as local` or `name: local`. */
export function exportedName(binding: ts.ImportSpecifier | ts.BindingElement): string | undefined {
  return keyOf({ name: binding.propertyName ?? binding.name })
}

function member(owner: string | undefined, name: string | undefined): string | undefined {
  if (owner === undefined || name === undefined) return undefined
  return name === "default" ? owner : `${owner}.${name}`
}

function moduleName(specifier: ts.Expression | undefined): string | undefined {
  return specifier && ts.isStringLiteralLike(specifier) ? specifier.text.replace(/^node:/, "") : undefined
}
