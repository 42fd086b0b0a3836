import { flatMap } from "../../util/quick.js"
import { WIDENS_AT } from "../limits.js"
import { isPossible, type Lookup, meetConditions } from "./conditions.js"
import { ALWAYS } from "./constraints.js"
import { refresh } from "./refresh.js"
import { spend } from "./steps.js"
import { hasTaint } from "./text-taints.js"
import { anyOf, asChoice, isFromEarlierCall, mergeKey, union, withFewAlike } from "./union.js"
import { type Option, optionsOf, type Union, type Value } from "./values.js"

// A cache, a registry or a package's object gathers ever more alternatives, and is joined again at the end of every
// branch and call around a write. A path condition for each would cost most of the analysis and decide almost nothing,
// so such a place keeps them only for its taint. A write that adds nothing then leaves the very same value.

const isPlain = ({ value, condition }: Option): boolean => !condition.length && !hasTaint(value)

/** Messages and errors do not count, as a test of the variable that holds one tells which checks have passed. */
const isMessage = ({ value }: Option): boolean =>
  value.kind === "literal" || value.kind === "text" || (value.kind === "object" && value.properties.has("stack"))

const hasManyAlternatives = ({ options }: Union): boolean =>
  options.length > WIDENS_AT.alternativesOfPlace &&
  (options.length > WIDENS_AT.conditionedAlternatives || !options.every(isMessage))

/** Whether a place is treated as a set: it holds many alternatives, or what an earlier call left, or is one already. */
export const isAccumulated = (value: Value): value is Union =>
  value.kind === "union" &&
  (hasManyAlternatives(value) || value.options.some(isFromEarlierCall) || value.options.every(isPlain))

interface Split {
  /** The untainted alternatives, by their `mergeKey`. */
  readonly plain: ReadonlyMap<unknown, Option>
  readonly tainted: readonly Option[]
  readonly hasConditions: boolean
}

const splits = new WeakMap<Value, Split>()

function splitOf(value: Value): Split {
  const known = splits.get(value)
  if (known) return known
  const split = { plain: new Map<unknown, Option>(), tainted: [] as Option[], hasConditions: false }
  for (const option of optionsOf(value)) {
    if (hasTaint(option.value)) split.tainted.push(option)
    else if (!option.condition.length) split.plain.set(mergeKey(option.value), option)
    else {
      split.plain.set(mergeKey(option.value), { value: option.value, condition: ALWAYS })
      split.hasConditions = true
    }
  }
  spend(split.plain.size / 8)
  if (value.kind === "union") splits.set(value, split)
  return split
}

const isSameList = (a: readonly Option[], b: readonly Option[]): boolean =>
  a.length === b.length && a.every((option, index) => option === b[index])

/** One of the values that a place may have, with what is known where it has it. */
export interface Candidate extends Option {
  readonly lookup?: Lookup
}

/** The tainted alternatives, each under its own path's condition. */
function joinedTaint(candidates: readonly Candidate[], parts: readonly Split[]): readonly Option[] {
  return flatMap(candidates, ({ condition, lookup }, index) =>
    flatMap((parts[index] as Split).tainted, (option) =>
      lookup && !isPossible(option.condition, lookup)
        ? []
        : {
            value: lookup ? refresh(option.value, lookup) : option.value,
            condition: meetConditions(option.condition, condition),
          },
    ),
  )
}

function setOf(candidates: readonly Candidate[], parts: readonly Split[], tainted: readonly Option[]): Value {
  let largest = 0
  for (const [index, { plain }] of parts.entries())
    if (plain.size > (parts[largest] as Split).plain.size) largest = index
  const base = parts[largest] as Split
  const added: Option[] = []
  for (const { plain } of new Set(parts)) {
    if (plain === base.plain) continue
    spend(plain.size / 16)
    for (const [key, option] of plain) if (!base.plain.has(key)) added.push(option)
  }
  if (!added.length && !base.hasConditions && isSameList(tainted, base.tainted))
    return (candidates[largest] as Candidate).value
  const plain = [...base.plain.values(), ...added]
  const isLong = plain.length > WIDENS_AT.conditionedAlternatives
  const few = isLong
    ? withFewAlike(plain.map(({ value }) => value)).map((value) => ({ value, condition: ALWAYS }))
    : plain
  if (tainted.length <= WIDENS_AT.conditionedAlternatives) return union([...few, ...tainted])
  return union([...few, ...asChoice(withFewAlike(tainted.map(({ value }) => value)))])
}

/** Joins the values that such a place has at the end of several paths. */
export function joinAccumulated(candidates: readonly [Candidate, ...Candidate[]]): Value {
  const parts = candidates.map(({ value }) => splitOf(value))
  const { tainted } = parts[0] as Split
  const isUnchanged = parts.every((part) => isSameList(part.tainted, tainted))
  return setOf(candidates, parts, isUnchanged ? tainted : joinedTaint(candidates, parts))
}

/** A weak update: the place may hold the new value, or still the old one. */
export function withAdded(old: Value, value: Value): Value {
  const isThere = old.kind === "union" && !hasTaint(value) && old.options.some((option) => option.value === value)
  if (!isThere && !isAccumulated(old)) return anyOf([old, value])
  const candidates = asChoice([old, value])
  const parts = [splitOf(old), splitOf(value)] as const
  // A taint with no condition counts as a part of the value, so it needs one to become a mere alternative.
  const isUnchanged = !parts[1].tainted.length && parts[0].tainted.every(({ condition }) => condition.length)
  return setOf(candidates, parts, isUnchanged ? parts[0].tainted : joinedTaint(candidates, parts))
}
