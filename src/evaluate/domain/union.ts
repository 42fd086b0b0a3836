import { remember } from "../../util/remember.js"
import { pace, spend } from "./steps.js"
import {
  lookupUnder,
  isPossible,
  joinConditions,
  type Lookup,
  meetConditions,
  newFact,
  NOW,
  onBranch,
} from "./conditions.js"
import { join } from "./constraints.js"
import { refreshTaint } from "./taint.js"
import {
  type PathCondition,
  type Taint,
  taintValue,
  type Option,
  optionsOf,
  type Origin,
  sizeOf,
  SOME_STRING,
  type TextPart,
  textValue,
  type TextValue,
  UNDEFINED,
  type Union,
  UNKNOWN,
  type Value,
} from "./values.js"

const MAX_OPTIONS = 128
const MAX_KEPT = 16
const MAX_FORMS = 2
/** The most nodes in one string or union. Past it, only the model text in it is kept. */
const MAX_SIZE = { usual: 2000, hurried: 40 }

export const isTooLarge = (size: number): boolean => size > MAX_SIZE[pace()]

export function joinTaints(a: Taint, b: Taint): Taint {
  if (a === b) return a
  const parent = a.parent && b.parent ? joinTaints(a.parent, b.parent) : undefined
  return taintValue(a.origin, join(a.known, b.known), join(a.seen, b.seen), parent, a.step)
}

/** Values with the same key are merged into one alternative. */
function mergeKey(value: Value): unknown {
  if (value.kind === "literal") return value.value
  if (value.kind === "unknown" && value.type === "string") return SOME_STRING
  if (value.kind === "api" && !value.taint && !value.unresolved && value.module === "?") return UNKNOWN
  if (value.kind === "taint") return value.origin
  const isMadeHere = value.kind === "object" || value.kind === "array"
  return isMadeHere && value.site && pace() === "hurried" ? value.site.node : value
}

const isFromEarlierCall = ({ value }: Option): boolean => value.kind === "unknown" && value.fromEarlierCall === true
const isMade = ({ value }: Option): boolean => ["api", "object", "promise"].includes(value.kind)

function addOption(byKey: Map<unknown, Option>, value: Value, condition: PathCondition): void {
  const key = mergeKey(value)
  const twin = byKey.get(key)
  const both = twin?.value.kind === "taint" && value.kind === "taint" ? joinTaints(twin.value, value) : value
  byKey.set(key, { value: both, condition: twin ? joinConditions(twin.condition, condition) : condition })
}

function merged(options: readonly Option[]): Option[] {
  const byKey = new Map<unknown, Option>()
  for (const { value, condition } of options) {
    if (value.kind !== "union") addOption(byKey, value, condition)
    else for (const inner of value.options) addOption(byKey, inner.value, meetConditions(inner.condition, condition))
  }
  const all = [...byKey.values()]
  // A cached connection is the one that the code would have made.
  return all.some(isFromEarlierCall) && all.some(isMade) ? all.filter((option) => !isFromEarlierCall(option)) : all
}

export function union(options: readonly Option[]): Value {
  spend(options.length / 4)
  const first = options[0]?.value ?? UNDEFINED
  if (first.kind !== "union" && options.every(({ value }) => value === first)) return first
  const distinct = merged(options)
  if (distinct.length < 2) return distinct[0]?.value ?? UNDEFINED
  let size = 1
  for (const { value } of distinct) size += sizeOf(value)
  const result: Union = { kind: "union", options: distinct, size, original: undefined }
  return distinct.length > MAX_OPTIONS || isTooLarge(size) ? widened(result) : result
}

/** The model text in a value that has grown too large: a few forms of each argument. */
export function fewTaints(value: Value): Taint[] {
  const counts = new Map<string, number>()
  const isAmongFirst = ({ origin: { argument } }: Taint): boolean =>
    (counts.set(argument, (counts.get(argument) ?? 0) + 1).get(argument) ?? 0) <= MAX_FORMS
  return taintsInText(value).filter(isAmongFirst).slice(0, MAX_KEPT)
}

