import { ts } from "ts-morph"
import { anyOf } from "../domain/union.js"
import type { Scope } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { unwrapped } from "../runtime/awaiting.js"
import { withCleanUp } from "../runtime/exceptions.js"
import { getMember, withoutNullish } from "../runtime/members.js"
import { symbolKey } from "../runtime/properties.js"
import { siteOf } from "../syntax.js"
import { hoistBlock, hoistVars } from "./hoisting.js"
import { readVariable } from "./variables.js"

const isUsing = (node: ts.Statement): node is ts.VariableStatement =>
  node.kind === ts.SyntaxKind.VariableStatement &&
  ((node as ts.VariableStatement).declarationList.flags & ts.NodeFlags.Using) !== 0

function dispose(machine: Machine, { declarationList }: ts.VariableStatement, scope: Scope): void {
  for (const declaration of declarationList.declarations.toReversed()) {
    const site = siteOf(declaration, scope)
    const resource = withoutNullish(readVariable(machine, (declaration.name as ts.Identifier).text, scope))
    const methods = ["asyncDispose", "dispose"].map((name) => getMember(machine, resource, symbolKey(name), site))
    unwrapped(machine, machine.invoke(anyOf(methods), [], site, resource))
  }
}

export function executeAll(machine: Machine, statements: readonly ts.Statement[], scope: Scope, from = 0): void {
  for (let index = from; index < statements.length; index++) {
    const statement = statements[index] as ts.Statement
    machine.execute(statement, scope)
    if (!isUsing(statement)) continue
    // The rest of the block is like a `try` whose `finally` disposes of the resource.
    return withCleanUp(
      machine,
      () => executeAll(machine, statements, scope, index + 1),
      () => dispose(machine, statement, scope),
    )
  }
}

export function executeBlock(machine: Machine, statements: readonly ts.Statement[], scope: Scope): void {
  hoistBlock(machine, statements, scope)
  executeAll(machine, statements, scope)
}

/** Runs the statements of a function or a module, which is where `var` declarations belong. */
export function executeBody(machine: Machine, statements: readonly ts.Statement[], scope: Scope): void {
  hoistVars(machine, statements, scope)
  executeBlock(machine, statements, scope)
}
