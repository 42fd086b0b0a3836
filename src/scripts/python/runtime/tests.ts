import type { Site } from "../../../evaluate/domain/code.js"
import { ALWAYS, NOTHING } from "../../../evaluate/domain/constraints.js"
import { taintsIn } from "../../../evaluate/domain/heap.js"
import { isFixed, lengthOf } from "../../../evaluate/domain/items.js"
import {
  decided,
  everyOption,
  judge,
  MAYBE,
  narrows,
  negated,
  nullishOf,
  type Outcomes,
  truthOf,
  verdict,
  YES,
} from "../../../evaluate/domain/outcomes.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { itemsOfTaint } from "../../../evaluate/domain/taint.js"
import { keepOptions, mapOptions } from "../../../evaluate/domain/union.js"
import {
  FALSE,
  isNullish,
  isPrimitive,
  type Item,
  literal,
  NULL,
  SOME_BOOLEAN,
  stringOf,
  TRUE,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { listMethod } from "../../../evaluate/library/arrays.js"
import { hasKey } from "../../../evaluate/library/objects.js"
import { includes } from "../../../evaluate/library/text/tests.js"
import { callAt } from "../../../evaluate/machine.js"
import { isGenerator } from "../../../evaluate/runtime/generators.js"
import { entryItems } from "../../../evaluate/runtime/iteration.js"
import { withoutNullish } from "../../../evaluate/runtime/members.js"
import { strictlyEquals } from "../../../evaluate/runtime/operators.js"
import { forEachItem } from "../../../evaluate/runtime/walking.js"
import { isWithin } from "../library/containment.js"
import { callSpecial, specialMethod } from "./classes.js"
import { evaluateThunk } from "./functions.js"
import { alternativesOf, classOf, isDict, isSequence, isText, slotIn } from "./kinds.js"
import type { Body, Python } from "./python.js"

function truthOfOption(python: Python, value: Value, site: Site): Outcomes {
  if (value.kind === "array") {
    const { items } = value
    return isGenerator(value) ? YES : truthOf(lengthOf(items.value))
  }
  if (value.kind === "taint" && isSequence(value)) return judge(lengthOf(itemsOfTaint(value)), truthOf)
  if (value.kind !== "object") return truthOf(value)
  if (isDict(value)) return truthOf(lengthOf(entryItems(python.machine, value, site, () => UNKNOWN)))
  return (specialMethod(value, "__bool__", "__len__") ?? slotIn(value, "base")) ? MAYBE : YES
}

/** An empty list or dictionary is false in Python. */
export const truth = (python: Python, value: Value, site: Site): Outcomes =>
  judge(value, (option) => truthOfOption(python, option, site))

/** What is left of a value on the side of a test that it came out on. */
function onSide(python: Python, value: Value, side: keyof Outcomes, site: Site): Value {
  const kept = keepOptions(refresh(value), (option) => truthOfOption(python, option, site)[side] !== undefined)
  return mapOptions(kept, (option) => {
    if (option === SOME_BOOLEAN) return side === "yes" ? TRUE : FALSE
    return side === "no" && (option.kind === "api" || option.kind === "unknown") ? NULL : option
  })
}

export const and: Body = (python, args) =>
  python.machine.branch(
    truth(python, args.first, args),
    () => evaluateThunk(python, args.at(1)),
    () => onSide(python, args.first, "no", args),
  )

export const or: Body = (python, args) =>
  python.machine.branch(
    truth(python, args.first, args),
    () => onSide(python, args.first, "yes", args),
    () => evaluateThunk(python, args.at(1)),
  )

/** Whether some item passes a test. The search stops at the first that does. */
export function somePasses(
  { machine }: Python,
  items: readonly Item[],
  site: Site,
  test: (item: Value) => Outcomes,
): Outcomes {
  const end = machine.state.open()
  forEachItem(machine, items, site, (item, leave) => {
    machine.branch(test(item), () => {
      leave()
      machine.state.jump(end, TRUE)
      return TRUE
    })
  })
  return truthOf(machine.state.close(end, FALSE))
}

const isContainer = ({ kind }: Value): boolean => kind === "array" || kind === "object"

/** `True == 1` holds in Python. */
const asNumber = (value: Value): Value =>
  value.kind === "literal" && typeof value.value === "boolean" ? literal(Number(value.value)) : value

/** Containers and instances are compared by what they hold, which is followed only as far as their lengths. */
function containerEquals(a: Value, b: Value): Outcomes {
  const [container, other] = isContainer(a) ? [a, b] : [b, a]
  if (isNullish(other)) return decided(false)
  if (other.kind === "taint") return taintsIn([container]).length ? MAYBE : narrows(other, { chosen: true }, NOTHING)
  if (a.kind !== "array" || b.kind !== "array" || a.isSet) return MAYBE
  const [left, right] = [a.items.value, b.items.value]
  if (!left.length || !right.length) return negated(truthOf(lengthOf(left.length ? left : right)))
  return isFixed(left) && isFixed(right) && left.length !== right.length ? decided(false) : MAYBE
}

export function equals(python: Python, a: Value, b: Value, site: Site): Outcomes {
  if (isNullish(a) || isNullish(b)) return nullishOf(isNullish(a) ? b : a)
  if (a.kind === "literal" && b.kind === "literal") return strictlyEquals(asNumber(a), asNumber(b), site)
  const own = callSpecial(python, a, "__eq__", [b], site)
  if (own) return truth(python, own, site)
  const [left, right] = [alternativesOf(a), alternativesOf(b)]
  if (!left.some(isContainer) && !right.some(isContainer)) return strictlyEquals(a, b, site)
  const compare = (x: Value, y: Value): Outcomes =>
    isContainer(x) || isContainer(y) ? containerEquals(x, y) : strictlyEquals(x, y, site)
  return b.kind === "union"
    ? a.kind === "union"
      ? MAYBE
      : judge(b, (y) => compare(a, y))
    : judge(a, (x) => compare(x, b))
}

function isAmongItems(python: Python, items: readonly Item[], needle: Value, site: Site): Outcomes {
  const { machine } = python
  const isPlain = everyOption(needle, (option) => isPrimitive(option) || option.kind === "api")
  if (isPlain && isFixed(items) && items.every((item) => stringOf(item) !== undefined)) {
    const text = mapOptions(needle, (option) => (option.kind === "api" ? python.text(option, site) : option))
    return truthOf(listMethod(machine, machine.array(items), "includes", callAt(site, [text])))
  }
  return somePasses(python, items, site, (item) => equals(python, item, refresh(needle), site))
}

function containsOption(python: Python, holder: Value, needle: Value, site: Site): Outcomes {
  const descendant = holder.kind === "array" ? slotIn(holder.named, "descendant") : undefined
  if (descendant) return isWithin(python, descendant, needle, site)
  if (isText(holder)) return includes(holder, python.text(needle, site), site)
  if (holder.kind === "taint") {
    const isWhole = !isSequence(holder) && !holder.origin.schema?.fields && everyOption(needle, isText)
    // The test of a key shows nothing of a dictionary's values, so it can be taken for that of a text.
    return isWhole ? { no: ALWAYS, ...includes(holder, needle, site) } : MAYBE
  }
  if (holder.kind === "array" || (holder.kind === "object" && !isDict(holder))) {
    const own = callSpecial(python, holder, "__contains__", [needle], site)
    if (own) return truth(python, own, site)
    const base = classOf(holder) && slotIn(holder, "base")
    return base ? contains(python, base, needle, site) : isAmongItems(python, python.items(holder, site), needle, site)
  }
  return hasKey(python.machine, holder, needle, site)
}

/** `needle in holder`. */
export function contains(python: Python, holder: Value, needle: Value, site: Site): Outcomes {
  const whole = withoutNullish(holder)
  if (everyOption(whole, isText)) return includes(whole, python.text(needle, site), site)
  if (whole.kind !== "union") return containsOption(python, whole, needle, site)
  return truthOf(python.machine.forEachOption(whole, (option) => verdict(containsOption(python, option, needle, site))))
}

/** `set(part) <= whole`. */
export const isSubset = (python: Python, part: Value, whole: Value, site: Site): Outcomes =>
  negated(somePasses(python, python.items(part, site), site, (item) => negated(contains(python, whole, item, site))))
