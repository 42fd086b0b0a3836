import type { Assignment, ArrayValue as ArrayLiteral, Word } from "unbash"
import type { Site } from "../../evaluate/domain/code.js"
import { concat, partsOf, textOf } from "../../evaluate/domain/concat.js"
import { flatItems, repeated, thinnedOut } from "../../evaluate/domain/items.js"
import { hasTaint } from "../../evaluate/domain/text-taints.js"
import { anyOf, mapOptions } from "../../evaluate/domain/union.js"
import {
  EMPTY_STRING,
  type Item,
  literal,
  optionsOf,
  SOME_NUMBER,
  stringOf,
  TRUE,
  type Value,
} from "../../evaluate/domain/values.js"
import { getComputed } from "../../evaluate/runtime/members.js"
import { push, setMember } from "../../evaluate/runtime/stores.js"
import { traced } from "../../evaluate/runtime/traces.js"
import { dropLead, leadOf } from "../options.js"
import { numberOf } from "./arithmetic.js"
import { itemsIn } from "./lookup.js"
import type { Shell } from "./shell.js"
import { reportSubscript } from "./sinks.js"
import { asText, mapItems } from "./texts.js"
import { UNSET } from "./variables.js"
import { fieldsOfWord, itemsOfWord, textOfWord } from "./words.js"

const NUMBER_ATTRIBUTE = literal("-i")

/** An assignment whose words have been expanded. */
export interface Assigned {
  readonly name: string
  readonly key?: Value
  /** A string, or the items between brackets. Absent where a name is only declared. */
  readonly value?: Value | readonly Entry[]
  readonly appends?: boolean
  readonly site: Site
}

/** One of the things between the brackets of `name=(…)`. */
interface Entry {
  readonly key?: Value
  readonly item: Item
}

const isList = (value: Assigned["value"]): value is readonly Entry[] => Array.isArray(value)

function entriesOf(shell: Shell, word: Word): Entry[] {
  if (!/^\[.*\]=/s.test(word.text)) return itemsOfWord(shell, word).map((item) => ({ item }))
  const parts = partsOf(textOfWord(shell, word))
  const at = parts.findIndex((part) => typeof part === "string" && part.includes("]="))
  const middle = parts[at]
  if (typeof middle !== "string") return [{ item: textOf(parts) }]
  const cut = middle.indexOf("]=")
  return [
    {
      key: dropLead(textOf([...parts.slice(0, at), middle.slice(0, cut)]), 1),
      item: textOf([middle.slice(cut + 2), ...parts.slice(at + 1)]),
    },
  ]
}

export function expandAssignment(shell: Shell, node: Assignment): Assigned {
  const expand = (value: Word | ArrayLiteral): Assigned["value"] =>
    value.type === "Word" ? textOfWord(shell, value) : value.elements.flatMap((word) => entriesOf(shell, word))
  return {
    name: node.name,
    key: node.index && textOfWord(shell, node.index),
    value: expand(node.value),
    appends: node.append,
    site: shell.siteOf(node),
  }
}

const withStep = (value: Value, { name, site }: Assigned): Value =>
  traced(value, site, () => `It goes into \`${name}\``)

/** Changes a list or a table in place. Any other value first becomes a list. */
function changeHolder(
  shell: Shell,
  { name, site }: Assigned,
  change: (holder: Value & { kind: "array" | "object" }) => void,
): void {
  const { machine, variables } = shell
  machine.forEachOption(variables.get(name), (old) => {
    const holder = old.kind === "array" || old.kind === "object" ? old : machine.array(itemsIn(shell, old), site)
    if (holder !== old) variables.set(name, holder)
    change(holder)
    return TRUE
  })
}

function setElement(shell: Shell, holder: Value, key: Value, value: Value, site: Site, appends = false): void {
  const index = holder.kind === "object" ? key : numberOf(shell, key, site)
  const at = holder.kind === "array" && Number(index.kind === "literal" ? index.value : -1) < 0 ? SOME_NUMBER : index
  setMember(
    shell.machine,
    holder,
    at,
    appends ? concat(asText(getComputed(shell.machine, holder, at, site)), value) : value,
    site,
  )
}

function assignList(shell: Shell, assigned: Assigned, entries: readonly Entry[]): void {
  const { machine, variables } = shell
  const { name, site, appends } = assigned
  const isTable = optionsOf(variables.get(name)).some(({ value }) => value.kind === "object")
  if (!appends) variables.set(name, isTable ? machine.object(site) : machine.array([], site))
  changeHolder(shell, assigned, (holder) => {
    for (const { key, item } of entries) {
      const items = mapItems([item], (each) => withStep(each, assigned))
      if (holder.kind === "array" && !key) push(machine, holder, items)
      else for (const each of flatItems(items)) setElement(shell, holder, key ?? anyOf([each, SOME_NUMBER]), each, site)
    }
  })
}