/** The model text in some parts, apart by the quotes that stand directly around it. */
export function byQuote(parts: readonly (Value | string)[], found = new Map<string, Taint[]>()): Map<string, Taint[]> {
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string" || part.kind === "unknown") continue
    const [before, after] = [parts[index - 1], parts[index + 1]]
    const isEnclosedBy = (mark: string): boolean =>
      typeof before === "string" && typeof after === "string" && before.endsWith(mark) && after.startsWith(mark)
    const quote = ['"', "'"].find(isEnclosedBy) ?? ""
    if (part.kind === "union" && !quote)
      for (const { value } of part.options) byQuote(value.kind === "text" ? value.parts : [value], found)
    else remember(found, quote, () => []).push(...taintsInText(part))
  }
  return found
}

function widened(value: Union): Value {
  const taints = [...byQuote([value])].flatMap(([quote, parts]) =>
    fewTaints(textValue(parts, parts.length)).map((taint): Value =>
      quote ? textValue([quote, taint, quote], 0) : taint,
    ),
  )
  const isPrimitive = ({ value }: Option): boolean => ["text", "literal", "taint", "unknown"].includes(value.kind)
  const others = value.options.filter((option) => !isPrimitive(option)).slice(0, MAX_KEPT)
  const rest = value.options.some((option) => option.value.kind === "text") ? SOME_STRING : UNKNOWN
  return anyOf([...taints, ...others.map((option) => option.value), rest])
}

export function anyOf(values: readonly Value[]): Value {
  if (values.length === 1 && values[0]) return values[0]
  const choice = newFact()
  return union(values.map((value, index) => ({ value, condition: onBranch(choice, index) })))
}

/** Applies an operation without side effects to each alternative. */
export function mapOptions(value: Value, change: (option: Value) => Value): Value {
  if (value.kind !== "union") return change(value)
  return union(value.options.map((option) => ({ value: change(option.value), condition: option.condition })))
}

/** The same value, with `known` holding wherever it is undefined. */
export const whereUndefined = (value: Value, known: PathCondition): Value =>
  union(
    optionsOf(value).map((option) =>
      option.value === UNDEFINED ? { value: UNDEFINED, condition: meetConditions(option.condition, known) } : option,
    ),
  )

/** The alternatives that pass, or the value itself when none does. */
export function keepOptions(value: Value, passes: (option: Value) => boolean): Value {
  if (value.kind !== "union") return value
  const kept = value.options.filter((option) => passes(option.value))
  return kept.length && kept.length < value.options.length ? union(kept) : value
}

/** The model values in a string or a union, one for each origin. */
export function taintsInText(value: Value): Taint[] {
  spend(sizeOf(value) / 8)
  if (value.kind === "taint") return [value]
  const found = collectTaints(value, undefined)
  return found ? [...found.values()] : []
}

type TaintsByOrigin = Map<Origin, Taint>

/** The map is made only once there is something to put in it. */
function collectTaints(part: Value | string, found: TaintsByOrigin | undefined): TaintsByOrigin | undefined {
  if (typeof part === "string") return found
  switch (part.kind) {
    case "text":
      for (const each of part.parts) found = collectTaints(each, found)
      return found
    case "union":
      for (const option of part.options) found = collectTaints(option.value, found)
      return found
    case "api":
      return part.taint ? collectTaints(part.taint, found) : found
    case "taint":
      return (found ?? new Map<Origin, Taint>()).set(part.origin, joinTaints(found?.get(part.origin) ?? part, part))
    default:
      return found
  }
}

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

function changeUnion(value: Union, change: TaintChange, lookup: Lookup | undefined): Union {
  spend(value.options.length / 8)
  let options: Option[] | undefined
  for (let index = 0; index < value.options.length; index++) {
    const option = value.options[index] as Option
    const changed =
      !lookup || isPossible(option.condition, lookup) ? mapTaints(option.value, change, lookup) : undefined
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

/** What stays the same when a value is refreshed. */
export const identityOf = (value: Value): unknown =>
  value.kind === "taint" ? value.origin : value.kind === "union" ? (value.original ?? value) : value
