import { amended, flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { WIDENS_AT } from "../limits.js"
import { joinConditions, meetConditions, onBranch } from "./conditions.js"
import { ALWAYS, newChoice, type PathCondition } from "./constraints.js"
import { spend } from "./steps.js"
import { byQuote, fewTaints, hasTaint, joinTaints, mayBePart, taintsInText } from "./text-taints.js"
import {
  ANY_MEMBERS,
  type ApiValue,
  isNullish,
  isPrimitive,
  MISSING,
  type Option,
  optionsOf,
  PENDING,
  sizeOf,
  SOME_BOOLEAN,
  SOME_NUMBER,
  SOME_STRING,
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
  return isExact ? withOwnChoices(all) : asChoice(withFewAlike(all.map(({ value }) => value)))
}

const lacksChoice = ({ value, condition }: Option): boolean =>
  !condition.some(({ known }) => known.branches !== undefined) && hasTaint(value) && !mayBePart(value)

/** A test can clear a tainted alternative only if some choice stands for it, and a join may have left it with none. */
function withOwnChoices(options: Option[]): Option[] {
  if (options.length < 2 || !options.some(lacksChoice)) return options
  const choice = newChoice()
  return options.map((option, index) =>
    lacksChoice(option)
      ? { value: option.value, condition: [...option.condition, ...onBranch(choice, index)] }
      : option,
  )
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
export function allOf(taints: readonly Value[]): Value {
  if (taints.length > 1) for (const { origin } of flatMap(taints, taintsInText)) origin.isPart = true
  return union(taints.map((value) => ({ value, condition: ALWAYS })))
}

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
