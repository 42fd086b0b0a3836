import type { Site } from "../../../evaluate/domain/code.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import { anyOf } from "../../../evaluate/domain/union.js"
import {
  constantOf,
  FALSE,
  isNullish,
  literal,
  NULL,
  type ObjectValue,
  POSITIVE,
  SOME_BOOLEAN,
  SOME_NUMBER,
  stringOf,
  TRUE,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { entriesOf } from "../../../evaluate/runtime/iteration.js"
import { findProperty, initProperty, staticsOf } from "../../../evaluate/runtime/properties.js"
import { setEntry } from "../../../evaluate/runtime/stores.js"
import { entryOr } from "../library/dicts.js"
import { transparent } from "../library/functional.js"
import { accepted, firstArgument, raise, returns } from "../library/shared.js"
import { systemValue } from "../library/system.js"
import { specialMethod } from "../runtime/classes.js"
import { alternativesOf, apiNameOf, isText, slot, slotIn, valuesIn } from "../runtime/kinds.js"
import type { Arguments, Body, Method, Python, Table, TypeTables } from "../runtime/python.js"
import { setItem } from "../runtime/subscripts.js"
import { openWord } from "./argparse.js"
import {
  amongChoices,
  declaration,
  forEachReading,
  isSetTo,
  namesIn,
  noteUnplaced,
  type Receiver,
  settingOf,
  valueOf,
} from "./values.js"
import type { Command, Level } from "./words.js"

/** A parameter of a click or a typer command. */
export interface Option extends Receiver {
  readonly declared: Value | undefined
}

const NUMBER_TYPE = /^click\.(?:INT|FLOAT|BOOL|UUID|(?:Int|Float)Range\(\)|DateTime\(\))$/

function converted(python: Python, type: Value | undefined, word: Value, site: Site): Value {
  const name = apiNameOf(type) ?? ""
  if (NUMBER_TYPE.test(name))
    return (accepted(python, word, { chosen: true }), name === "click.BOOL" ? SOME_BOOLEAN : SOME_NUMBER)
  if (!type || type.kind === "array" || name.startsWith("click.")) return word
  return specialMethod(type, "convert")
    ? python.invokeMethod(type, "convert", [word, UNKNOWN, UNKNOWN], site)
    : python.invoke(type, [word], site)
}

/** The default, or what the caller has put into the option's environment variable. */
export function withVariable(
  python: Python,
  declared: Value | undefined,
  preset: Value,
  convert: Receiver["convert"],
  site: Site,
): Value {
  const name = settingOf(python, declared, "envvar")
  const set = name && entryOr(python, systemValue(python, "os.environ", site), valuesIn(name)[0] ?? name, NULL, site)
  const value = preset.kind === "function" || preset.kind === "native" ? python.invoke(preset, [], site) : preset
  const all = set ? (hasTaint(set) ? set : anyOf([set, value])) : value
  return python.machine.forEachOption(all, (each) => (isText(each) ? convert(each) : each))
}

function optionOf(python: Python, declared: Value, site: Site): Option {
  const setting = (name: string): Value | undefined => settingOf(python, declared, name)
  const isOperand = stringOf(slot(declared, "kind")) === "argument"
  const names = namesIn(declared)
  const spellings = names
    .filter((each) => each.startsWith("-"))
    .map((each) => each.split("/").map((flag) => flag.trim()))
  const longest = spellings.map(([flag = ""]) => flag).find((flag) => flag.startsWith("--")) ?? spellings[0]?.[0]
  const name = (names.find((each) => !each.startsWith("-")) ?? longest ?? "")
    .replace(/^-+/, "")
    .replaceAll("-", "_")
    .toLowerCase()
  const negations = spellings.flatMap(([, flag]) => flag ?? [])
  const [preset, flagValue, isCounter] = [
    setting("default"),
    setting("flag_value"),
    isSetTo(python, declared, "count", true),
  ]
  const isFlag =
    isSetTo(python, declared, "is_flag", true) || negations.length > 0 || flagValue !== undefined || isCounter
  const count = Number(constantOf(setting("nargs")) ?? (valuesIn(setting("type")).length || 1))
  const isOptional = isOperand && (preset !== undefined || isSetTo(python, declared, "required", false))
  const collects = isSetTo(python, declared, "multiple", true)
  // With no type, that of the default counts.
  const type = setting("type") ?? (typeof constantOf(preset) === "number" ? python.api("click.FLOAT") : undefined)
  const convert = (word: Value): Value => converted(python, type, word, site)
  const unset =
    collects || count < 0
      ? python.machine.array([], site)
      : isCounter
        ? literal(0)
        : isFlag && !flagValue
          ? FALSE
          : NULL
  return {
    declared,
    name,
    flags: isOperand ? [] : spellings.flat(),
    least: isFlag || isOptional ? 0 : count < 0 ? Number(isSetTo(python, declared, "required", true)) : count,
    most: isFlag ? 0 : count < 0 ? Infinity : count,
    collects,
    isList: count !== 1,
    convert,
    bare: (flag) =>
      flagValue ??
      (isCounter
        ? POSITIVE
        : !flag || (preset && !negations.length)
          ? SOME_BOOLEAN
          : literal(!negations.includes(flag))),
    fallback: () => withVariable(python, declared, flagValue && preset ? flagValue : (preset ?? unset), convert, site),
  }
}

/** What the decorators below `@command` have noted on a function. */
const notesOn = (callback: Value, name: string): Value | undefined =>
  callback.kind === "function" ? slotIn(callback.statics, name) : undefined

function commandOf(python: Python, command: ObjectValue, site: Site): Command<Option> {
  const declared = [...valuesIn(notesOn(slot(command, "callback"), "options")), ...valuesIn(slotIn(command, "options"))]
  return {
    value: command,
    parameters: declared.map((each) => optionOf(python, each, site)),
    children: childrenOf(python, command, site, commandOf),
  }
}

export function childrenOf(
  python: Python,
  group: ObjectValue,
  site: Site,
  read: (python: Python, child: ObjectValue, site: Site) => Command<Option>,
): Command<Option>["children"] {
  const children = entriesOf(python.machine, slot(group, "commands"), site).flatMap(({ key, value }) =>
    alternativesOf(value)
      .filter((child) => child.kind === "object")
      .map((child) => [stringOf(key) ?? "", () => read(python, child, site)] as const),
  )
  return new Map(children)
}

const currentContext = (python: Python): Value => slot(python.system, "context")

/** Calls a command's function, with the context first if it has asked for that. */
function callBack(python: Python, callback: Value, args: Arguments): Value {
  const [passes, context] = [stringOf(notesOn(callback, "passes")), currentContext(python)]
  const first = passes === undefined ? [] : [passes ? python.attribute(context, passes, args) : context]
  return python.call(callback, args.with([...first, ...args.items]))
}

function runLevel(python: Python, level: Level<Option>, context: ObjectValue, site: Site): Value {
  const { machine } = python
  const values: Record<string, Value> = {}
  for (const option of level.command.parameters) {
    const uses = level.uses.get(option) ?? []
    const check = settingOf(python, option.declared, "callback")
    const given = valueOf(python, option, uses, site)
    const value =
      check && (uses.length || !isSetTo(python, option.declared, "is_eager", true))
        ? python.invoke(
            check,
            slot(level.command.value, "takes context") === FALSE ? [given] : [context, UNKNOWN, given],
            site,
          )
        : given
    const earlier = values[option.name]
    if (!isSetTo(python, option.declared, "expose_value", false))
      values[option.name] = earlier ? anyOf([earlier, value]) : value
  }
  const fields = {
    params: machine.object(site, values),
    args: machine.array(level.extras, site),
    invoked_subcommand: level.next === undefined ? NULL : literal(level.next),
  }
  for (const [name, value] of Object.entries(fields)) setEntry(machine, context, literal(name), value, site)
  const callback = slotIn(level.command.value, "callback")
  const code =
    callback?.kind === "function" ? { source: callback.scope.source, node: callback.node.name ?? callback.node } : site
  return callback ? callBack(python, callback, python.argumentsAt(code, [], values)) : NULL
}

/** Parses the command line, and calls the function of each group on the way and then that of the command. */
export function runCommand(python: Python, command: Command<Option>, args: Arguments): Value {
  const { machine } = python
  return forEachReading(python, command, args.at(0, "args"), args, (levels) => {
    const context = python.make("context", args)
    initProperty(machine, context, "obj", args.keyword("obj") ?? NULL)
    initProperty(machine, context, "parent", context)
    initProperty(machine, context, "resilient_parsing", FALSE)
    python.setSlot(python.system, "context", context)
    if (!slotIn(levels.at(-1)?.command.value, "context settings")) noteUnplaced(python, levels, args)
    return levels.map((level) => runLevel(python, level, context, args)).at(-1) ?? NULL
  })
}

/** click turns `list_files_command` into `list-files`. Its older versions keep the suffix. */
export function namesOfCommand(python: Python, callback: Value, given: Value | undefined, site: Site): Value[] {
  if (given) return [given]
  const inner = callback.kind === "function" ? findProperty(callback.statics, "__wrapped__")?.value : undefined
  if (inner) return namesOfCommand(python, inner, undefined, site)
  const name =
    stringOf(python.attribute(callback, "__name__", site))
      ?.toLowerCase()
      .replaceAll("_", "-") ?? ""
  return [...new Set([name, name.replace(/-(?:command|cmd|group|grp)$/, "")])].map(literal)
}

function addCommand(python: Python, group: Value, command: Value, name: Value | undefined, site: Site): void {
  for (const each of name ? [name] : valuesIn(slot(command, "names")))
    setItem(python, slot(group, "commands"), each, command, site)
}

const makeCommand: Body = (python, args, [declared, group]) => {
  const { machine } = python
  const given = valuesIn(slot(declared, "names"))[0] ?? settingOf(python, declared, "name")
  const command = python.make("command", args, {
    callback: args.first,
    names: machine.array(namesOfCommand(python, args.first, given && !isNullish(given) ? given : undefined, args)),
    commands: machine.object(args),
    options: machine.array([]),
    "context settings": settingOf(python, declared, "context_settings"),
  })
  if (group) addCommand(python, group, command, undefined, args)
  return command
}

/** Serves both `@command` and `@command("name")`. */
function commandDecorator(python: Python, args: Arguments, group?: Value): Value {
  const isBare = args.first.kind === "function"
  const bound = [declaration(python, isBare ? args.with([]) : args), ...(group ? [group] : [])]
  return isBare ? makeCommand(python, args, bound) : python.native(makeCommand, ...bound)
}

function note(python: Python, target: Value, name: string, value: Value): Value {
  if (target.kind === "function") python.setSlot(staticsOf(python.machine, target), name, value)
  return target
}

/** Decorators apply from the last to the first. */
const addOption: Body = (python, args, [declared = UNKNOWN]) => {
  const target = args.first
  if (python.typeOf(target) === "command") python.invokeMethod(slot(target, "options"), "append", [declared], args)
  return note(python, target, "options", python.machine.array([declared, ...valuesIn(notesOn(target, "options"))]))
}

const declares =
  (kind: string): Body =>
  (python, args) =>
    python.native(addOption, declaration(python, args, literal(kind)))

const passes =
  (attribute: string): Body =>
  (python, args) =>
    note(python, args.first, "passes", literal(attribute))

const passesObject = passes("obj")

const chooseWord: Body = (python, args, [choices, isExact]) =>
  constantOf(isExact) === false
    ? accepted(python, args.first, { chosen: true })
    : amongChoices(python, args.first, choices, args)

const pathWord: Body = (python, args, [resolves]) => {
  const path = python.invoke(python.api("pathlib.Path"), [args.first], args)
  return constantOf(resolves) === true ? python.invokeMethod(path, "resolve", [], args) : path
}

export const clickFunctions = (): Table<Body> => ({
  "click.command click.group": (python, args) => commandDecorator(python, args),
  "click.Group": (python, args) =>
    python.make("command", args, { commands: python.machine.object(args), options: python.machine.array([]) }),
  "click.option": declares("option"),
  "click.argument": declares("argument"),
  "click.version_option click.help_option click.confirmation_option": transparent,
  "click.pass_context": passes(""),
  "click.pass_obj": passesObject,
  "click.make_pass_decorator": (python) => python.native(passesObject),
  "click.get_current_context": currentContext,
  "click.Choice": (python, args) => python.native(chooseWord, args.first, args.at(1, "case_sensitive") ?? TRUE),
  "click.Path": (python, args) => python.native(pathWord, args.keyword("resolve_path") ?? FALSE),
  "click.File": (python, args) => python.native(openWord, args.at(0, "mode") ?? literal("r")),
  "click.open_file": (python, args) => openWord(python, args, [args.at(1, "mode") ?? literal("r")]),
})

const invoke: Method<ObjectValue> = (python, _, args) =>
  callBack(python, slotIn(args.first, "callback") ?? args.first, args.with(args.items.slice(1)))

export const clickTypes = (): TypeTables => ({
  command: {
    "__call__ main": (python, command, args) => runCommand(python, commandOf(python, command, args), args),
    "command group": (python, group, args) => commandDecorator(python, args, group),
    add_command: (python, group, args) => (addCommand(python, group, args.first, args.given(1, "name"), args), NULL),
    callback: (python, command, args) => callBack(python, slot(command, "callback"), args),
    result_callback: (python) => python.native(firstArgument),
  },
  context: {
    "ensure_object find_object": (python, context, args) => {
      if (isNullish(python.attribute(context, "obj", args)))
        setEntry(python.machine, context, literal("obj"), python.invoke(args.first, [], args), args)
      return python.attribute(context, "obj", args)
    },
    invoke,
    forward: (python, context, args) => {
      const forwarded = python.argumentsAt(args, args.items, {})
      for (const { key, value } of [python.attribute(context, "params", args), args.keywords ?? NULL].flatMap((each) =>
        entriesOf(python.machine, each, args),
      ))
        setEntry(python.machine, forwarded.keywords as ObjectValue, key, value, args)
      return invoke(python, context, forwarded)
    },
    find_root: (_, context) => context,
    "exit abort fail": (python, _, args) => raise(python, args),
    "get_help get_usage": returns(UNKNOWN),
  },
})
