import { taintThrough } from "../domain/heap.js"
import { type Call, UNDEFINED, UNKNOWN, type Value } from "../domain/values.js"
import { callApi } from "../library/apis.js"
import { borrowedMethod } from "../library/inherited-methods.js"
import { callBorrowed } from "../library/methods.js"
import type { Machine } from "../machine.js"
import { unknownApi } from "../runtime/api-names.js"
import { throughProxy, withoutNullish } from "../runtime/members.js"
import { construct } from "./classes.js"
import { callClosure } from "./functions.js"

/** Calls any value. */
export function call(machine: Machine, callee: Value, made: Call, self?: Value): Value {
  if (machine.state.isDead()) return UNDEFINED
  if (callee.kind !== "union") return callTarget(machine, callee, made, self)
  return machine.forEachOption(withoutNullish(callee), (target) => callTarget(machine, target, made, self))
}

function callTarget(machine: Machine, target: Value, made: Call, self: Value | undefined): Value {
  if (target.kind === "native") return target.run(made, target.bound ?? [], self)
  if (target.kind === "api")
    return self && !(self.kind === "api" && self.name.endsWith(".prototype")) && borrowedMethod(target)
      ? callBorrowed(machine, target, self, made)
      : callApi(machine, target, made, self)
  if (target.kind === "unknown") return callApi(machine, unknownApi(machine, target), made)
  if (target.kind === "object" && target.builtIn === "Proxy") {
    const list = machine.array(made.items, made)
    const [trap, args] = made.isNew ? ["construct", [list, target]] : ["apply", [self ?? UNDEFINED, list]]
    return throughProxy(machine, target, trap, args, made, (inner) => call(machine, inner, made, self))
  }
  if (target.kind !== "function") return taintThrough([target, ...made.items], "call") ?? UNKNOWN
  if (target.asApi) return callApi(machine, target.asApi, made)
  return made.isNew ? construct(machine, target, made) : callClosure(machine, target, made, { self })
}
