import type { ParameterDefaultOperation, ParameterExpansionPart, ParameterOperation, Word } from "unbash"
import type { Site } from "../../evaluate/domain/code.js"
import { anyItem, flatItems, isFixed, itemAt, itemsFrom, repeated, thinnedOut } from "../../evaluate/domain/items.js"
import { decided, judge, MAYBE, NO, type Outcomes, truthOf, YES } from "../../evaluate/domain/outcomes.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { anyOf, mapOptions } from "../../evaluate/domain/union.js"
import {
  constantOf,
  EMPTY_STRING,
  FALSE,
  type Item,
  literal,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  type Value,
} from "../../evaluate/domain/values.js"
import { recased, sliced } from "../../evaluate/library/text/changes.js"
import { decoded } from "../../evaluate/library/text/codecs.js"
import { getComputed } from "../../evaluate/runtime/members.js"
import { numberOf } from "./arithmetic.js"
import { removed, substituted } from "./edits.js"
import { countOf, itemsIn, parameterNamed, positionals } from "./lookup.js"
import type { Pattern } from "./patterns.js"
import type { Shell } from "./shell.js"
import { reportCommand, reportSubscript } from "./sinks.js"
import { asText, madeFrom, mapItems, shellQuoted } from "./texts.js"
import { UNSET } from "./variables.js"

/** One string, or the words of `$@` or of an array. `$*` has them `joined` where it stands in quotes. */
export type Expansion = Value | { readonly kind: "list"; readonly items: readonly Item[]; readonly joined: boolean }

/** Expands the words inside `${…}`. It is passed in because words hold parameters too. */
export interface Words {
  text(word: Word): Value
  pattern(word: Word): Pattern
  /** Keeps the fields of a word apart, as those of `"$@"` in `${1+"$@"}`. */
  expansion(word: Word): Expansion
}

const list = (items: readonly Item[], mark: string): Expansion => ({ kind: "list", items, joined: mark === "*" })

export const simpleParameter = (shell: Shell, name: string): Expansion =>
  name === "@" || name === "*" ? list(positionals(shell), name) : parameterNamed(shell, name)

function itemNumbered(items: readonly Item[], index: Value): Value {
  return mapOptions(index, (option) => {
    const at = constantOf(option)
    if (typeof at === "number" && (at >= 0 || isFixed(items)))
      return refresh(itemAt(items, at < 0 ? items.length + at : at))
    return items.length ? refresh(anyOf([anyItem(items), UNSET])) : UNSET
  })
}

function elementOf(shell: Shell, holder: Value, key: Value, site: Site): Value {
  return mapOptions(holder, (option) => {
    if (option.kind === "object") return getComputed(shell.machine, option, key, site)
    const index = numberOf(shell, key, site)
    return option.kind === "unknown" ? option : itemNumbered(itemsIn(shell, option), index)
  })
}

/** `${!name}`: the parameter that a text names. */
function indirect(shell: Shell, names: Value, site: Site): Expansion {
  const [, array, mark = "@"] = /^(?:(\w+)\[([@*])\]|[@*])$/.exec(stringOf(names) ?? "") ?? [undefined, undefined, ""]
  if (mark) return list(array ? itemsIn(shell, shell.variables.get(array)) : positionals(shell), mark)
  reportSubscript(shell, names, site)
  return mapOptions(names, (name) => {
    if (/^\w+$/.test(stringOf(name) ?? "")) return parameterNamed(shell, stringOf(name) ?? "")
    return anyOf([
      SOME_STRING,
      ...flatItems(positionals(shell)),
      ...shell.variables.taints().map((taint) => refresh(taint)),
    ])
  })
}

function baseOf(
  shell: Shell,
  { parameter, prefix, index }: ParameterExpansionPart,
  words: Words,
  site: Site,
): Expansion {
  if (index && /^[@*]$/.test(index.text))
    return list(itemsIn(shell, parameterNamed(shell, parameter), prefix === "!"), index.text)
  const value = index
    ? elementOf(shell, parameterNamed(shell, parameter), words.text(index), site)
    : simpleParameter(shell, parameter)
  return prefix === "!" && value.kind !== "list" ? indirect(shell, asText(value), site) : value
}

const isSet = (value: Value): Outcomes =>
  judge(value, (option) =>
    option.kind === "literal" ? decided(option.value !== undefined) : option.kind === "unknown" ? MAYBE : YES,
  )

