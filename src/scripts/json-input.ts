import type { Site } from "../evaluate/domain/code.js"
import { forEachReachable, taintsIn } from "../evaluate/domain/heap.js"
import { mapOptions } from "../evaluate/domain/union.js"
import type { Taint, TextPart, Value } from "../evaluate/domain/values.js"
import { deepCopy } from "../evaluate/library/cloning.js"
import { dataOpenedBy, standingFor } from "../evaluate/library/json.js"
import type { Machine } from "../evaluate/machine.js"
import { getMember } from "../evaluate/runtime/members.js"
import { leavesOf } from "../evaluate/runtime/to-text.js"

// JSON text shows only which model text is in it, and not under which key. So a script that parses such a text gets a
// copy of the data that it was made of.

const isInJson = (part: TextPart): part is Taint =>
  typeof part === "object" && part.kind === "taint" && part.origin.derivation?.encoding === "json"

/** An object of the model's with each declared field already read, so that their traces start in the tool. */
function withFields(machine: Machine, value: Value, site: Site): Value {
  const names = value.kind === "taint" ? value.origin.schema?.fields?.keys() : undefined
  if (!names) return value
  const fields = Array.from(names, (name): [string, Value] => [name, getMember(machine, value, name, site)])
  return Object.assign(machine.object(site, Object.fromEntries(fields)), { spread: value })
}

/** The same parts, with the data tied to them if they are one JSON text. `trace` adds a step to a value's trace. */
export function withData(
  machine: Machine,
  parts: readonly TextPart[],
  site: Site,
  trace: (value: Value) => Value,
): readonly TextPart[] {
  const [original, another] = parts.flatMap((part) => (typeof part === "object" && dataOpenedBy(part)) || [])
  if (!original || another) return parts
  // The data may have changed since the text was made.
  const present = new Set(
    taintsIn([original]).flatMap((taint) => leavesOf(taint, site).map(({ origin }) => origin.argument)),
  )
  if (!parts.filter(isInJson).every(({ origin }) => present.has(origin.argument))) return parts
  const data = mapOptions(deepCopy(machine, original, site, true), (option) => withFields(machine, option, site))
  forEachReachable([data], (holder) => {
    if (holder.kind === "object" && !holder.builtIn && holder.site === site)
      for (const cell of holder.properties.values()) cell.current = trace(cell.current)
  })
  return parts.map((part) => (isInJson(part) ? standingFor(part, data) : part))
}
