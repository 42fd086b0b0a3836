import { remember } from "../../util/remember.js"
import { type Call, type Item, type Native, UNKNOWN, type Value } from "../domain/values.js"
import { callAt, type Machine } from "../machine.js"

type Body = (machine: Machine, call: Call, bound: readonly Value[], self: Value | undefined) => Value

const runs = new WeakMap<Machine, Map<Body, Native["run"]>>()

/** The `run` of a native function. It is the same for one body, so that a summary can tell two such functions alike. */
export function natively(machine: Machine, body: Body): Native["run"] {
  const own = remember(runs, machine, () => new Map<Body, Native["run"]>())
  return remember(own, body, () => (call, bound, self) => body(machine, call, bound, self))
}

const runBound: Body = (machine, call, [target = UNKNOWN, self, list]) => {
  const items = list?.kind === "array" ? list.items.value : []
  return machine.call(target, callAt(call, [...items, ...call.items], call), self)
}

/** `target.bind(self, ...items)`. */
export function boundFunction(machine: Machine, target: Value, self: Value, items: readonly Item[]): Native {
  return { kind: "native", run: natively(machine, runBound), bound: [target, self, machine.array(items)] }
}