export function assign(shell: Shell, assigned: Assigned): void {
  const { variables } = shell
  const { name, key, value, appends, site } = assigned
  if (value === undefined) return
  if (isList(value)) return assignList(shell, assigned, value)
  const text = withStep(value, assigned)
  const isHolder = optionsOf(variables.get(name)).some(
    ({ value: old }) => old.kind === "array" || old.kind === "object",
  )
  if (key ?? isHolder)
    return changeHolder(shell, assigned, (holder) =>
      setElement(shell, holder, key ?? literal("0"), text, site, appends),
    )
  const stored = mapOptions(variables.attributeOf(name), (attribute) => {
    if (stringOf(attribute) !== NUMBER_ATTRIBUTE.value)
      return appends ? concat(asText(variables.get(name)), text) : text
    const number = numberOf(shell, text, site)
    return appends ? SOME_NUMBER : number
  })
  variables.set(name, stored)
}

/** Assigns to the variable that a word names, as `read` and `printf -v` do. */
export function assignNamed(shell: Shell, names: Value, value: Assigned["value"], site: Site): void {
  reportSubscript(shell, names, site)
  shell.machine.forEachOption(names, (option) => {
    const [, name, key] = /^(\w+)(?:\[(.*)\])?$/s.exec(stringOf(option) ?? "") ?? []
    if (name) assign(shell, { name, key: key === undefined ? undefined : literal(key), value, site })
    else if (value && !isList(value) && hasTaint(value)) {
      // A name that is computed may be that of any variable which starts as it does.
      const lead = /^\w*/.exec(leadOf(option))?.[0] ?? ""
      const written = new Set(shell.context.source.text.match(/(?<=\$\{?)[a-z_]\w*/gi))
      for (const each of [...written].filter((known) => known.startsWith(lead)))
        shell.state.perhaps(() =>
          assign(shell, { name: each, key: leadOf(option).includes("[") ? SOME_NUMBER : undefined, value, site }),
        )
    }
    return TRUE
  })
}

/** A word of `declare` that is no assignment to the parser, such as `"$name=$value"`. */
function assignedBy(shell: Shell, word: Value, site: Site): Assigned[] {
  const [whole, name, equals] = /^(\w+)(\+?=|$)/.exec(leadOf(word)) ?? []
  if (whole && name && (equals || word.kind === "literal"))
    return [{ name, value: equals ? dropLead(word, whole.length) : undefined, appends: equals === "+=", site }]
  const parts = partsOf(word)
  const at = parts.findIndex((part) => typeof part === "string" && part.includes("="))
  const middle = parts[at]
  if (typeof middle !== "string") assignNamed(shell, word, word, site)
  else {
    const cut = middle.indexOf("=")
    assignNamed(
      shell,
      textOf([...parts.slice(0, at), middle.slice(0, cut)]),
      textOf([middle.slice(cut + 1), ...parts.slice(at + 1)]),
      site,
    )
  }
  return []
}

/** `declare`, `typeset`, `local`, `export` and `readonly`. */
export function declare(shell: Shell, command: string, args: readonly (Word | Assignment)[], site: Site): Value {
  const { machine, variables } = shell
  const isFlag = (arg: Word | Assignment): boolean => arg.type === "Word" && /^[-+]/.test(arg.text)
  const flags = args
    .filter(({ text }) => text.startsWith("-"))
    .map(({ text }) => text)
    .join("")
  const isLocal = /^(?:local|declare|typeset)$/.test(command) && !flags.includes("g")
  // All the words are expanded before the first is assigned.
  const all = args.flatMap((arg) => {
    if (arg.type === "Assignment") return expandAssignment(shell, arg)
    return isFlag(arg) ? [] : flatItems(fieldsOfWord(shell, arg)).flatMap((word) => assignedBy(shell, word, site))
  })
  for (const assigned of /[fFp]/.test(flags) ? [] : all) {
    const { name, value } = assigned
    if (isLocal) variables.localize(name)
    if (command === "export" || flags.includes("x")) variables.exported.add(name)
    if (flags.includes("i")) variables.setAttribute(name, NUMBER_ATTRIBUTE)
    if (flags.includes("A") && !optionsOf(variables.get(name)).some((old) => old.value.kind === "object"))
      variables.set(name, machine.object(site))
    if (flags.includes("n") && command !== "export" && value && !isList(value)) {
      reportSubscript(shell, value, site)
      if (optionsOf(value).some((target) => target.value.kind !== "literal") && variables.taints().length)
        shell.process.gap(
          site,
          `The variable that \`${name}\` refers to is computed, so model text may pass through it unseen.`,
        )
      variables.setAttribute(name, value)
    } else assign(shell, assigned)
  }
  return TRUE
}

export function unset(shell: Shell, words: readonly Item[], site: Site): Value {
  const names = flatItems(words)
  const flags = names
    .map((word) => stringOf(word) ?? "")
    .filter((word) => word.startsWith("-"))
    .join("")
  for (const word of names) {
    reportSubscript(shell, word, site)
    const [, name, bracket] = /^(\w+)(\[|$)/.exec(leadOf(word)) ?? []
    if (!name || (!bracket && word.kind !== "literal")) continue
    if (flags.includes("f")) shell.state.write(shell.functionNamed(name), UNSET)
    else if (flags.includes("n")) shell.variables.setAttribute(name, UNSET)
    else if (!bracket) shell.variables.set(name, UNSET)
    else
      changeHolder(shell, { name, site }, (holder) => {
        if (holder.kind === "array")
          shell.state.write(holder.items, [...thinnedOut(holder.items.value), repeated(EMPTY_STRING)])
      })
  }
  return TRUE
}
