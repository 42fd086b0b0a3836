import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import type { Span } from "../../facts/source.js"
import type { Edit } from "../fix.js"
import type { Script } from "./script.js"
import { commentsIn, memberOf, methodOf, valueOf } from "./syntax.js"

export function renameProperty(key: Span, to: string, script: Script): Edit[] | undefined {
  const member = memberAt(key, script)
  const name = member?.name
  if (!name || memberOf(member.parent as ts.ObjectLiteralExpression, to)) return undefined
  if (ts.isShorthandPropertyAssignment(member)) return [script.insert(key.start, `${to}: `)]
  if (ts.isStringLiteral(name)) return [script.replace(key.start + 1, name.end - 1, to)]
  return ts.isIdentifier(name) ? [script.replaceNode(name, to)] : undefined
}

/** Turns `parameters: z.object({ … })` or `parameters: { type: "object", properties: { … } }` into `args: { … }`. */
export function fieldsToArgs(key: Span, from: "zod" | "json-schema", script: Script): Edit[] | undefined {
  const member = memberAt(key, script)
  const value = member && valueOf(member)
  const rename = renameProperty(key, "args", script)
  if (!value || !rename) return undefined

  const fields = fieldsIn(unwrap(value))
  if (fields && commentsIn(fields) === commentsIn(value)) {
    return [...rename, script.replaceNode(value, script.moved(fields, script.indentAt(value.getStart())))]
  }
  const takesMember = ts.isIdentifier(value) || ts.isPropertyAccessExpression(value) || ts.isCallExpression(value)
  return takesMember ? [...rename, script.insert(value.end, from === "zod" ? ".shape" : ".properties")] : undefined
}

function fieldsIn(schema: ts.Expression): ts.Expression | undefined {
  if (ts.isCallExpression(schema)) return methodOf(schema) === "object" ? schema.arguments[0] : undefined
  const properties = ts.isObjectLiteralExpression(schema) ? memberOf(schema, "properties") : undefined
  return properties && valueOf(properties)
}

function memberAt(key: Span, script: Script): ts.ObjectLiteralElementLike | undefined {
  const member = script.find({ ...key, end: key.start + 1 }, ts.isObjectLiteralElementLike)
  return member?.name?.getStart() === key.start && ts.isObjectLiteralExpression(member.parent) ? member : undefined
}
