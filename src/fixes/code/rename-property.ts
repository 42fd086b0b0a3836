import { ts } from "ts-morph"
import type { Span } from "../../facts/source.js"
import type { Edit } from "../fix.js"
import type { Script } from "./script.js"
import { memberOf } from "./syntax.js"

export function renameProperty(key: Span, to: string, script: Script): Edit[] | undefined {
  const member = script.find({ ...key, end: key.start + 1 }, ts.isObjectLiteralElement)
  const name = member?.name
  if (!name || name.getStart() !== key.start || !ts.isObjectLiteralExpression(member.parent)) return undefined
  if (memberOf(member.parent, to)) return undefined
  if (ts.isShorthandPropertyAssignment(member)) return [script.insert(key.start, `${to}: `)]
  if (ts.isStringLiteral(name)) return [script.replace(key.start + 1, name.end - 1, to)]
  return ts.isIdentifier(name) ? [script.replaceNode(name, to)] : undefined
}
