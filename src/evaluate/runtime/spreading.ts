import type { Site } from "../domain/code.js"
import { taintsIn, taintThrough } from "../domain/heap.js"
import { anyItem } from "../domain/items.js"
import { everyOption, nullishOf } from "../domain/outcomes.js"
import { refresh } from "../domain/refresh.js"
import { anyOf } from "../domain/union.js"
import {
  type ApiValue,
  constantOf,
  FALSE,
  identityOf,
  literal,
  MISSING,
  type ObjectValue,
  optionsOf,
  SOME_STRING,
  type Taint,
  UNDEFINED,
  type Unknown,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { entriesOf } from "./iteration.js"
import { entryOf, getMember } from "./members.js"
import {
  findProperty,
  isOpen,
  mayBeMissing,
  otherKeyOf,
  ownCell,
  ownKeys,
  setterKey,
  TAINTED_KEYS,
} from "./properties.js"
import { setEntry, setInObject } from "./stores.js"
import { withoutAssignments } from "./tainted-objects.js"

// Copies the members of one value into an object, as `{ ...source }` and `Object.assign` do.

function spreadObject(machine: Machine, target: ObjectValue, source: ObjectValue, site: Site): void {
  for (const key of ownKeys(source, true)) {
    if (key === TAINTED_KEYS || key.startsWith(setterKey(""))) continue
    setInObject(machine, target, literal(key), entryOf(machine, source, key, site), site, !hasMissing(source, key))
    const place = source.places.get(key)
    if (place) target.places.set(key, place)
  }
  if (source.others.value !== MISSING) setEntry(machine, target, otherKeyOf(source), source.others.value, site)
  if (source.spread) spreadInto(machine, target, source.spread, site)
}

/** A property that only some paths have set, or that was deleted, leaves the target's own in place. */
function hasMissing(object: ObjectValue, key: string): boolean {
  const stored = object.properties.get(key)?.value ?? UNDEFINED
  return mayBeMissing(stored) || (stored === UNDEFINED && isOpen(object))
}

function spreadTaint(machine: Machine, target: ObjectValue, source: Taint, site: Site): void {
  const { overwritten, items } = source.origin
  spreadUnknown(machine, target, withoutAssignments(source), site, overwritten)
  for (const [key, cell] of overwritten ?? []) {
    const value = refresh(cell.value)
    const mayKeepOwn = findProperty(target, key) !== undefined && nullishOf(value).yes !== undefined
    setInObject(machine, target, literal(key), value, site, !mayKeepOwn)
  }
  if (items) setEntry(machine, target, SOME_STRING, refresh(anyItem(items.value)), site)
}

const SWITCHED_ON: Unknown = { kind: "unknown", positive: true }

/** Data from outside, such as a parsed file. What a package exports is more often a set of definitions. */
const isExternalData = (source: ApiValue | Unknown): boolean =>
  source.kind === "unknown"
    ? !source.type
    : source.module === "?" || source.isKnown === true || source.name === "process.env"

/** In `{ strict: true, ...settings }`, the settings may replace each constant, so a test of it can go either way. */
function overrideDefaults(machine: Machine, target: ObjectValue, source: Value, site: Site): void {
  for (const key of ownKeys(target)) {
    const { value } = ownCell(machine, target, key)
    if (!everyOption(value, ({ kind }) => kind === "literal")) continue
    // A flag stays a choice of two, so that all tests of it come out the same way on one path. It does not become `true`
    // itself, which a sink would take for the code's own wish, as with `shell`.
    const constant = constantOf(value)
    const other =
      typeof constant === "boolean" ? (constant ? FALSE : SWITCHED_ON) : getMember(machine, source, key, site)
    setEntry(machine, target, literal(key), other, site, false)
  }
}

function spreadUnknown(
  machine: Machine,
  target: ObjectValue,
  source: Taint | ApiValue | Unknown,
  site: Site,
  assigned?: ReadonlyMap<string, unknown>,
): void {
  const declared = source.kind === "taint" ? source.origin.schema?.fields : undefined
  // In `{ ...defaults, ...args }`, what the attacker sends replaces the defaults.
  for (const key of machine.task.kind === "run" && taintsIn([source]).length ? ownKeys(target) : []) {
    if ((declared && !declared.has(key)) || assigned?.has(key)) continue
    const [before, sent] = [entryOf(machine, target, key, site), getMember(machine, source, key, site)]
    const value = machine.branch(
      nullishOf(sent),
      () => before,
      () => refresh(sent),
    )
    setEntry(machine, target, literal(key), value, site)
  }
  if (source.kind !== "taint" && isExternalData(source)) overrideDefaults(machine, target, source, site)
  const isInCell = target.others.made < machine.task.owner.made && machine.task.kind === "run"
  // `spread` is no cell, so it is neither undone nor shown to later runs. An object that outlives the run needs both.
  if (isInCell) setEntry(machine, target, SOME_STRING, taintThrough([source], "spread") ?? UNKNOWN, site)
  else if (!optionsOf(target.spread ?? UNDEFINED).some(({ value }) => identityOf(value) === identityOf(source))) {
    target.spread = target.spread ? anyOf([target.spread, source]) : source
    if (target.others.born < (machine.task.frames.at(-1)?.returnTo.openedAt ?? 0)) machine.task.unrepeatables++
  }
}

/** `{ ...source }` and `Object.assign`. */
export function spreadInto(machine: Machine, target: ObjectValue, source: Value, site: Site): void {
  machine.forEachOption(source, (option) => {
    if (option.kind === "object" && !option.builtIn) spreadObject(machine, target, option, site)
    else if (option.kind === "taint") spreadTaint(machine, target, option, site)
    else if (option.kind === "api" || option.kind === "unknown") spreadUnknown(machine, target, option, site)
    else for (const { key, value } of entriesOf(machine, option, site)) setEntry(machine, target, key, value, site)
    return UNDEFINED
  })
}
