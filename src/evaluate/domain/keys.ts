import { remember } from "../../util/remember.js"
import { nextSerial } from "./cell.js"
import type { Constraints } from "./constraints.js"
import type { Taint } from "./values.js"

// Short strings that are equal for things which are alike, for use as keys of maps and sets.

const serials = new WeakMap<object, number>()

/** A number that only this object has. */
export const serialOf = (object: object): number => remember(serials, object, nextSerial)

/** These say how a value was tested, and not what it can be at a sink. */
const ABOUT_TESTS = new Set(["checks", "isNot", "truthy", "defined"])

function fieldKey(known: Constraints, name: string): string {
  if (name === "checks") return JSON.stringify(known.checks)
  if (name === "gates") return known.gates?.map((gates) => gates.map(serialOf).join("|")).join() ?? ""
  if (name === "cases" || name === "implications") return known[name]?.map(serialOf).join() ?? ""
  const field = known[name as keyof Constraints] as string | boolean | bigint | readonly string[]
  return typeof field === "object" ? JSON.stringify(field) : String(field)
}

function keyOf(known: Constraints, isWanted: (name: string) => boolean): string {
  return (Object.keys(known) as (keyof Constraints)[])
    .filter((name) => known[name] !== undefined && isWanted(name))
    .sort()
    .map((name) => `${name}=${fieldKey(known, name)}`)
    .join()
}

const limitsKeys = new WeakMap<Constraints, string>()
const fullKeys = new WeakMap<Constraints, string>()

/** Equal for constraints under which a value is equally dangerous. */
export const limitsKey = (known: Constraints): string =>
  limitsKeys.get(known) ?? remember(limitsKeys, known, () => keyOf(known, (name) => !ABOUT_TESTS.has(name)))

const fullKey = (known: Constraints): string => remember(fullKeys, known, () => keyOf(known, () => true))

export const sameConstraints = (a: Constraints, b: Constraints): boolean => a === b || fullKey(a) === fullKey(b)

/** A loop that follows `node.next` names ever deeper members, so only the start of the name counts. */
export function taintKey({ origin, known }: Taint): string {
  origin.stem ??= origin.argument.split(/[.[]/, 3).join(".")
  return `${origin.stem} ${limitsKey(known)}`
}
