import { remember } from "../../workspace/remember.js"
import { pace, spend } from "./budget.js"
import { givenLookup, isPossible, joinGiven, type Lookup, meetGiven, newFact, NOW, onBranch } from "./given.js"
import { join } from "./knowledge.js"
import { refreshModel } from "./model.js"
import {
  type Model,
  type Option,
  sizeOf,
  SOME_STRING,
  type TextPart,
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
  return { ...a, known: join(a.known, b.known), seen: join(a.seen, b.seen), parent }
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

function merged(options: readonly Option[]): Option[] {
  const byKey = new Map<unknown, Option>()
  const add = (value: Value, given: Option["given"]): void => {
    const key = mergeKey(value)
    const twin = byKey.get(key)
    if (!twin) byKey.set(key, { value, given })
    else {
      const both = twin.value.kind === "model" && value.kind === "model" ? joinModels(twin.value, value) : value
      byKey.set(key, { value: both, given: joinGiven(twin.given, given) })
    }
  }
  for (const { value, given } of options) {
    if (value.kind !== "union") add(value, given)
    else for (const inner of value.options) add(inner.value, meetGiven(inner.given, given))
  }
  const all = [...byKey.values()]
  // A cached connection is the one that the code would have made.
  const isLeftOver = ({ value }: Option): boolean => value.kind === "unknown" && value.leftOver === true
  const isMade = ({ value }: Option): boolean => ["api", "object", "promise"].includes(value.kind)
  return all.some(isLeftOver) && all.some(isMade) ? all.filter((option) => !isLeftOver(option)) : all
}

export function union(options: readonly Option[]): Value {
  spend(options.length / 4)
  const distinct = merged(options)
  if (distinct.length < 2) return distinct[0]?.value ?? UNDEFINED
  const size = distinct.reduce((sum, { value }) => sum + sizeOf(value), 1)
  const result: Union = { kind: "union", options: distinct, size }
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
    fewModels({ kind: "text", parts, size: parts.length }).map((model): Value =>
      quote ? { kind: "text", parts: [quote, model, quote], size: 0 } : model,
    ),
  )
  const isText = ({ value }: Option): boolean => ["text", "literal", "model", "unknown"].includes(value.kind)
  const others = value.options.filter((option) => !isText(option)).slice(0, MAX_KEPT)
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

/** The alternatives that pass, or the value itself when none does. */
export function keepOptions(value: Value, passes: (option: Value) => boolean): Value {
  if (value.kind !== "union") return value
  const kept = value.options.filter((option) => passes(option.value))
  return kept.length && kept.length < value.options.length ? union(kept) : value
}

/** The model values in a string or a union, one for each origin. */
export function modelsInText(value: Value): Model[] {
  spend(sizeOf(value) / 8)
  const found = new Map<unknown, Model>()
  const visit = (part: Value | string): void => {
    if (typeof part === "string") return
    if (part.kind === "text") part.parts.forEach(visit)
    else if (part.kind === "union") for (const option of part.options) visit(option.value)
    else if (part.kind === "api" && part.taint) visit(part.taint)
    else if (part.kind === "model") found.set(part.origin, joinModels(found.get(part.origin) ?? part, part))
  }
  visit(value)
  return [...found.values()]
}

type ModelChange = (model: Model) => Model

function changeText(text: TextValue, change: ModelChange, lookup: Lookup | undefined): Value {
  spend(text.parts.length / 16)
  let parts: TextPart[] | undefined
  text.parts.forEach((part, index) => {
    if (typeof part === "string" || part.kind === "unknown") return
    const changed = part.kind === "model" ? change(part) : changeUnion(part, change, lookup)
    if (changed !== part) (parts ??= [...text.parts])[index] = changed
  })
  return parts ? { ...text, parts } : text
}

function changeUnion(value: Union, change: ModelChange, lookup: Lookup | undefined): Union {
  spend(value.options.length / 8)
  const possible = lookup ? value.options.filter(({ given }) => isPossible(given, lookup)) : value.options
  if (!possible.length) return value
  let isSame = possible.length === value.options.length
  const options = possible.map((option) => {
    const changed = changeModels(option.value, change, lookup)
    if (changed === option.value) return option
    isSame = false
    return { value: changed, given: option.given }
  })
  return isSame ? value : { kind: "union", options, size: value.size, original: value.original ?? value }
}

/** Rewrites the model values in a string or a union, and with `lookup` drops the alternatives that it rules out. */
export function changeModels(value: Value, change: ModelChange, lookup?: Lookup): Value {
  if (value.kind === "model") return change(value)
  if (value.kind === "text") return changeText(value, change, lookup)
  if (value.kind !== "union") return value
  const changed = changeUnion(value, change, lookup)
  return changed.options.length === 1 && changed.options[0] ? changed.options[0].value : changed
}

const refreshNow: ModelChange = (model) => refreshModel(model, NOW)

/** The value as it is on the current path, or on the one that `lookup` describes. */
export function refresh(value: Value, lookup: Lookup = NOW): Value {
  return changeModels(value, lookup === NOW ? refreshNow : (model) => refreshModel(model, lookup), lookup)
}

export const refreshGiven = (value: Value, given: Option["given"]): Value => refresh(value, givenLookup(given))

/** What stays the same when a value is refreshed. */
export const identityOf = (value: Value): unknown =>
  value.kind === "model" ? value.origin : value.kind === "union" ? (value.original ?? value) : value
