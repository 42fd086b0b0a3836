import { ts } from "ts-morph"
import { addParameter } from "../code/add-ask.js"
import { argumentBinding, readKey } from "../code/arguments.js"
import { prepend } from "../code/prologue.js"
import { definitionAround } from "../code/definition.js"
import { unusedName } from "../code/script.js"
import { declarationOf, memberOf, methodOf, valueOf } from "../code/syntax.js"
import type { Patch } from "./patch.js"
import type { Slice } from "./slice.js"

export const isInEntry = (node: ts.Node, slice: Slice): boolean => {
  // A hook is known by its key, and a tool by its function.
  const entry = ts.findAncestor(
    slice.nodeAt(slice.entry),
    (each) => ts.isFunctionLike(each) || ts.isPropertyAssignment(each),
  )
  return ts.findAncestor(node, (each) => each === entry) !== undefined
}

/**
 * The code for the project's folder at a place. Where OpenCode's context is out of reach, it is the working folder,
 * against which a relative path is resolved anyway.
 */
export function worktreeAt(place: ts.Node, patch: Patch): string {
  const { slice } = patch
  const script = slice.scriptOf(place)
  const definition = patch.hasContext && isInEntry(place, slice) ? definitionAround(place, script) : undefined
  if (definition && !("reference" in definition.execute)) {
    const { execute } = definition
    const parameter = execute.parameters[1]
    if (!parameter) {
      const context = unusedName(execute, ["context", "ctx", "toolContext"])
      patch.add(addParameter(definition, execute, context))
      return `${context}.worktree`
    }
    const code = readKey(script, parameter.name, "worktree") ?? readKey(script, parameter.name, "directory")
    const declaration = code && declarationOf(code.replace(/\..*/, ""), place)
    if (declaration && ts.findAncestor(declaration, (node) => node === parameter)) return code
  }
  // A plugin gets both from OpenCode, as in `async ({ worktree }) => …`.
  const given = ["worktree", "directory"].find((name) => {
    const declaration = declarationOf(name, place)
    const owner = declaration && ts.isBindingElement(declaration) ? declaration.parent.parent : undefined
    return owner && ts.isParameter(owner) && isInEntry(place, slice) && !isInEntry(owner, slice)
  })
  return given ?? "process.cwd()"
}

/** Makes `check` a statement of its own, as soon as `execute` has the argument that `place` reads. */
export function checkFirst(place: ts.Expression, check: string, patch: Patch): boolean {
  const script = patch.slice.scriptOf(place)
  const execute = definitionAround(place, script)?.execute
  const name = /^[\w$]+(?=(?:\.[\w$]+)?$)/.exec(place.getText())?.[0]
  const declaration = name && declarationOf(name, place)
  if (!execute || "reference" in execute || !ts.isBlock(execute.body) || !declaration) return false
  const owner = ts.findAncestor(declaration, (node) => ts.isParameter(node) || ts.isStatement(node))
  if (!owner || (owner.parent !== execute && owner.parent !== execute.body)) return false
  const after = ts.isStatement(owner) ? owner : argumentBinding(execute)?.parse
  return patch.add(...prepend(script, execute, () => check, after))
}

/** The folder that a program is started in, where the call names one: `{ cwd }`, or `.cwd(…)` on Bun's `$`. */
export function workingFolderOf(sink: ts.CallLikeExpression): ts.Expression | undefined {
  const options = ts.isCallExpression(sink) ? sink.arguments.findLast(ts.isObjectLiteralExpression) : undefined
  const member = options && memberOf(options, "cwd")
  if (member) return valueOf(member)
  for (let link: ts.Node = sink; methodOf(link.parent.parent); link = link.parent.parent)
    if (methodOf(link.parent.parent) === "cwd") return (link.parent.parent as ts.CallExpression).arguments[0]
  return undefined
}
