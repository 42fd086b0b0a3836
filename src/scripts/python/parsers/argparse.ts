import type { Site } from "../../../evaluate/domain/code.js"
import { anyOf, mapOptions } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  FALSE,
  literal,
  NULL,
  type ObjectValue,
  POSITIVE,
  SOME_BOOLEAN,
  SOME_STRING,
  stringOf,
  TRUE,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { entriesOf } from "../../../evaluate/runtime/iteration.js"
import { findProperty } from "../../../evaluate/runtime/properties.js"
import { setEntry } from "../../../evaluate/runtime/stores.js"
import { flatMapItems } from "../../../evaluate/runtime/walking.js"
import { raise, returns } from "../library/shared.js"
import { systemValue } from "../library/system.js"
import {
  alternativesOf,
  apiNameOf,
  attributesOf,
  isClass,
  isText,
  slot,
  slotIn,
  tuple,
  valuesIn,
} from "../runtime/kinds.js"
import type { Arguments, Body, Method, Python, Table, TypeTables } from "../runtime/python.js"
import { setItem } from "../runtime/subscripts.js"
import {
  amongChoices,
  declaration,
  forEachReading,
  namesIn,
  noteUnplaced,
  type Receiver,
  settingOf,
  valueOf,
} from "./values.js"
import type { Command, Level } from "./words.js"

// argparse, and optparse, whose options are declared in the same way.

interface Argument extends Receiver {
  readonly declared: Value
  /** `extend` and the like, or a class of the project. */
  readonly action: Value | undefined
}

const COUNTS: Record<string, [least: number, most: number]> = { "?": [0, 1], "*": [0, Infinity], "+": [1, Infinity] }
const TAKES_NOTHING = /^(?:store_(?:true|false|const)|append_const|count|help|version|argparse\.BooleanOptionalAction)$/

function countOf(nargs: Value | undefined, action: string): [least: number, most: number] {
  if (TAKES_NOTHING.test(action)) return [0, 0]
  const count = nargs ? constantOf(nargs) : 1
  return typeof count === "number" ? [count, count] : (COUNTS[String(count)] ?? [0, Infinity])
}

function argumentOf(python: Python, declared: Value, parser: Value, site: Site): Argument {
  const setting = (name: string): Value | undefined => settingOf(python, declared, name)
  const [names, nargs, type] = [namesIn(declared), setting("nargs"), setting("type")]
  const action = stringOf(setting("action")) ?? apiNameOf(setting("action")) ?? "store"
  const isSwitch = action === "argparse.BooleanOptionalAction"
  const flags = names
    .filter((each) => each.startsWith("-"))
    .flatMap((flag) => (isSwitch ? [flag, `--no${flag.slice(1)}`] : flag))
  const spelling = flags.find((flag) => flag.startsWith("--")) ?? flags[0]
  const name = stringOf(setting("dest")) ?? spelling?.replace(/^-+/, "").replaceAll("-", "_") ?? names[0] ?? ""
  const [least, most] = countOf(nargs, action)
  // optparse names its types.
  const maker =
    type && isText(type)
      ? /^(?:int|float)$/.test(stringOf(type) ?? "")
        ? python.api(`builtins.${stringOf(type)}`)
        : undefined
      : type
  const typed = (word: Value): Value => (maker ? python.invoke(maker, [word], site) : word)
  const bare: Record<string, Value> = { store_true: TRUE, store_false: FALSE, count: POSITIVE }
  const isList = nargs !== undefined && stringOf(nargs) !== "?" && most > 0
  const unset =
    { store_true: FALSE, store_false: TRUE }[action] ??
    (isList && !flags.length ? python.machine.array([], site) : NULL)
  return {
    declared,
    action: setting("action"),
    name,
    // A name that is not constant can only be an option that no known word sets.
    flags: names.length ? flags : ["\0"],
    least,
    most,
    takesRest: /REMAINDER|^\.\.\.$/.test(apiNameOf(nargs) ?? stringOf(nargs) ?? ""),
    collects: /^(?:append|extend)/.test(action),
    isList,
    convert: (word) => amongChoices(python, typed(word), setting("choices"), site),
    bare: (flag) =>
      isSwitch
        ? flag
          ? literal(!flag.startsWith("--no-"))
          : SOME_BOOLEAN
        : (bare[action] ?? setting("const") ?? NULL),
    fallback: () => {
      const preset = findProperty(slot(parser, "defaults") as ObjectValue, name)?.value ?? setting("default") ?? unset
      return python.machine.forEachOption(preset, (value) => (isText(value) ? typed(value) : value))
    },
  }
}

function commandOf(python: Python, parser: ObjectValue, site: Site): Command<Argument> {
  const children = entriesOf(python.machine, slot(parser, "commands"), site).flatMap(({ key, value }) =>
    alternativesOf(value)
      .filter((child) => child.kind === "object")
      .map((child) => [stringOf(key) ?? "", () => commandOf(python, child, site)] as const),
  )
  const parameters = valuesIn(slot(parser, "declarations")).map((declared) =>
    argumentOf(python, declared, parser, site),
  )
  return { value: parser, parameters, children: new Map(children) }
}

