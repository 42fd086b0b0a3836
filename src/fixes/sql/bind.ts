import { ts } from "ts-morph"
import { unwrap } from "../../evaluate/syntax.js"
import { groupsOf } from "../../policy/groups.js"
import { constantValue, declarationOf, hasStatements, usesOf, variablesIn, type Declaration } from "../code/syntax.js"
import { enclosingFunction, receiverOf } from "../flow/calls.js"
import { withoutEscapes } from "../flow/escapes.js"
import type { Patch } from "../flow/patch.js"
import { asOperand, codeOf, itemsOf, outlineOf, rewrite, type Item } from "../flow/text.js"
import { bindInSteps } from "./bind-steps.js"
import type { Driver } from "./drivers.js"
import { type Hole } from "./holes.js"
import { listIn, placeholderFor, replacementOf, syntaxOf, type Binding } from "./placeholders.js"

/** Writes a placeholder for each hole and binds its value. False where the statement is put together out of sight. */
export function bindValues(sink: ts.CallExpression, holes: readonly Hole[], driver: Driver, patch: Patch): boolean {
  const slots = driver.slotsOf(sink, patch)
  const statement = sink.arguments[0] && unwrap(sink.arguments[0])
  const bindings = groupsOf(holes, ({ text, start }) => `${text.pos} ${start}`).map(([hole]) => bindingOf(hole, patch))
  const [first] = holes
  if (!statement || !first || !bindings.every((binding) => binding !== undefined)) return false
  if (holes.some(({ items }) => /;\s*\S/.test(syntaxOf(items)))) return false
  const isSoleUse = ts.isIdentifier(statement) && usesAsStatement(statement).length === 1
  const text = isSoleUse ? constantValue(statement) : statement
  if (!text || holes.some((hole) => hole.text !== unwrap(text)))
    return isSoleUse && bindInSteps(statement, bindings, driver, sink, patch)
  if (!slots || !bindings.every(({ hole }) => meansTheSameAt(hole.value, sink))) return false

  const { items } = first
  const syntax = syntaxOf(items)
  const taken = driver.numbered
    ? Math.max(0, ...(syntax.match(/(?<=\$)\d+/g) ?? []).map(Number))
    : syntax.split("?").length - 1
  // Other placeholders may hide in a value, or be bound by name. The order of the values is then not known.
  const isCounted = ({ present }: (typeof slots)[0]): boolean =>
    present.length === taken && !present.some(ts.isSpreadElement)
  if (!slots.every(isCounted) || (driver.numbered && holes.some(({ role }) => role === "list"))) return false
  const replacements = bindings.map(({ hole }, index) =>
    replacementOf(hole, placeholderFor(hole, driver.numbered ? `$${taken + index + 1}` : "?", patch)),
  )
  patch.add(...rewrite(items, replacements, patch.slice.scriptOf(sink)))
  for (const slot of slots) {
    const values = slot.present.map((value) => value.getText())
    for (const [index, { hole, value }] of bindings.entries()) {
      const position = driver.numbered ? taken : syntax.slice(0, hole.start).split("?").length - 1
      values.splice(position + index, 0, value)
    }
    slot.write(values)
  }
  return true
}

/** The uses of a variable that hand it to a call other than a log. */
function usesAsStatement(name: ts.Identifier): ts.Identifier[] {
  const declaration = declarationOf(name.text, name)
  if (!declaration || !ts.isVariableDeclaration(declaration)) return []
  return usesOf(declaration).filter(
    ({ parent }) => ts.isCallExpression(parent) && !parent.getText().startsWith("console."),
  )
}

function bindingOf(hole: Hole, patch: Patch): Binding | undefined {
  const { role, items, start, end, value } = hole
  if (role === "list") {
    const list = listIn(value)
    return receiverOf(list, /^map$/) ? undefined : { hole, value: `...${asOperand(list)}.map(String)` }
  }
  if (role === "count") return { hole, value: `Number(${value.getText()})` }
  // In `INTERVAL '3 days'` and `E'…'`, the grammar wants a literal and takes no placeholder.
  if (role === "string" && /(?:\w|\b(?:interval|date|time|timestamp)\s+)$/i.test(outlineOf(items.slice(0, start))))
    return undefined
  const inner = role === "string" ? items.slice(start + 1, end - 1) : itemsOf(value)
  const plain = inner
    .filter(({ char }, index) => char !== "'" || outlineOf(inner.slice(0, index)).split("'").length % 2 === 1)
    .map((item) => ({ ...item, code: item.value ? withoutEscapes(item.value, patch) : item.code }))
  if (!plain.every((item): item is Item => item.code !== undefined)) return undefined
  const code = codeOf(plain, patch.slice.scriptOf(value))
  // Some drivers turn an object or an array into SQL, and the model can send either.
  return { hole, value: plain.length === 1 && !/^String\([^()]*\)$/.test(code) ? `String(${code})` : code }
}

function meansTheSameAt(value: ts.Expression, place: ts.Node): boolean {
  const declaredAt = (name: ts.Identifier, at: ts.Node): Declaration | undefined => declarationOf(name.text, at)
  const isOwn = (name: ts.Identifier): boolean =>
    ts.findAncestor(declaredAt(name, name), (node) => node === value) !== undefined
  return (
    enclosingFunction(value) === enclosingFunction(place) &&
    ts.findAncestor(place, hasStatements) !== undefined &&
    variablesIn(value).every((name) => isOwn(name) || declaredAt(name, name) === declaredAt(name, place))
  )
}
