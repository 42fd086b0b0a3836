import type { Site } from "../domain/code.js"
import { MISSING, type ObjectValue, SOME_BOOLEAN, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { throughProxy, withoutNullish } from "./members.js"
import { isOpen, ownKeys } from "./properties.js"
import { setMember } from "./stores.js"

/** Removes an entry of an object or a `Map`. Where the key or the object is not certain, each entry may still be there. */
export function removeEntry(machine: Machine, object: ObjectValue, key: Value, isCertain = true): void {
  for (const name of key.kind === "literal" ? [String(key.value)] : ownKeys(object)) {
    const cell = object.properties.get(name)
    if (!cell) continue
    if (isCertain && key.kind === "literal") machine.state.write(cell, MISSING)
    else machine.state.add(cell, MISSING)
  }
}

/** `delete holder[key]`. */
export function deleteMember(machine: Machine, holder: Value, key: Value, site: Site): Value {
  machine.forEachOption(withoutNullish(holder), (target) => {
    if (target.kind === "object" && target.builtIn === "Proxy")
      return throughProxy(machine, target, "deleteProperty", [key], site, (inner) =>
        deleteMember(machine, inner, key, site),
      )
    // A missing property would let a read fall back on what was spread into the object, so there it becomes undefined.
    if (target.kind !== "object" || target.builtIn || (key.kind === "literal" && isOpen(target)))
      setMember(machine, target, key, UNDEFINED, site)
    else removeEntry(machine, target, key)
    return UNDEFINED
  })
  return SOME_BOOLEAN
}
