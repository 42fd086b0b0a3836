import type { Site } from "../../../evaluate/domain/code.js"
import { mapOptions } from "../../../evaluate/domain/union.js"
import { type Closure, UNKNOWN, type Value } from "../../../evaluate/domain/values.js"
import { callAt } from "../../../evaluate/machine.js"
import { awaitValue } from "../../../evaluate/runtime/awaiting.js"
import { alternativesOf, classOf, valuesIn } from "./kinds.js"
import type { Body, Python } from "./python.js"

// A coroutine does nothing until it is awaited or made a task. It is held as a function that starts it, so a package
// that is handed one runs it as it would any callback.

const start: Body = ({ machine }, { isAwaited }, [code = UNKNOWN, list = UNKNOWN]) => {
  const values = valuesIn(list)
  const [first = UNKNOWN] = values
  const site = (list as Value & { kind: "array" }).site as Site
  return machine.call(code, callAt(site, values, { isAwaited }), classOf(first) && first)
}

export const coroutine = (python: Python, code: Closure, values: readonly Value[], site: Site): Value =>
  python.native(start, code, python.machine.array(values, site))

const isCoroutine = (python: Python, value: Value): boolean =>
  value.kind === "native" && value.run === python.native(start).run

/** Runs each coroutine that a value may be. One that is not awaited at once runs beside its caller, as a task does. */
export function started(python: Python, value: Value, site: Site, isAwaited: boolean): Value {
  const { machine } = python
  if (!alternativesOf(value).some((option) => isCoroutine(python, option))) return value
  const run = (option: Value): Value =>
    isCoroutine(python, option) ? machine.call(option, callAt(site, [], { isAwaited })) : option
  return isAwaited ? machine.forEachOption(value, run) : mapOptions(value, run)
}

export const awaited = (python: Python, value: Value, site: Site): Value =>
  awaitValue(python.machine, started(python, value, site, true))
