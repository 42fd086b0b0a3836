import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { constantValue, declarationOf, usesOf, type Declaration } from "../code/syntax.js"
import { functionCalledBy, receiverOf, resultsOf } from "./calls.js"
import type { Patch } from "./patch.js"
import { literalText } from "./text.js"

/** The replacement text of an escape: it has a backslash, or more than one quote. */
const ESCAPED = /\\|['"].*['"]/

/** What the code escapes by hand here, if it does: the `text` of `text.replace(/"/g, '\\"')`. */
function escapedBy(node: ts.Expression, patch: Patch): ts.Expression | undefined {
  if (!ts.isCallExpression(node)) return undefined
  if (ESCAPED.test(literalText(node.arguments[1]) ?? "")) return receiverOf(node, /^replace(?:All)?$/)
  const results = resultsOf(functionCalledBy(node, patch.slice.scripts)).map(unwrap)
  const escapes = results.length === 1 && results.every((result) => receiverOf(result, /./) && escapedBy(result, patch))
  return escapes && node.arguments.length === 1 ? node.arguments[0] : undefined
}

/**
 * The code of a value without the escaping that was meant for its old place, and would now reach the receiver as it
 * is. Undefined where that escaping is done elsewhere and may serve other code too.
 */
export function withoutEscapes(expression: ts.Expression, patch: Patch): string | undefined {
  const node = unwrap(expression)
  const inner = escapedBy(node, patch)
  if (inner) return withoutEscapes(inner, patch)
  const isEscaped = (value: ts.Expression, seen: Set<ts.Node>): boolean =>
    !seen.has(value) &&
    (escapedBy(value, patch) !== undefined ||
      patch.slice.originsOf(value).some((origin) => isEscaped(unwrap(origin), seen.add(value))))
  if (!isEscaped(node, new Set())) return expression.getText()

  const value = ts.isIdentifier(node) ? constantValue(node) : undefined
  if (!value) return undefined
  const declaration = declarationOf(node.getText(), node) as Declaration
  const code = usesOf(declaration).length === 1 ? withoutEscapes(value, patch) : undefined
  const statement = declaration.parent.parent
  const script = patch.slice.scriptOf(node)
  const start = statement.getStart()
  const hasOwnLines = script.startsLine(start) && script.lineEnd(statement.end) === statement.end
  // Only the read of a name is sure to mean the same at the place of the use.
  if (!code || !/^[\w$.]+$/.test(code) || !hasOwnLines || declaration.parent.getChildAt(1).getChildCount() > 1)
    return code && patch.replace(value, code) ? expression.getText() : undefined
  patch.add(script.remove(script.lineStart(start), script.nextLineStart(statement.end)))
  return code
}
