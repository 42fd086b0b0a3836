import type { Site } from "../../../evaluate/domain/code.js"
import { anyItem } from "../../../evaluate/domain/items.js"
import { verdict } from "../../../evaluate/domain/outcomes.js"
import { FALSE, NULL, SOME_BOOLEAN, UNKNOWN, type Value } from "../../../evaluate/domain/values.js"
import { unwrapped } from "../../../evaluate/runtime/awaiting.js"
import { isGenerator } from "../../../evaluate/runtime/generators.js"
import { callSpecial } from "./classes.js"
import { started } from "./coroutines.js"
import { slotIn } from "./kinds.js"
import type { Body, Python } from "./python.js"
import { truth } from "./tests.js"

// The three steps of a `with` statement. A generator stands for the context manager that `contextmanager` makes of it.

export function entered(python: Python, manager: Value, site: Site): Value {
  return python.machine.forEachOption(manager, (option) => {
    if (isGenerator(option)) return anyItem(python.items(option, site))
    return unwrapped(
      python.machine,
      started(python, callSpecial(python, option, "__enter__ __aenter__", [], site) ?? option, site, true),
    )
  })
}

function leave(python: Python, manager: Value, error: Value, site: Site): Value | undefined {
  const type = error === NULL ? NULL : UNKNOWN
  const result = callSpecial(python, manager, "__exit__ __aexit__", [type, error, type], site)
  return result && unwrapped(python.machine, started(python, result, site, true))
}

/** Whether the code goes on after an error in the block. */
export const swallows: Body = (python, args) =>
  python.machine.forEachOption(args.first, (manager) => {
    if (python.typeOf(manager) === "suppress" || (isGenerator(manager) && slotIn(manager.named, "catches")))
      return SOME_BOOLEAN
    return verdict(truth(python, leave(python, manager, args.at(1) ?? UNKNOWN, args) ?? FALSE, args))
  })

export const exit: Body = (python, args) =>
  python.machine.forEachOption(args.first, (manager) => {
    if (isGenerator(manager)) python.items(manager, args)
    return leave(python, manager, NULL, args) ?? NULL
  })
