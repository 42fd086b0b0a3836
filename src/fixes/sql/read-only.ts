import { ts } from "ts-morph"
import { memberOf, valueOf } from "../code/syntax.js"
import type { Fix } from "../fix.js"
import { enclosingFunction, receiverOf } from "../flow/calls.js"
import type { Patch } from "../flow/patch.js"
import { literalText } from "../flow/text.js"

/**
 * Opens the statement's connection read-only. `othersWrite` says that another tool writes SQL, and so may need a
 * connection that is not this call's alone.
 */
export function openReadOnly(sink: ts.CallLikeExpression, othersWrite: boolean, patch: Patch): Fix | undefined {
  const { slice } = patch
  const { hazard } = slice.flow
  const option = "readOnlyOption" in hazard ? /^\{ (\w+): true \}$/.exec(hazard.readOnlyOption ?? "")?.[1] : undefined
  const database = receiverOf(sink, /./)
  const openings = database
    ? slice.leavesOf(database).filter((leaf) => !/^(?:null|undefined)$/.test(leaf.getText()))
    : []
  const isOwn = (opening: ts.Node): boolean => enclosingFunction(opening) === enclosingFunction(sink)
  if (!option || (othersWrite && !openings.every(isOwn))) return undefined
  return openings.every((opening) => addOption(opening, option, patch))
    ? patch.finish("Open the database read-only")
    : undefined
}

function addOption(opening: ts.Expression, option: string, patch: Patch): boolean {
  const [file, options] = ts.isNewExpression(opening) || ts.isCallExpression(opening) ? (opening.arguments ?? []) : []
  // A database in memory starts empty, and cannot be opened read-only.
  if (!file || literalText(file) === ":memory:") return false
  const script = patch.slice.scriptOf(opening)
  if (!options) return patch.add(script.insert(file.end, `, { ${option}: true }`))
  if (!ts.isObjectLiteralExpression(options) || options.properties.some(ts.isSpreadAssignment)) return false
  // Bun lets `create` and `readwrite` win over `readonly`.
  const replaced = [option, "create", "readwrite"].flatMap((key) => memberOf(options, key) ?? [])
  if (replaced.some((member) => !/^(?:true|false)$/.test(valueOf(member)?.getText() ?? ""))) return false
  const kept = options.properties.filter((member) => !replaced.includes(member)).map((member) => member.getText())
  return patch.replace(options, `{ ${[...kept, `${option}: true`].join(", ")} }`)
}
