import { changeModels } from "../domain/union.js"
import { modelValue, type Model, type Site, type Step, type Value } from "../domain/values.js"
import { type Machine, spanAt } from "../machine.js"

/** A longer trace helps nobody. Its start is kept, and the observer adds its end. */
const MAX_STEPS = 10

function withStep(model: Model, { source, node }: Site, message: string, previous: Step | undefined): Model {
  const length = (previous?.length ?? 0) + 1
  if (length > MAX_STEPS) return model
  return modelValue(model.origin, model.known, model.seen, model.parent, { source, node, message, previous, length })
}

/** Adds a step to the trace of the model text in a value. The arguments object itself has no trace yet. */
export function traced(value: Value, site: Site, message: () => string): Value {
  return changeModels(value, (model) =>
    model.step && model.step.node !== site.node ? withStep(model, site, message(), model.step) : model,
  )
}

/** Starts a trace where an argument is read. The read of a nested field takes the place of its parent's. */
export function readAt(model: Model, site: Site): Model {
  const isFirstRead = !model.step || (model.step.length === 1 && model.origin.schema)
  return isFirstRead ? withStep(model, site, `The model controls \`${model.origin.argument}\``, undefined) : model
}

/** Records the use of an argument that is undefined unless its schema's default is filled in. */
export function noteUse(machine: Machine, value: Value): void {
  if (value.kind !== "model" || !value.origin.schema?.hasDefault || !value.step || machine.task.muted) return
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
  const schema = value.kind === "model" ? value.origin.schema : undefined
  if (schema?.type === "boolean" && !schema.defaultIsFalsy) noteUse(machine, value)
}
