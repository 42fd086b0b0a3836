// TypeScript's parser prepares each node for a type checker and an emitter, which never run here. Leaving that out makes
// parsing faster and the trees a third smaller. test/evaluate/parser.test.ts compares them with the originals.

/** Fields that only the checker and the emitter read, or that mean the same missing as they do empty. */
const SPARE_FIELDS = new Set([
  ...["symbol", "localSymbol", "locals", "nextContainer", "flowNode", "endFlowNode", "returnFlowNode"],
  ...["id", "emitNode", "original", "jsDoc", "parent", "modifierFlagsCache"],
])

/**
 * The emitter's flags also tell the parser what to read again, as `await (x)` at the top level is no call. So the rare
 * file in which it took `await` for a name is parsed a second time, with them.
 */
const FLAGS_ON_DEMAND = `
var setsEmitFlags = false
var parseOnce = createSourceFile
createSourceFile = (...all) => {
  const source = parseOnce(...all)
  if (!source.identifiers.has("await")) return source
  setsEmitFlags = true
  try {
    return parseOnce(...all)
  } finally {
    setsEmitFlags = false
  }
}`

/** Setting the length of an array is slow even when nothing changes, and this test precedes it after every look ahead. */
const DROPS_ERRORS = "(speculationKind !== 2 /* Reparse */"

/** The text of the parser without its spare work. It throws if a release of TypeScript has changed what is patched. */
export function trimParser(ts, text) {
  const [before, after, ...others] = withoutSpareStatements(ts, text).split(DROPS_ERRORS)
  if (!after || others.length) throw new Error(`TypeScript's parser does not have exactly one \`${DROPS_ERRORS}\``)
  return `${before}${DROPS_ERRORS} && parseDiagnostics.length > saveParseDiagnosticsLength${after}${FLAGS_ON_DEMAND}`
}

function withoutSpareStatements(ts, text) {
  const kept = []
  let from = 0
  const replace = ({ pos, end }, replacement) => {
    kept.push(text.slice(from, pos), replacement)
    from = end
  }
  const visit = (node) => {
    const expression = ts.isExpressionStatement(node) ? node.expression : undefined
    if (expression && setsEmitFlags(ts, expression))
      replace(node, `\nsetsEmitFlags && (${text.slice(expression.pos, expression.end)});`)
    else if (expression && emptiesSpareField(ts, expression)) replace(node, ";")
    else node.forEachChild(visit)
  }
  visit(ts.createSourceFile("parser.js", text, ts.ScriptTarget.Latest))
  return kept.join("") + text.slice(from)
}

function assignedField(ts, expression) {
  const { left } = expression
  return ts.isBinaryExpression(expression) && ts.isPropertyAccessExpression(left) ? left.name.text : undefined
}

const setsEmitFlags = (ts, expression) =>
  ts.isCallExpression(expression)
    ? expression.expression.text === "aggregateChildrenFlags"
    : assignedField(ts, expression) === "transformFlags"

function emptiesSpareField(ts, expression) {
  if (!SPARE_FIELDS.has(assignedField(ts, expression))) return false
  const { operatorToken, right } = expression
  const isEmpty = ts.isVoidExpression(right) || (ts.isNumericLiteral(right) && right.text === "0")
  return operatorToken.kind === ts.SyntaxKind.EqualsToken && isEmpty
}