/** `${name:-word}`, `${name:=word}`, `${name:+word}` and `${name:?}`. */
function withDefault(
  shell: Shell,
  name: string,
  base: Expansion,
  { operator, operand }: ParameterDefaultOperation,
  words: Words,
): Expansion {
  if (base.kind === "list" || /\$\{?@|\[@\]/.test(operand.text)) {
    const items = base.kind === "list" ? base.items : stringOf(asText(base)) === "" ? [] : [base]
    const isThere = items.some((item) => item.kind !== "segment") ? YES : items.length ? MAYBE : NO
    if (operator.endsWith("+")) return isThere.yes ? words.expansion(operand) : list([], "@")
    if (!isThere.no || operator.endsWith("?")) return base
    const other = words.expansion(operand)
    return list([...items, ...(other.kind === "list" ? other.items : [other])], "@")
  }
  const otherwise = (): Value => {
    const value = operator.endsWith("+") ? EMPTY_STRING : words.text(operand)
    if (operator.endsWith("=")) shell.variables.set(name, value)
    return operator.endsWith("?") ? (shell.exit(FALSE), value) : value
  }
  const present = operator.startsWith(":") ? truthOf(asText(base)) : isSet(base)
  return shell.machine.branch(
    present,
    () => (operator.endsWith("+") ? words.text(operand) : asText(refresh(base))),
    otherwise,
  )
}

function slice(
  base: Expansion,
  isPositional: boolean,
  offset: Value,
  length: Value | undefined,
  site: Site,
): Expansion {
  const [start, count] = [constantOf(offset), length ? constantOf(length) : Infinity]
  const isKnown = typeof start === "number" && typeof count === "number"
  if (base.kind !== "list") {
    const end = isKnown && (count < 0 || start >= 0) ? literal(count < 0 ? count : start + count) : SOME_NUMBER
    return sliced(
      asText(base),
      [offset.kind === "literal" ? offset : SOME_NUMBER, ...(length ? [end] : [])],
      "slice",
      `@${site.node.pos}`,
    )
  }
  const items = isPositional ? [SOME_STRING, ...base.items] : base.items
  if (isKnown && isFixed(items)) return { ...base, items: items.slice(start).slice(0, count) }
  return { ...base, items: isKnown && start >= 0 ? itemsFrom(items, start) : thinnedOut(base.items) }
}

function transformed(shell: Shell, text: Value, letter: string, site: Site): Value {
  if (letter === "Q") return shellQuoted(text)
  if (/[LUu]/.test(letter)) return recased(text, letter === "L" ? "toLowerCase" : "toUpperCase")
  // A prompt string has its command substitutions run.
  if (letter === "P" && hasTaint(text)) reportCommand(shell, [literal("eval"), text], site)
  return letter === "E" ? decoded(text, "backslash", "\\") : madeFrom([text], `@${letter}`)
}

function changeOf(shell: Shell, operation: ParameterOperation, words: Words, site: Site): (text: Value) => Value {
  const { machine } = shell
  switch (operation.type) {
    case "Remove": {
      const pattern = words.pattern(operation.operand)
      return (text) => removed(machine, text, operation.operator, pattern, site)
    }
    case "Replace": {
      const [pattern, replacement] = [words.pattern(operation.pattern), words.text(operation.replacement)]
      return (text) => substituted(machine, text, operation.operator, pattern, replacement, site)
    }
    case "CaseModification": {
      const isWhole = operation.operator.length > 1 && !operation.operand
      const how = operation.operator.startsWith(",") ? "toLowerCase" : "toUpperCase"
      return (text) => (isWhole || hasTaint(text) ? recased(text, how) : SOME_STRING)
    }
    case "Transform":
      return (text) => transformed(shell, text, operation.operand.value, site)
    default:
      return (text) => madeFrom([text], `expansion @${site.node.pos}`)
  }
}

export function expandParameter(shell: Shell, part: ParameterExpansionPart, words: Words): Expansion {
  const { parameter, prefix, operation } = part
  const site = shell.siteOf(part)
  if (operation?.type === "Names") {
    const names = shell.variables.names().filter((name) => name.startsWith(parameter))
    return list([...names.map(literal), repeated(SOME_STRING)], operation.operator)
  }
  const base = baseOf(shell, part, words, site)
  if (prefix === "#") {
    if (base.kind === "list")
      return part.index ? countOf(shell, parameterNamed(shell, parameter)) : parameterNamed(shell, "#")
    return mapOptions(asText(base), (text) =>
      text.kind === "literal" ? literal(String(text.value).length) : SOME_NUMBER,
    )
  }
  if (!operation) return base
  if (operation.type === "Default") return withDefault(shell, parameter, base, operation, words)
  if (operation.type === "Slice") {
    const number = (word: Word): Value => numberOf(shell, words.text(word), site)
    return slice(base, !part.index, number(operation.offset), operation.length && number(operation.length), site)
  }
  const change = changeOf(shell, operation, words, site)
  return base.kind === "list" ? { ...base, items: mapItems(base.items, change) } : change(asText(base))
}