function store(python: Python, namespace: ObjectValue, level: Level<Argument>, argument: Argument, site: Site): void {
  const { machine } = python
  const { name, action } = argument
  const uses = level.uses.get(argument) ?? []
  const rivals = level.command.parameters.filter(
    (other) => other !== argument && other.name === name && level.uses.has(other),
  )
  if (!uses.length && rivals.length) return
  let value = valueOf(python, argument, uses, site)
  if (stringOf(action) === "extend" && argument.isList && uses.length)
    value = machine.array(
      flatMapItems(machine, python.items(value, site), site, (list) => python.items(list, site)),
      site,
    )
  const earlier = rivals.length || uses.length === 0 ? findProperty(namespace, name)?.value : undefined
  setEntry(machine, namespace, literal(name), earlier ? anyOf([earlier, value]) : value, site)
  if (!action || !isClass(action) || !uses.length) return
  const own = python.call(action, python.argumentsAt(site, [UNKNOWN], { dest: literal(name) }))
  python.invoke(own, [level.command.value, namespace, value, SOME_STRING], site)
}

function namespaceOf(python: Python, levels: readonly Level<Argument>[], args: Arguments): ObjectValue {
  const { machine } = python
  const given = args.given(1, "namespace")
  const namespace = given?.kind === "object" ? given : python.make("namespace", args)
  for (const level of levels) {
    const parser = level.command.value
    python.invokeMethod(attributesOf(namespace), "update", [slot(parser, "defaults")], args)
    for (const argument of level.command.parameters) store(python, namespace, level, argument, args)
    const chosen = slotIn(parser, "command name")
    if (chosen) setEntry(machine, namespace, chosen, level.next === undefined ? NULL : literal(level.next), args)
  }
  return namespace
}

const parse =
  (keepsExtras: boolean): Method<ObjectValue> =>
  (python, parser, args) =>
    forEachReading(python, commandOf(python, parser, args), args.at(0, "args"), args, (levels) => {
      const namespace = namespaceOf(python, levels, args)
      const extras = python.machine.array(
        levels.flatMap((level) => level.extras),
        args,
      )
      if (keepsExtras || slotIn(parser, "keeps operands")) return tuple(python, [namespace, extras], args)
      noteUnplaced(python, levels, args)
      return namespace
    })

function newParser(python: Python, args: Arguments): ObjectValue {
  const { machine } = python
  const parents = valuesIn(args.keyword("parents"))
  const defaults = machine.object(args)
  for (const parent of parents) python.invokeMethod(defaults, "update", [slot(parent, "defaults")], args)
  const declarations = machine.array(
    parents.flatMap((parent) => valuesIn(slot(parent, "declarations"))),
    args,
  )
  return python.make("parser", args, { declarations, defaults, commands: machine.object(args) })
}

/** `FileType("r")` opens the file that a word names, or standard input for `-`. */
export const openWord: Body = (python, args, [mode = literal("r")]) =>
  mapOptions(args.first, (word) =>
    stringOf(word) === "-"
      ? systemValue(python, "sys.stdin", args)
      : python.invoke(python.api("builtins.open"), [word, mode], args),
  )

export const argparseFunctions = (): Table<Body> => ({
  "argparse.ArgumentParser configargparse.ArgumentParser": newParser,
  "optparse.OptionParser": (python, args) => {
    const parser = newParser(python, args)
    python.setSlot(parser, "keeps operands", TRUE)
    return parser
  },
  "argparse.FileType": (python, args) => python.native(openWord, args.at(0, "mode") ?? literal("r")),
})

export const argparseTypes = (): TypeTables => ({
  parser: {
    "add_argument add_option": (python, parser, args) => {
      python.invokeMethod(slot(parser, "declarations"), "append", [declaration(python, args)], args)
      return UNKNOWN
    },
    "add_argument_group add_mutually_exclusive_group add_option_group": (_, parser) => parser,
    set_defaults: (python, parser, args) => python.callMethod(slot(parser, "defaults"), "update", args),
    add_subparsers: (python, parser, args) => {
      const name = args.keyword("dest")
      if (name) python.setSlot(parser, "command name", name)
      return python.make("subparsers", args, { commands: slot(parser, "commands") })
    },
    "parse_args parse_intermixed_args": parse(false),
    "parse_known_args parse_known_intermixed_args": parse(true),
    "error exit": (python, _, args) => raise(python, args),
    "print_help print_usage format_help format_usage": returns(SOME_STRING),
  },
  subparsers: {
    add_parser: (python, subparsers, args) => {
      const parser = newParser(python, args)
      for (const name of [args.at(0, "name") ?? UNKNOWN, ...valuesIn(args.keyword("aliases"))])
        setItem(python, slot(subparsers, "commands"), name, parser, args)
      return parser
    },
  },
})
