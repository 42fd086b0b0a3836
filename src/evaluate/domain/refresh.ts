import { isPossible, knownIn, type Lookup, lookupUnder, NOW, shownUnder } from "./conditions.js"
import { ALWAYS, meet } from "./constraints.js"
import { spend } from "./steps.js"
import { refreshTaint } from "./taint.js"
import { type Option, type Taint, type TextPart, type TextValue, textValue, type Union, type Value } from "./values.js"

// A value keeps the constraints that were known when it was stored. Refreshing it adds what tests have shown since.

type TaintChange = (taint: Taint) => Taint

// These two run on every read of a variable, and allocate nothing unless something has changed.

function changeText(text: TextValue, change: TaintChange, lookup: Lookup | undefined): Value {
  spend(text.parts.length / 16)
  let parts: TextPart[] | undefined
  for (let index = 0; index < text.parts.length; index++) {
    const part = text.parts[index] as TextPart
    if (typeof part === "string" || part.kind === "unknown") continue
    const changed = part.kind === "taint" ? change(part) : changeUnion(part, change, lookup)
    if (changed !== part) (parts ??= text.parts.slice())[index] = changed
  }
  return parts ? textValue(parts, text.size, text.normalized) : text
}

function refreshOption({ value, condition }: Option, change: TaintChange, lookup: Lookup): Value | undefined {
  if (!isPossible(condition, lookup)) return undefined
  const shown = value.kind === "taint" || value.kind === "text" ? shownUnder(condition, lookup, true) : ALWAYS
  return shown.length
    ? refresh(value, (fact) => meet(lookup(fact), knownIn(shown, fact)))
    : mapTaints(value, change, lookup)
}

function changeUnion(value: Union, change: TaintChange, lookup: Lookup | undefined): Union {
  spend(value.options.length / 8)
  let options: Option[] | undefined
  for (let index = 0; index < value.options.length; index++) {
    const option = value.options[index] as Option
    const changed = lookup ? refreshOption(option, change, lookup) : mapTaints(option.value, change)
    if (changed !== option.value) options ??= value.options.slice(0, index)
    if (changed) options?.push(changed === option.value ? option : { value: changed, condition: option.condition })
  }
  return options?.length ? { kind: "union", options, size: value.size, original: value.original ?? value } : value
}

/** Rewrites the model values in a string or a union, and with `lookup` drops the alternatives that it rules out. */
export function mapTaints(value: Value, change: TaintChange, lookup?: Lookup): Value {
  if (value.kind === "taint") return change(value)
  if (value.kind === "text") return changeText(value, change, lookup)
  if (value.kind !== "union") return value
  const changed = changeUnion(value, change, lookup)
  return changed.options.length === 1 && changed.options[0] ? changed.options[0].value : changed
}

const refresherOn =
  (lookup: Lookup): TaintChange =>
  (taint) =>
    refreshTaint(taint, lookup)

const refreshNow = refresherOn(NOW)

/** The value as it is on the current path, or on the one that `lookup` describes. */
export function refresh(value: Value, lookup: Lookup = NOW): Value {
  return mapTaints(value, lookup === NOW ? refreshNow : refresherOn(lookup), lookup)
}

export const refreshUnder = (value: Value, condition: Option["condition"]): Value =>
  refresh(value, lookupUnder(condition))
