import { amended } from "../../../util/quick.js"
import type { Site } from "../../domain/code.js"
import { ALWAYS, meet } from "../../domain/constraints.js"
import { repeated } from "../../domain/items.js"
import { verdict } from "../../domain/outcomes.js"
import {
  type ArrayValue,
  literal,
  NULL,
  type RegexValue,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  type Value,
} from "../../domain/values.js"
import type { Machine } from "../../machine.js"
import { capturesOf } from "../patterns/constraints.js"
import { runnable } from "../patterns/run.js"
import { charLimits, orNothing, somePart } from "./parts.js"
import { firstPiece, several } from "./split.js"
import { matches } from "./tests.js"

/** The whole match and each group, as stretches of `text`. */
export function capturedFrom(text: Value, regex: RegexValue, many?: true, place = ""): Value[] {
  return capturesOf(regex).map(({ known }, index) =>
    somePart(text, {
      key: `${many ? "matches" : "match"} ${index} ${regex.pattern}${place}`,
      many,
      on: regex.pattern.startsWith("^") && index < 2 ? "first-word" : "part",
      down: (parent) => meet(charLimits(parent), known),
    }),
  )
}

/** Like `capturedFrom`, with undefined for each group that a match may leave out. */
export function groupsOf(text: Value, regex: RegexValue, place?: string): Value[] {
  const captures = capturesOf(regex)
  return capturedFrom(text, regex, undefined, place).map((group, index) =>
    captures[index]?.isOptional ? orNothing(group, UNDEFINED) : group,
  )
}

function withGroups(
  machine: Machine,
  captured: readonly Value[],
  groups: readonly (readonly [string, Value])[],
  input: Value,
  site: Site,
): ArrayValue {
  const named = machine.object(site, {
    groups: machine.object(site, Object.fromEntries(groups)),
    input,
    index: SOME_NUMBER,
  })
  return amended(machine.array(captured, site), { named })
}

function matchArray(machine: Machine, text: Value, regex: RegexValue, site: Site, place?: string): ArrayValue {
  const captured = groupsOf(text, regex, place)
  const named = capturesOf(regex).flatMap(({ name }, index) =>
    name ? [[name, captured[index] as Value] as const] : [],
  )
  return withGroups(machine, captured, named, text, site)
}

/** The first match is a value of its own, since code that splits a command this way goes on to test its first word. */
function everyMatch(machine: Machine, text: Value, regex: RegexValue, site: Site): ArrayValue {
  const [any = SOME_STRING] = capturedFrom(text, regex, true)
  return machine.array(any.kind === "taint" ? [firstPiece(any), several(any)] : [repeated(any)], site)
}

/** `regex.exec(text)`, and `text.match(regex)` when `all` is set for a global regex. */
export function match(machine: Machine, text: Value, regex: RegexValue, site: Site, all: boolean): Value {
  const constant = stringOf(text)
  const real =
    constant === undefined || (!all && regex.flags.includes("g")) ? undefined : runnable(machine, regex, constant)
  if (real) {
    const found = constant?.match(real)
    const groups = Object.entries(found?.groups ?? {}).map(([name, value]) => [name, literal(value)] as const)
    return found ? withGroups(machine, Array.from(found, literal), groups, text, site) : NULL
  }
  // A global regex goes on from its last match. So each call finds another part, and finding none shows nothing.
  const goesOn = !all && /[gy]/.test(regex.flags)
  const found = all
    ? everyMatch(machine, text, regex, site)
    : matchArray(machine, text, regex, site, goesOn ? ` @${site.node.pos}` : "")
  const outcomes = matches(machine, text, regex, site)
  return verdict(goesOn || constant !== undefined ? { ...outcomes, no: ALWAYS } : outcomes, found, NULL)
}

export const matchAll = (machine: Machine, text: Value, regex: RegexValue, site: Site): Value =>
  machine.array([repeated(matchArray(machine, text, regex, site))], site)
