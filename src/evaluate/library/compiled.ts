import { ts } from "ts-morph"
import { amended } from "../../util/quick.js"
import { flatItems } from "../domain/items.js"
import { mapOptions } from "../domain/union.js"
import { type Call, isNullish, UNDEFINED, type Value } from "../domain/values.js"
import { callAt, type Machine } from "../machine.js"
import { itemsOf } from "../runtime/iteration.js"
import { iteratorOver } from "../runtime/iterators.js"
import { getMember } from "../runtime/members.js"
import { setPrototype } from "../runtime/properties.js"
import { setMember } from "../runtime/stores.js"
import { firstOf, type Functions } from "./arguments.js"

/** `__awaiter(this, args, Promise, function* () { … })` is an async function in which `yield` stands for `await`. */
function awaiter(machine: Machine, call: Call): Value {
  const [self, given = UNDEFINED] = call.args
  const body = call.args.at(-1) ?? UNDEFINED
  const items = isNullish(given) ? [] : itemsOf(machine, given, call)
  const isGenerator = body.kind === "function" && ts.isFunctionExpression(body.node)
  return machine.call(isGenerator ? amended(body, { yieldAwaits: true }) : body, callAt(call, items, call), self)
}

/** `__decorate(decorators, target, key?)`. A package's decorator is taken to leave its target as it is. */
function decorate(machine: Machine, call: Call): Value {
  const [list = UNDEFINED, target = UNDEFINED, key] = call.args
  const own = flatItems(itemsOf(machine, list, call)).filter(({ kind }) => kind === "function")
  const before = key && getMember(machine, target, keyText(key), call)
  const result = own.reduceRight(
    (kept, decorator) =>
      mapOptions(machine.invoke(decorator, key ? [target, key, kept] : [kept], call), (option) =>
        isNullish(option) || option.kind === "api" ? kept : option,
      ),
    before ? machine.object(call, { value: before }) : target,
  )
  const after = before && getMember(machine, result, "value", call)
  if (key && after && after !== before) setMember(machine, target, key, after, call)
  return result
}

/** `__extends(child, parent)` links two constructors, and their prototypes. */
function extend(machine: Machine, call: Call): Value {
  const [child = UNDEFINED, parent = UNDEFINED] = call.args
  setPrototype(machine, child, parent)
  setPrototype(machine, getMember(machine, child, "prototype", call), getMember(machine, parent, "prototype", call))
  return UNDEFINED
}

const keyText = (key: Value): string => (key.kind === "literal" ? String(key.value) : "?")

export const compilerFunctions = (): Functions => ({
  "tslib.__awaiter": awaiter,
  "tslib.__decorate": decorate,
  "tslib.__extends": extend,
  "tslib.__values": (machine, call) => iteratorOver(machine, firstOf(call), call),
})
