import { amended, flatMap } from "../../util/quick.js"
import type { Site } from "../domain/code.js"
import { taintThrough } from "../domain/heap.js"
import { flatItems, repeated } from "../domain/items.js"
import { taintsInText } from "../domain/union.js"
import {
  EMPTY_STRING,
  type Item,
  literal,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../domain/values.js"
import type { Machine } from "../machine.js"
import { globalNamed } from "../runtime/api-names.js"
import { isIndex } from "../runtime/members.js"
import { toText } from "../runtime/to-text.js"
import { characterAt } from "./text/changes.js"
import { piecesOf } from "./text/split.js"
import { parameterEntries, urlPart } from "./urls.js"
import { schemaMember } from "./zod/methods.js"

// The members and items of built-in values that are not plain objects or arrays.

function textMember(machine: Machine, text: Value, key: Value): Value {
  const name = key.kind === "literal" ? String(key.value) : undefined
  if (name === undefined || isIndex(name))
    return characterAt(toText(machine, text), name === undefined ? key : literal(Number(name)))
  if (name !== "length")
    return name in String.prototype
      ? globalNamed(machine, `String.prototype.${name}`)
      : text.kind === "unknown"
        ? UNKNOWN
        : UNDEFINED
  const constant = stringOf(text)
  return constant === undefined ? amended(SOME_NUMBER, { lengthOf: text }) : literal(constant.length)
}

export function builtInMember(machine: Machine, value: Value, key: Value, site: Site): Value {
  const name = stringOf(key)
  switch (value.kind) {
    case "literal":
    case "text":
    case "taint":
    case "unknown":
      return machine.task.replay?.member(value, key) ?? textMember(machine, value, key)
    case "schema":
      return name === undefined ? UNKNOWN : schemaMember(machine, value.schema, name)
    case "regex":
      return name === "source" ? literal(value.pattern) : UNKNOWN
    case "object":
      if (value.builtIn === "Map") return name === "size" ? SOME_NUMBER : UNKNOWN
      if (value.builtIn === "RegExp") return name === "source" || name === undefined ? toText(machine, value) : UNKNOWN
      return name === undefined ? (taintThrough([value], "member") ?? UNKNOWN) : urlPart(machine, value, name, site)
    default:
      return UNKNOWN
  }
}

export function builtInItems(machine: Machine, value: Value, site: Site): readonly Item[] {
  if (value.kind === "object") return parameterEntries(machine, value, site)
  const exact = machine.task.replay?.characters(value)
  if (exact) return exact
  if (value.kind === "literal") return stringOf(value) ? [repeated(SOME_STRING)] : []
  if (value.kind === "taint") return piecesOf(machine, value, EMPTY_STRING).slice(-1)
  const characters = flatMap(taintsInText(value), (taint) =>
    flatItems(piecesOf(machine, taint, EMPTY_STRING).slice(-1)),
  )
  return [SOME_STRING, ...characters].map(repeated)
}
