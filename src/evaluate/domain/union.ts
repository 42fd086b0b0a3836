import { remember } from "../../util/remember.js"
import { pace, spend } from "./budget.js"
import { givenLookup, isPossible, joinGiven, type Lookup, meetGiven, newFact, NOW, onBranch } from "./given.js"
import { join } from "./knowledge.js"
import { refreshModel } from "./model.js"
import {
  type Given,
  type Model,
  modelValue,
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

export function joinModels(a: Model, b: Model): Model {
  if (a === b) return a
  const parent = a.parent && b.parent ? joinModels(a.parent, b.parent) : undefined
  return modelValue(a.origin, join(a.known, b.known), join(a.seen, b.seen), parent, a.step)
}

/** Values with the same key are merged into one alternative. */
function mergeKey(value: Value): unknown {
  if (value.kind === "literal") return value.value
  if (value.kind === "unknown" && value.type === "string") return SOME_STRING
  if (value.kind === "api" && !value.taint && !value.unresolved && value.module === "?") return UNKNOWN
  if (value.kind === "model") return value.origin
  const isMadeHere = value.kind === "object" || value.kind === "array"
  return isMadeHere && value.site && pace() === "hurried" ? value.site.node : value
}

const isLeftOver = ({ value }: Option): boolean => value.kind === "unknown" && value.leftOver === true
const isMade = ({ value }: Option): boolean => ["api", "object", "promise"].includes(value.kind)

function addOption(byKey: Map<unknown, Option>, value: Value, given: Given): void {
  const key = mergeKey(value)
  const twin = byKey.get(key)
  const both = twin?.value.kind === "model" && value.kind === "model" ? joinModels(twin.value, value) : value
  byKey.set(key, { value: both, given: twin ? joinGiven(twin.given, given) : given })
}

function merged(options: readonly Option[]): Option[] {
  const byKey = new Map<unknown, Option>()
  for (const { value, given } of options) {
    if (value.kind !== "union") addOption(byKey, value, given)
    else for (const inner of value.options) addOption(byKey, inner.value, meetGiven(inner.given, given))
  }
  const all = [...byKey.values()]
  // A cached connection is the one that the code would have made.
  return all.some(isLeftOver) && all.some(isMade) ? all.filter((option) => !isLeftOver(option)) : all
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
export function fewModels(value: Value): Model[] {
  const counts = new Map<string, number>()
  const isAmongFirst = ({ origin: { argument } }: Model): boolean =>
    (counts.set(argument, (counts.get(argument) ?? 0) + 1).get(argument) ?? 0) <= MAX_FORMS
  return modelsInText(value).filter(isAmongFirst).slice(0, MAX_KEPT)
}

/** The model text in some parts, apart by the quotes that stand directly around it. */
export function byQuote(parts: readonly (Value | string)[], found = new Map<string, Model[]>()): Map<string, Model[]> {
  for (const [index, part] of parts.entries()) {
    if (typeof part === "string" || part.kind === "unknown") continue
    const [before, after] = [parts[index - 1], parts[index + 1]]
    const isEnclosedBy = (mark: string): boolean =>
      typeof before === "string" && typeof after === "string" && before.endsWith(mark) && after.startsWith(mark)
    const quote = ['"', "'"].find(isEnclosedBy) ?? ""
    if (part.kind === "union" && !quote)
      for (const { value } of part.options) byQuote(value.kind === "text" ? value.parts : [value], found)
    else remember(found, quote, () => []).push(...modelsInText(part))
  }
  return found
}

function widened(value: Union): Value {
  const models = [...byQuote([value])].flatMap(([quote, parts]) =>
    fewModels(textValue(parts, parts.length)).map((model): Value =>
      quote ? textValue([quote, model, quote], 0) : model,
    ),
  )
  const isPrimitive = ({ value }: Option): boolean => ["text", "literal", "model", "unknown"].includes(value.kind)
  const others = value.options.filter((option) => !isPrimitive(option)).slice(0, MAX_KEPT)
  const rest = value.options.some((option) => option.value.kind === "text") ? SOME_STRING : UNKNOWN
  return anyOf([...models, ...others.map((option) => option.value), rest])
}

export function anyOf(values: readonly Value[]): Value {
  if (values.length === 1 && values[0]) return values[0]
  const choice = newFact()
  return union(values.map((value, index) => ({ value, given: onBranch(choice, index) })))
}

/** Applies an operation without side effects to each alternative. */
export function mapOptions(value: Value, change: (option: Value) => Value): Value {
  if (value.kind !== "union") return change(value)
  return union(value.options.map((option) => ({ value: change(option.value), given: option.given })))
}

/** The same value, with `known` holding wherever it is undefined. */
export const whereUndefined = (value: Value, known: Given): Value =>
  union(
    optionsOf(value).map((option) =>
      option.value === UNDEFINED ? { value: UNDEFINED, given: meetGiven(option.given, known) } : option,
    ),
  )

/** The alternatives that pass, or the value itself when none does. */
export function keepOptions(value: Value, passes: (option: Value) => boolean): Value {
  if (value.kind !== "union") return value
  const kept = value.options.filter((option) => passes(option.value))
  return kept.length && kept.length < value.options.length ? union(kept) : value
}

/** The model values in a string or a union, one for each origin. */
export function modelsInText(value: Value): Model[] {
  spend(sizeOf(value) / 8)
  if (value.kind === "model") return [value]
  const found = collectModels(value, undefined)
  return found ? [...found.values()] : []
}

type ModelsByOrigin = Map<Origin, Model>

/** The map is made only once there is something to put in it. */
function collectModels(part: Value | string, found: ModelsByOrigin | undefined): ModelsByOrigin | undefined {
  if (typeof part === "string") return found
  switch (part.kind) {
    case "text":
      for (const each of part.parts) found = collectModels(each, found)
      return found
    case "union":
      for (const option of part.options) found = collectModels(option.value, found)
      return found
    case "api":
      return part.taint ? collectModels(part.taint, found) : found
    case "model":
      return (found ?? new Map<Origin, Model>()).set(part.origin, joinModels(found?.get(part.origin) ?? part, part))
    default:
      return found
  }
}

type ModelChange = (model: Model) => Model

// These two run on every read of a variable, and allocate nothing unless something has changed.

function changeText(text: TextValue, change: ModelChange, lookup: Lookup | undefined): Value {
  spend(text.parts.length / 16)
  let parts: TextPart[] | undefined
  for (let index = 0; index < text.parts.length; index++) {
    const part = text.parts[index] as TextPart
    if (typeof part === "string" || part.kind === "unknown") continue
    const changed = part.kind === "model" ? change(part) : changeUnion(part, change, lookup)
    if (changed !== part) (parts ??= text.parts.slice())[index] = changed
  }
  return parts ? textValue(parts, text.size, text.normalized) : text
}

function changeUnion(value: Union, change: ModelChange, lookup: Lookup | undefined): Union {
  spend(value.options.length / 8)
  let options: Option[] | undefined
  for (let index = 0; index < value.options.length; index++) {
    const option = value.options[index] as Option
    const changed = !lookup || isPossible(option.given, lookup) ? changeModels(option.value, change, lookup) : undefined
    if (changed !== option.value) options ??= value.options.slice(0, index)
    if (changed) options?.push(changed === option.value ? option : { value: changed, given: option.given })
  }
  return options?.length ? { kind: "union", options, size: value.size, original: value.original ?? value } : value
}

/** Rewrites the model values in a string or a union, and with `lookup` drops the alternatives that it rules out. */
export function changeModels(value: Value, change: ModelChange, lookup?: Lookup): Value {
  if (value.kind === "model") return change(value)
  if (value.kind === "text") return changeText(value, change, lookup)
  if (value.kind !== "union") return value
  const changed = changeUnion(value, change, lookup)
  return changed.options.length === 1 && changed.options[0] ? changed.options[0].value : changed
}

const refresherOn =
  (lookup: Lookup): ModelChange =>
  (model) =>
    refreshModel(model, lookup)

const refreshNow = refresherOn(NOW)

/** The value as it is on the current path, or on the one that `lookup` describes. */
export function refresh(value: Value, lookup: Lookup = NOW): Value {
  return changeModels(value, lookup === NOW ? refreshNow : refresherOn(lookup), lookup)
}

export const refreshGiven = (value: Value, given: Option["given"]): Value => refresh(value, givenLookup(given))

/** What stays the same when a value is refreshed. */
export const identityOf = (value: Value): unknown =>
  value.kind === "model" ? value.origin : value.kind === "union" ? (value.original ?? value) : value
