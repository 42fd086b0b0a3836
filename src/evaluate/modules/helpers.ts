import { ts } from "ts-morph"
import type { Scope } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { apiMember, packageApi } from "../runtime/api-names.js"

// Compilers write their helpers into each file that needs them. Followed line by line, the helper behind an `async`
// function would lose the order of its steps, and with that its guards.

/** For each helper that is known: its names, a phrase that its code must hold, and its name in `tslib`. */
const HELPERS = [
  { names: /^__(?:awaiter|async)\d*$/, holds: /\bgenerator\.apply\(/, api: "__awaiter" },
  { names: /^__(?:decorate|legacyDecorateClassTS)\d*$/, holds: /\bReflect\.decorate\(/, api: "__decorate" },
]

/** Declares the compilers' helpers as the functions of `tslib`, and gives the other statements. */
export function withKnownHelpers(
  machine: Machine,
  statements: readonly ts.Statement[],
  scope: Scope,
): readonly ts.Statement[] {
  const { text } = scope.source
  return statements.filter((statement) => {
    const [only, other] = ts.isVariableStatement(statement) ? statement.declarationList.declarations : []
    if (!only || other || !ts.isIdentifier(only.name)) return true
    const name = only.name.text
    const helper = HELPERS.find(({ names, holds }) => names.test(name) && holds.test(text.slice(only.pos, only.end)))
    if (helper) scope.declare(name, { read: () => apiMember(machine, packageApi(machine, "tslib"), helper.api) })
    return !helper
  })
}
