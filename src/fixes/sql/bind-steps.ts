import { ts } from "ts-morph"
import { groupsOf } from "../../policy/groups.js"
import { isTypeScript } from "../helpers/declare.js"
import { unusedName } from "../code/script.js"
import { declarationOf, hasStatements, usesOf, type Declaration } from "../code/syntax.js"
import { enclosingFunction, receiverOf } from "../flow/calls.js"
import type { Patch } from "../flow/patch.js"
import { charsOf, computed, itemsOf, rewrite } from "../flow/text.js"
import type { Driver } from "./drivers.js"
import { placeholderFor, replacementOf, syntaxOf, type Binding } from "./placeholders.js"

/**
 * Binds the values of a statement that grows in steps, as with `if (name) sql += …`. Each step pushes its values onto
 * a list beside the statement, so that they keep the order of their placeholders.
 */
export function bindInSteps(
  statement: ts.Identifier,
  bindings: readonly Binding[],
  driver: Driver,
  sink: ts.CallExpression,
  patch: Patch,
): boolean {
  const declaration = declarationOf(statement.text, statement) as Declaration
  const steps = groupsOf(bindings, ({ hole }) => hole.text)
  const isStep = ([{ hole }]: (typeof steps)[0]): boolean =>
    isStepOf(declaration, hole.text, patch) &&
    enclosingFunction(hole.text) === enclosingFunction(sink) &&
    !/\?|\$[\d\uFFFC]/.test(syntaxOf(hole.items).slice(driver.numbered ? 0 : hole.end)) &&
    !(driver.numbered && hole.role === "list")
  // The code may number its placeholders with a counter of its own, which new ones would put out of step.
  const hasCounter = patch.slice.additionsTo(statement).some((piece) => /\$\$\{(?![^}]*\.length)/.test(piece.getText()))
  const list = steps.every(isStep) && !hasCounter ? valueList(sink, declaration, bindings, driver, patch) : undefined
  if (!list) return false

  const script = patch.slice.scriptOf(sink)
  for (const step of steps) {
    const [{ hole }] = step
    const replacements = step.map(({ hole }, index) => {
      const numbered = [...charsOf("$"), computed(`${list}.length + ${index + 1}`)]
      return replacementOf(hole, driver.numbered ? numbered : placeholderFor(hole, "?", patch))
    })
    patch.add(...rewrite(hole.items, replacements, script))
    const holder = ts.findAncestor(hole.text, ts.isStatement) as ts.Statement
    const push = `${list}.push(${step.map(({ value }) => value).join(", ")})${script.semicolon}`
    const outer = script.indentAt(holder.parent.getStart())
    const isInBlock = hasStatements(holder.parent)
    const gap = script.newline + (isInBlock ? script.indentAt(holder.getStart()) : outer + script.indentUnit)
    if (isInBlock) patch.add(script.insert(script.pastComments(lastPushAfter(holder, list).end), gap + push))
    else
      patch.add(
        script.replace(holder.pos, holder.getStart(), ` {${gap}`),
        script.insert(holder.end, `${gap}${push}${script.newline}${outer}}`),
      )
  }
  return true
}

/** The first value of the variable, what `+=` adds to it, or an item of the one list of conditions that it joins. */
function isStepOf(variable: Declaration, text: ts.Expression, { slice }: Patch): boolean {
  const name = variable.name as ts.Identifier
  const [use = name] = usesOf(variable)
  const pieces = [...slice.originsOf(use).slice(0, 1), ...slice.additionsTo(use)]
  if (slice.originsOf(use).length > 1) return false
  const lists = pieces
    .flatMap((piece) => itemsOf(piece))
    .flatMap(({ value }) => (value ? slice.leavesOf(value) : []))
    .flatMap((leaf) => itemsOf(leaf).flatMap(({ value }) => (value && receiverOf(value, /^join$/)) ?? []))
  const conditions = lists.flatMap((each) => slice.additionsTo(each))
  return (
    (conditions.length > 0 ? lists.length === 1 && conditions.includes(text) : pieces.includes(text)) &&
    ts.findAncestor(text.parent, ts.isStatement) ===
      (ts.isVariableDeclaration(text.parent) ? text.parent.parent.parent : text.parent.parent)
  )
}

/** A step that an earlier fix has bound is followed by its values, and new ones go after those. */
function lastPushAfter(holder: ts.Statement, list: string): ts.Statement {
  const siblings = (holder.parent as ts.Block).statements
  const next = siblings[siblings.indexOf(holder) + 1]
  return next?.getText().startsWith(`${list}.push(`) ? lastPushAfter(next, list) : holder
}

/** The name of the list of values that the call is given. If it has none, one is declared ahead of the first step. */
function valueList(
  sink: ts.CallExpression,
  variable: Declaration,
  bindings: readonly Binding[],
  driver: Driver,
  patch: Patch,
): string | undefined {
  const slots = driver.slotsOf(sink, patch)
  const given = slots?.[0]?.present[0] ?? (slots ? undefined : sink.arguments[1])
  if (given) {
    const name = ts.isSpreadElement(given) ? given.expression : slots ? undefined : given
    const isList = name && ts.isIdentifier(name) && patch.slice.leavesOf(name).every(ts.isArrayLiteralExpression)
    const isInTime =
      name && bindings.every(({ hole }) => (declarationOf(name.getText(), hole.text)?.end ?? Infinity) < hole.text.pos)
    return isList && isInTime && (slots?.every(({ present }) => present.length === 1) ?? true) ? name.text : undefined
  }
  const scope = variable.parent.parent.parent
  if (!slots || !hasStatements(scope)) return undefined
  const script = patch.slice.scriptOf(sink)
  const name = unusedName(enclosingFunction(sink) ?? script.tree, ["params", "sqlParams"])
  const isAhead = (each: ts.Statement): boolean =>
    each === variable.parent.parent ||
    bindings.some(({ hole }) => hole.text.end <= each.end) ||
    /=\s*\[\s*\];?$/.test(each.getText())
  const start = script.startWithComments(scope.statements.find(isAhead) as ts.Statement)
  const type = isTypeScript(script.file) ? ": (string | number)[]" : ""
  patch.add(
    script.insert(
      start,
      `const ${name}${type} = []${script.semicolon || (script.startsLine(start) ? "" : ";")}${script.gapLike(start)}`,
    ),
  )
  for (const slot of slots) slot.write([`...${name}`])
  return name
}
