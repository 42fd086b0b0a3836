// TypeScript's parser prepares each node for a type checker and an emitter, which never run here. Leaving that out makes
// parsing faster and the trees a third smaller. test/evaluate/parser.test.ts compares them with the originals.

/** Fields that only the checker and the emitter read, or that mean the same missing as they do empty. */
const SPARE_FIELDS = new Set([
  ...["symbol", "localSymbol", "locals", "nextContainer", "flowNode", "endFlowNode", "returnFlowNode"],
  ...["id", "emitNode", "original", "jsDoc", "parent", "modifierFlagsCache"],
])

const MAY_AWAIT = "transformFlags & 67108864 /* ContainsPossibleTopLevelAwait */"

const PATCHES = [
  // The emitter's flags also tell the parser what to read again because `await (x)` at the top level is no call.
  // Without them it reads every statement again, in the rare file where it took `await` for a name.
  [`sourceFile.${MAY_AWAIT}`, 'identifiers.has("await")'],
  [` && !!(node.${MAY_AWAIT})`, ""],
  // Setting the length of an array is slow even when nothing changes, and this follows every look ahead.
  ["(speculationKind !== 2 /* Reparse */", "$& && parseDiagnostics.length > saveParseDiagnosticsLength"],
]

/** The text of the parser without its spare work. It throws if a release of TypeScript has changed what is patched. */
export function trimParser(ts, text) {
  return PATCHES.reduce(patch, withoutSpareStatements(ts, text))
}

function patch(text, [old, replacement]) {
  if (text.split(old).length !== 2) throw new Error(`TypeScript's parser does not have exactly one \`${old}\``)
  return text.replace(old, replacement)
}

function withoutSpareStatements(ts, text) {
  const kept = []
  let from = 0
  const visit = (node) => {
    if (!ts.isExpressionStatement(node) || !isSpare(ts, node.expression)) return node.forEachChild(visit)
    kept.push(text.slice(from, node.pos))
    from = node.end
    return undefined
  }
  visit(ts.createSourceFile("parser.js", text, ts.ScriptTarget.Latest))
  return [...kept, text.slice(from)].join(";")
}

function isSpare(ts, expression) {
  if (ts.isCallExpression(expression)) return expression.expression.text === "aggregateChildrenFlags"
  if (!ts.isBinaryExpression(expression) || !ts.isPropertyAccessExpression(expression.left)) return false
  const { left, operatorToken, right } = expression
  if (left.name.text === "transformFlags") return true
  const isEmpty = ts.isVoidExpression(right) || (ts.isNumericLiteral(right) && right.text === "0")
  return SPARE_FIELDS.has(left.name.text) && operatorToken.kind === ts.SyntaxKind.EqualsToken && isEmpty
}
