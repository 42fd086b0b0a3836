import type { Site } from "../evaluate/domain/code.js"
import { partsOf } from "../evaluate/domain/concat.js"
import { forEachReachable, taintsIn } from "../evaluate/domain/heap.js"
import { anyOf, mapOptions } from "../evaluate/domain/union.js"
import type { Taint, TextPart, Value } from "../evaluate/domain/values.js"
import { deepCopy } from "../evaluate/library/cloning.js"
import { dataOpenedBy, standingFor } from "../evaluate/library/json.js"
import { beforeEncoding, encodedAs, textsEncodedWith } from "../evaluate/library/text/codecs.js"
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

/** The data of a text that is one JSON text and nothing else. */
function dataOfWhole(text: Value): Value | undefined {
  const parts = partsOf(text)
  const [first, opening] = parts
  const openings = parts.filter((part) => typeof part === "object" && dataOpenedBy(part))
  const isWhole = first === "{" && parts.at(-1) === '"}' && openings.length === 1
  return isWhole && typeof opening === "object" ? dataOpenedBy(opening) : undefined
}

/** Model text in base64 or hex, with the data tied to it if what was encoded is always one JSON text. */
function withEncodedData(machine: Machine, part: TextPart, site: Site, trace: (value: Value) => Value): TextPart {
  if (typeof part !== "object" || part.kind !== "taint") return part
  const { encoding = "" } = part.origin.derivation ?? {}
  const originals = textsEncodedWith(part).map(dataOfWhole)
  const plain = beforeEncoding(part, encoding)
  if (!plain || !originals.length || !originals.every((original) => original !== undefined)) return part
  const [marked] = tiedTo(machine, [plain], anyOf(originals), site, trace)
  return encodedAs(marked as Taint, encoding) as Taint
}

/** The same parts, with the data tied to them if they are one JSON text. `trace` adds a step to a value's trace. */
export function withData(
  machine: Machine,
  parts: readonly TextPart[],
  site: Site,
  trace: (value: Value) => Value,
): readonly TextPart[] {
  const [original, another] = parts.flatMap((part) => (typeof part === "object" && dataOpenedBy(part)) || [])
  if (!original) return parts.map((part) => withEncodedData(machine, part, site, trace))
  return another ? parts : tiedTo(machine, parts, original, site, trace)
}

function tiedTo(
  machine: Machine,
  parts: readonly TextPart[],
  original: Value,
  site: Site,
  trace: (value: Value) => Value,
): readonly TextPart[] {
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
