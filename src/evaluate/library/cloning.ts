import { amended } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { segment } from "../domain/items.js"
import { refresh } from "../domain/refresh.js"
import { spend } from "../domain/steps.js"
import { fieldOf } from "../domain/taint.js"
import { mapOptions } from "../domain/union.js"
import { type Item, SOME_STRING, type Taint, UNDEFINED, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { entriesOf, itemsOf } from "../runtime/iteration.js"
import { isTaintedString } from "../runtime/members.js"
import { findProperty } from "../runtime/properties.js"
import { spreadInto } from "../runtime/spreading.js"
import { setEntry } from "../runtime/stores.js"
import { noteCopied } from "../runtime/tainted-objects.js"
import { toText } from "../runtime/to-text.js"

/** `structuredClone`, and a round trip through JSON, which also runs each `toJSON`. */
export function deepCopy(machine: Machine, original: Value, site: Site, isJson: boolean): Value {
  const copies = new Map<Value, Value>()
  const copy = (value: Value): Value => mapOptions(refresh(value), (option) => copies.get(option) ?? copyOption(option))
  const copyItems = (items: readonly Item[]): Item[] =>
    items.map((item) =>
      item.kind === "segment"
        ? segment(item.options.map(({ value, condition }) => ({ value: copyItems(value), condition })))
        : copy(item),
    )
  function copyOption(value: Value): Value {
    spend(1)
    if (value.kind === "array") {
      const list = amended(machine.array([], site), { isSet: value.isSet })
      copies.set(value, list)
      list.items.current = copyItems(itemsOf(machine, value, site))
      return list
    }
    if (value.kind === "taint" && !isTaintedString(value)) return copyOfTaint(machine, value, site)
    if (value.kind !== "object") return value
    if (value.builtIn?.startsWith("URL")) return toText(machine, value)
    const object = amended(machine.object(site), { builtIn: value.builtIn === "Map" ? "Map" : undefined })
    copies.set(value, object)
    const toJson = isJson ? findProperty(value, "toJSON")?.value : undefined
    if (toJson) return copy(machine.invoke(toJson, [SOME_STRING], site, value))
    for (const entry of entriesOf(machine, amended(value, { spread: undefined }), site))
      if (!isJson || entry.value !== UNDEFINED || value.spread)
        setEntry(machine, object, entry.key, copy(entry.value), site)
    object.spread = value.spread
    return object
  }
  return copy(original)
}

/** An object with declared fields gets a copy of its top level. Below that, the copy and the original are one value. */
function copyOfTaint(machine: Machine, taint: Taint, site: Site): Value {
  const { schema } = taint.origin
  if (!schema?.fields || machine.task.script || schema.optional) {
    noteCopied(taint)
    return taint
  }
  for (const name of schema.fields.keys()) noteCopied(fieldOf(taint, name))
  const copy = machine.object(site)
  spreadInto(machine, copy, taint, site)
  return copy
}
