import { amended, flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { WIDENS_AT } from "../limits.js"
import {
  isPossible,
  joinConditions,
  knownIn,
  type Lookup,
  lookupUnder,
  meetConditions,
  NOW,
  onBranch,
  shownUnder,
} from "./conditions.js"
import { ALWAYS, join, meet, newChoice, type PathCondition } from "./constraints.js"
import { limitsKey } from "./keys.js"
import { spend } from "./steps.js"
import { detached, refreshTaint } from "./taint.js"
import {
  ANY_MEMBERS,
  type ApiValue,
  isNullish,
  isPrimitive,
  MISSING,
  type Option,
  optionsOf,
  type Origin,
  PENDING,
  sizeOf,
  SOME_BOOLEAN,
  SOME_NUMBER,
  SOME_STRING,
  type Taint,
  taintValue,
  type TextPart,
  type TextValue,
  textValue,
  UNDEFINED,
  type Union,
  UNKNOWN,
  type Value,
} from "./values.js"

export const isTooLarge = (value: TextValue | Union): boolean =>
  value.size > WIDENS_AT.size || (value.size > WIDENS_AT.untaintedSize && isLongProse(value))

/** A table of constants stays exact, as a later test may pick one of them. */
const isLongProse = (value: TextValue | Union): boolean =>
  (value.kind === "text" || value.size > 2 * value.options.length) && !hasTaint(value)

export function hasTaint(part: Value | string): boolean {
  if (typeof part === "string") return false
  if (part.kind === "text") return part.parts.some(hasTaint)
  if (part.kind === "union") return part.options.some(({ value }) => hasTaint(value))
  return part.kind === "taint" || (part.kind === "api" && part.taint !== undefined)
}

export function joinTaints(a: Taint, b: Taint): Taint {
  if (a === b) return a
  const parent = a.parent && b.parent ? joinTaints(a.parent, b.parent) : undefined
  return taintValue(a.origin, join(a.known, b.known), join(a.seen, b.seen), parent, a.step)
}

/** Values with the same key are merged into one alternative. */
export function mergeKey(value: Value): unknown {
  if (value.kind === "literal") return value === MISSING ? value : value.value
  if (value.kind === "taint") return value.origin
  if (value.kind === "unknown" && value.type === "string") return SOME_STRING
  if (value.kind === "unknown" && value.stored) return value.stored
  const isBare = value.kind === "api" && !value.taint && !value.unresolved && value.stored.current === UNDEFINED
  return isBare && value.module === "?" ? UNKNOWN : value
}

export const isFromEarlierCall = ({ value }: Option): boolean =>
  value.kind === "unknown" && value.fromEarlierCall === true
const isMade = ({ value }: Option): boolean => ["api", "object", "promise"].includes(value.kind)

function addOption(byKey: Map<unknown, Option>, value: Value, condition: PathCondition): void {
  const key = mergeKey(value)
  const twin = byKey.get(key)
  const both = twin?.value.kind === "taint" && value.kind === "taint" ? joinTaints(twin.value, value) : value
  byKey.set(key, { value: both, condition: twin ? joinConditions(twin.condition, condition) : condition })
}

/** The paths that left a union as it was count as one, so that its alternatives are gone through once. */
function distinctUnions(options: readonly Option[]): readonly Option[] {
  const byValue = new Map<unknown, Option>()
  for (const option of options) {
    const key = option.value.kind === "union" ? option.value : option
    const twin = byValue.get(key)
    byValue.set(key, twin ? { value: twin.value, condition: joinConditions(twin.condition, option.condition) } : option)
  }
  return [...byValue.values()]
}

function merged(given: readonly Option[]): Option[] {
  let nested = 0
  for (const { value } of given) if (value.kind === "union") nested += value.options.length
  const options = nested ? distinctUnions(given) : given
  const byKey = new Map<unknown, Option>()
  const isExact = options.every(
    ({ value }) => value.kind !== "union" || value.options.length <= WIDENS_AT.conditionedAlternatives,
  )
  for (const { value, condition } of options)
    for (const inner of optionsOf(value))
      addOption(byKey, inner.value, isExact ? meetConditions(inner.condition, condition) : ALWAYS)
  spend(nested / 8)
  let all = [...byKey.values()]
  // A cached connection is the one that the code would have made.
  if (all.some(isFromEarlierCall) && all.some(isMade)) all = all.filter((option) => !isFromEarlierCall(option))
  if (all.length > WIDENS_AT.membersOfResult) all = withMembersJoined(all)
  return isExact ? all : asChoice(withFewAlike(all.map(({ value }) => value)))
}

/** Code that probes a response, as in `reply.data?.id ?? reply.info?.id ?? …`, gets one value for "some part of it". */
function withMembersJoined(options: Option[]): Option[] {
  const groups = new Map<string, Option<ApiValue>[]>()
  for (const { value, condition } of options) {
    const result = value.kind === "api" && !value.unresolved ? resultOf(value) : undefined
    if (result && value.kind === "api")
      remember(groups, `${value.stored.id} ${result}`, () => []).push({ value, condition })
  }
  const large = [...groups.values()].filter((group) => group.length > WIDENS_AT.membersOfResult)
  if (!large.length) return options
  const joined = large.map((group): Option => {
    const { value: first } = group[0] as Option<ApiValue>
    const taints = fewTaints(flatMap(group, ({ value }) => (value.taint ? taintsInText(value.taint) : [])))
    const name = `${resultOf(first)}.${ANY_MEMBERS}`
    const value = amended(first, { name, taint: taints.length ? allOf(taints) : undefined })
    return { value, condition: group.map(({ condition }) => condition).reduce(joinConditions) }
  })
  const replaced = new Set<Value>(flatMap(large, (group) => group.map(({ value }) => value)))
  return [...options.filter(({ value }) => !replaced.has(value)), ...joined]
}

/** The name of the call's result, or of the unknown object, that an API is a member of. */
function resultOf({ name }: ApiValue): string | undefined {
  const end = name.lastIndexOf(")") + 1 || Number(name.startsWith("?"))
  return end && end < name.length ? name.slice(0, end) : undefined
}

/** Values of which one can stand for the others, such as the contents of several files, have the same key. */
function likenessOf(value: Value): string | undefined {
  if (value.kind === "unknown") return value.type
  if (value.kind !== "api" || value.earlier.some((args) => args.some(hasTaint))) return undefined
  return `${value.name} ${value.isKnown && value.stored.value === UNDEFINED ? "" : value.stored.id}`
}

export function withFewAlike(values: readonly Value[]): readonly Value[] {
  const groups = new Map<unknown, Value[]>()
  for (const value of values)
    remember(groups, value.kind === "taint" ? "taint" : (likenessOf(value) ?? value), () => []).push(value)
  return flatMap([...groups.values()], (group): Value | Value[] => {
    const [first = UNKNOWN] = group
    if (group.length === 1) return first
    if (first.kind === "unknown")
      return first.type === "number" ? SOME_NUMBER : first.type === "string" ? SOME_STRING : SOME_BOOLEAN
    const taints = fewTaints(flatMap(group, taintsInText))
    return first.kind === "api" ? amended(first, { taint: taints.length ? allOf(taints) : undefined }) : taints
  })
}

/** Alternatives of which nothing is known but that exactly one is the real value. */
export function asChoice(values: readonly Value[]): Option[] {
  const choice = newChoice()
  return values.map((value, index) => ({ value, condition: onBranch(choice, index) }))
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
  if (size <= WIDENS_AT.untaintedSize) return result
  const primitives = distinct.filter(({ value }) => isPrimitive(value)).length
  const canShrink = size - distinct.length > 4 * primitives
  return primitives > WIDENS_AT.alternatives || (canShrink && isTooLarge(result)) ? widenedUnion(result) : result
}

function grouped(taints: readonly Taint[], nameOf: (taint: Taint) => string, most: number): Taint[] {
  const groups = new Map<string, Taint[]>()
  for (const taint of taints) remember(groups, `${nameOf(taint)} ${limitsKey(taint.known)}`, () => []).push(taint)
  return flatMap([...groups.values()], (group) => {
    const first = group[0] as Taint
    if (group.length <= most) return group
    const isOneName = group.every(({ origin }) => origin.argument === first.origin.argument)
    return detached(first, isOneName ? first.origin.argument : nameOf(first))
  })
}

const ownName = ({ origin }: Taint): string => origin.argument
const topName = ({ origin }: Taint): string => /^[^.]*/.exec(origin.argument)?.[0] ?? ""

/**
 * Thins out the taint of a value that has grown too large. Forms of one argument with equal limits become one, and if
 * that leaves many, so do all the members of an argument.
 */
export function fewTaints(taints: readonly Taint[]): Taint[] {
  if (taints.length < 2) return [...taints]
  const few = grouped(taintsInText(textValue(taints, taints.length)), ownName, WIDENS_AT.formsPerArgument)
  return few.length > WIDENS_AT.taints ? grouped(few, topName, 1) : few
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

/** Keeps every object and function, and of the primitives only their taint with the quotes around it. */
export function widenedUnion(whole: Union): Value {
  const { options } = whole
  const primitives = options.filter(
    ({ value }) =>
      isPrimitive(value) && value !== PENDING && !isNullish(value) && !(value.kind === "unknown" && value.stored),
  )
  if (!primitives.length) return whole
  const taints = [...byQuote([{ kind: "union", options: primitives, size: 0 }])].flatMap(([quote, parts]) =>
    fewTaints(parts).map((taint): Value => (quote ? textValue([quote, taint, quote], 0) : taint)),
  )
  const isString = ({ value }: Option): boolean =>
    value.kind === "literal" ? typeof value.value === "string" : value.kind !== "unknown" || value.type === "string"
  const rest = primitives.every(isString) ? SOME_STRING : UNKNOWN
  const dropped = new Set(primitives)
  const kept = options.filter((option) => !dropped.has(option)).map(({ value }) => value)
  const all = asChoice([...taints, rest, ...kept])
  return all.length > 1 ? { kind: "union", options: all, size: all.length + 1, original: undefined } : rest
}

export function anyOf(values: readonly Value[]): Value {
  if (values.length === 1 && values[0]) return values[0]
  return union(asChoice(values))
}

/** Several taints that are all in one value, so that a test of the value is a test of each. */
export const allOf = (taints: readonly Value[]): Value => union(taints.map((value) => ({ value, condition: ALWAYS })))

/** Applies an operation without side effects to each alternative. */
export function mapOptions(value: Value, change: (option: Value) => Value): Value {
  if (value.kind !== "union") return change(value)
  return union(value.options.map((option) => ({ value: change(option.value), condition: option.condition })))
}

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

function refreshOption({ value, condition }: Option, change: TaintChange, lookup: Lookup): Value | undefined {
  if (!isPossible(condition, lookup)) return undefined
  const shown = value.kind === "taint" || value.kind === "text" ? shownUnder(condition, lookup) : ALWAYS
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
