import { posix } from "node:path"
import { amended, flatMap } from "../../util/quick.js"
import { remember } from "../../util/remember.js"
import { type Constraints, isFinite } from "../domain/constraints.js"
import { refresh } from "../domain/refresh.js"
import { spend } from "../domain/steps.js"
import { sourceTaint } from "../domain/taint.js"
import { taintsInText } from "../domain/text-taints.js"
import { anyOf, mapOptions } from "../domain/union.js"
import { literal, optionsOf, stringOf, type Taint, type TextPart, UNKNOWN, type Value } from "../domain/values.js"
import type { Machine } from "../machine.js"
import { taintInApi } from "../runtime/api-names.js"
import { isOpen, ownKeys } from "../runtime/properties.js"
import type { Primitive } from "../view.js"
import type { ReplayRequest } from "./request.js"

// The evaluator may widen a constant away, but it never loses taint. So the strings that matter to a replay are tainted
// values that also know their content, which is called their sample.

/** Each tainted string that a value may be, or that may come out of it. */
function taintedOptions(value: Value): Value[] {
  const inner = value.kind === "api" ? taintInApi(value) : undefined
  if (inner) return taintedOptions(refresh(inner))
  if (value.kind === "union") return flatMap(value.options, (option) => taintedOptions(option.value))
  return taintsInText(value).length ? [value] : []
}

/**
 * Where the evaluator cannot tell whether a value is the payload or something else, a replay takes it for the payload.
 * Otherwise the other alternative could pass a check in its place.
 */
export function focused(value: Value): Value {
  if (value.kind !== "union" && value.kind !== "api") return value
  const identity = (option: Value): unknown => (option.kind === "taint" && option.known.sample) || option
  const options = new Map(taintedOptions(value).map((option) => [identity(option), option]))
  return options.size ? anyOf([...options.values()]) : value
}

/** Converts between the evaluator's values and concrete ones. */
export class Samples {
  private readonly taints = new Map<string, Taint>()

  constructor(
    private readonly machine: Machine,
    private readonly request: ReplayRequest,
  ) {}

  valueOf(data: unknown): Value {
    spend(1)
    if (typeof data === "string") return this.text(data)
    if (typeof data !== "object" || data === null) return literal(data as Primitive)
    const fields = (entries: [string, unknown][]): Record<string, Value> =>
      Object.fromEntries(entries.map(([key, each]) => [key, this.valueOf(each)]))
    if (!Array.isArray(data)) return this.machine.object(undefined, fields(Object.entries(data)))
    const list = this.machine.array(Array.from(data, (item) => this.valueOf(item)))
    // A match has `groups`, `index` and `input` beside its items.
    const named = "input" in data ? Object.entries(data).slice(data.length) : []
    return named.length ? amended(list, { named: this.machine.object(undefined, fields(named)) }) : list
  }

  /** The same value, with a sample in place of each constant that holds the tracked text. */
  retainted(value: Value): Value {
    const holdsTracked = (option: Value): boolean => stringOf(option)?.includes(this.request.tracked) === true
    if (!optionsOf(value).some((option) => holdsTracked(option.value))) return value
    return mapOptions(value, (option) => (holdsTracked(option) ? this.valueOf(stringOf(option)) : option))
  }

  /** The one concrete value that a primitive has, in a box because that may be `undefined`. */
  exact(value: Value | TextPart): { readonly value: Primitive } | undefined {
    if (typeof value === "string") return { value }
    switch (value.kind) {
      case "literal":
        return value
      case "taint":
        return boxed(value.known.sample)
      case "unknown":
        return boxed(value.api && this.request.folderOf(value.api))
      case "api":
        return boxed(this.request.folderOf(value.name))
      case "object": {
        const href = value.builtIn === "URL" ? value.properties.get("href") : undefined
        return href && this.exact(href.value)
      }
      case "text": {
        const parts = value.parts.map((part) => this.exact(typeof part === "string" ? part : focused(part))?.value)
        if (parts.includes(undefined)) return undefined
        return { value: value.normalized ? posix.normalize(parts.join("")) : parts.join("") }
      }
      default:
        return undefined
    }
  }

  /** Like `exact`, and also for a plain object whose properties are all known. */
  data(value: Value): { readonly value: unknown } | undefined {
    if (value.kind !== "object" || value.builtIn) return value.kind === "api" ? undefined : this.exact(value)
    if (value.prototype || isOpen(value)) return undefined
    const entries = ownKeys(value).map((key) => {
      const property = focused(value.properties.get(key)?.value ?? UNKNOWN)
      return [key, property.kind === "object" ? undefined : this.exact(property)] as const
    })
    if (entries.some(([, known]) => !known)) return undefined
    return { value: Object.fromEntries(entries.map(([key, known]) => [key, known?.value])) }
  }

  /** Whether the current path has found a sample in a list or a table of the code's, where no payload is. */
  isContradicted(): boolean {
    return [...this.taints.values()].some(({ origin }) => isFinite(origin.fact.value))
  }

  private text(text: string): Value {
    const { tracked, anyText } = this.request
    if (!text.includes(tracked)) return literal(text)
    spend(text.length >> 4)
    return remember(this.taints, text, () => {
      const sample = text === anyText ? undefined : text
      const known: Constraints = { type: "string", defined: true, truthy: true, sample }
      return amended(sourceTaint(undefined), { known })
    })
  }
}

const boxed = (value: string | undefined): { value: string } | undefined => (value ? { value } : undefined)
