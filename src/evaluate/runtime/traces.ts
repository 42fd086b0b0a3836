import type { Site } from "../domain/code.js"
import { mapTaints } from "../domain/refresh.js"
import { type Step, type Taint, taintValue, type Value } from "../domain/values.js"
import { type Machine, spanAt } from "../machine.js"

/** A longer trace helps nobody. Its start is kept, and the observer adds its end. */
const MAX_STEPS = 10

function withStep(taint: Taint, { source, node }: Site, message: string, previous: Step | undefined): Taint {
  const length = (previous?.length ?? 0) + 1
  if (length > MAX_STEPS) return taint
  return taintValue(taint.origin, taint.known, taint.seen, taint.parent, { source, node, message, previous, length })
}

/** Adds a step to the trace of the model text in a value. The arguments object itself has no trace yet. */
export function traced(value: Value, site: Site, message: () => string): Value {
  return mapTaints(value, (taint) =>
    taint.step && taint.step.node !== site.node ? withStep(taint, site, message(), taint.step) : taint,
  )
}

/** Starts a trace where an argument is read. The read of a nested field takes the place of its parent's. */
export function readAt(taint: Taint, site: Site): Taint {
  const isFirstRead = !taint.step || (taint.step.length === 1 && taint.origin.schema)
  return isFirstRead ? withStep(taint, site, `The model controls \`${taint.origin.argument}\``, undefined) : taint
}

/** Records the use of an argument that is undefined unless its schema's default is filled in. */
export function noteUse(machine: Machine, value: Value): void {
  if (value.kind !== "taint" || !value.origin.schema?.hasDefault || !value.step || machine.task.muted) return
  const { defined, absent } = value.known
  const { defaultsRead } = machine.task
  if (!defined && !absent && !defaultsRead.has(value.origin.argument)) {
    let first = value.step
    while (first.previous) first = first.previous
    defaultsRead.set(value.origin.argument, spanAt(first))
  }
}

/** A flag that is missing tests as false, which is wrong only if its default is true. */
export function noteFlagUse(machine: Machine, value: Value): void {
  const schema = value.kind === "taint" ? value.origin.schema : undefined
  if (schema?.type === "boolean" && !schema.defaultIsFalsy) noteUse(machine, value)
}
