import type { Site } from "../../../evaluate/domain/code.js"
import { concat } from "../../../evaluate/domain/concat.js"
import { anyItem, repeated } from "../../../evaluate/domain/items.js"
import { textShapes } from "../../../evaluate/domain/shapes.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import { anyOf } from "../../../evaluate/domain/union.js"
import { type Item, literal, SOME_STRING, type Value } from "../../../evaluate/domain/values.js"
import { entriesOf } from "../../../evaluate/runtime/iteration.js"
import { isDict, isSequence, present, slot, typeOfArray } from "../runtime/kinds.js"
import type { Arguments, Body, Method, Python, Table, TypeTables } from "../runtime/python.js"
import { item, itemOfList } from "../runtime/subscripts.js"
import { formatted } from "../runtime/texts.js"
import { textAt } from "./shared.js"

/** The values that a template's fields can name. */
interface Fields {
  readonly items: readonly Item[]
  readonly named: Value | undefined
}

/** Gives the text for one field, whose parts are the groups of the pattern. `next` gives the next positional value. */
type Filler = (groups: readonly (string | undefined)[], next: () => Value) => Value | string

/** A part of the template that is not constant may hold fields too, so each value may then stand anywhere. */
function filledIn(python: Python, template: Value, pattern: RegExp, fields: Fields, site: Site, fill: Filler): Value {
  const { items, named } = fields
  const shapes = textShapes(template).map((shape) => {
    const pieces: (Value | string)[] = []
    let [index, isExact, isFilled] = [0, true, false]
    const next = (): Value => present(python, isExact ? itemOfList(items, literal(index++), site) : anyItem(items))
    for (const part of shape) {
      if (typeof part !== "string") {
        pieces.push(part)
        isExact = false
        continue
      }
      let done = 0
      for (const match of part.matchAll(pattern)) {
        pieces.push(part.slice(done, match.index), fill(match, next))
        done = match.index + match[0].length
        isFilled = true
      }
      pieces.push(part.slice(done))
    }
    if (isExact || (isFilled && !shape.some((part) => typeof part !== "string" && part.kind === "unknown")))
      return concat(...pieces)
    const values = [anyItem(items), ...(named ? entriesOf(python.machine, named, site).map(({ value }) => value) : [])]
    const unplaced = values.map((value) => python.text(value, site)).filter(hasTaint)
    return concat(...pieces, ...unplaced.flatMap((text) => [text, SOME_STRING]))
  })
  return anyOf(shapes)
}

const PERCENT_FIELD = /%(?:\(([^)]*)\))?[-+ #0]*(\*|\d+)?(?:\.(?:\*|\d+))?([a-zA-Z%])/g

/** `template % values`. */
export function percentFormatted(python: Python, template: Value, values: Value, site: Site): Value {
  return python.machine.forEachOption(values, (given) => {
    const isTuple = isSequence(given) && !(given.kind === "array" && typeOfArray(given) === "list")
    const items = isTuple ? python.items(given, site) : given.kind === "api" ? [repeated(given)] : [given]
    const fields = { items, named: isDict(given) ? given : undefined }
    return filledIn(python, template, PERCENT_FIELD, fields, site, ([, name, width, type = ""], next) => {
      if (type === "%") return "%"
      if (width === "*") next()
      const value = name === undefined ? next() : item(python, given, literal(name), site)
      return /[sc]/.test(type)
        ? python.text(value, site)
        : formatted(python, value, /[ra]/.test(type) ? "!r" : ":d", site)
    })
  })
}

const BRACE_FIELD = /\{\{|\}\}|\{(\w*)((?:\.\w+|\[[^\]]*\])*)((?:![rsa])?(?::(?:[^{}]|\{\w*\})*)?)\}/g

function braceFormatted(python: Python, template: Value, fields: Fields, site: Site): Value {
  const { items, named } = fields
  return filledIn(python, template, BRACE_FIELD, fields, site, ([whole = "", name, path = "", how = ""], next) => {
    if (name === undefined) return whole.charAt(0)
    const keyOf = (text: string): Value => literal(/^\d+$/.test(text) ? Number(text) : text)
    let value = /^\d/.test(name)
      ? present(python, itemOfList(items, keyOf(name), site))
      : name && named
        ? item(python, named, literal(name), site)
        : next()
    for (const [, attribute, key = ""] of path.matchAll(/\.(\w+)|\[([^\]]*)\]/g))
      value = attribute ? python.attribute(value, attribute, site) : item(python, value, keyOf(key), site)
    // A width such as `{:{}}` uses up a value of its own.
    if (how.includes("{}")) next()
    return formatted(python, value, how, site)
  })
}

function keywordsAsDict(python: Python, args: Arguments, ...others: Value[]): Value {
  const dict = python.machine.object(args)
  for (const source of others) python.invokeMethod(dict, "update", [source], args)
  python.callMethod(dict, "update", args.with([]))
  return dict
}

export const formattingMethods = (): Table<Method> => ({
  format: (python, text, args) => braceFormatted(python, text, { ...args, named: keywordsAsDict(python, args) }, args),
  format_map: (python, text, args) => braceFormatted(python, text, { items: [], named: args.first }, args),
})

export const formattingFunctions = (): Table<Body> => ({
  "string.Template": (python, args) => python.make("template", args, { template: textAt(python, args) }),
})

export const formattingTypes = (): TypeTables => ({
  template: {
    "substitute safe_substitute": (python, template, args) => {
      const named = keywordsAsDict(python, args, ...args.values)
      const fill: Filler = ([, bare, braced = bare]) =>
        braced ? python.text(item(python, named, literal(braced), args), args) : "$"
      return filledIn(python, slot(template, "template"), /\$(?:\$|(\w+)|\{(\w+)\})/g, { items: [], named }, args, fill)
    },
  },
})
