import type { Site } from "../../../evaluate/domain/code.js"
import {
  type Closure,
  constantOf,
  FALSE,
  literal,
  NULL,
  type ObjectValue,
  POSITIVE,
  SOME_BOOLEAN,
  stringOf,
  UNDEFINED,
  UNKNOWN,
  type Value,
} from "../../../evaluate/domain/values.js"
import { findProperty } from "../../../evaluate/runtime/properties.js"
import { argumentsOf, convertedTo, coreOf, isListType, originOf } from "../library/types.js"
import { type Parameter, signatureOf } from "../lowering/definitions.js"
import { defaultOf } from "../runtime/functions.js"
import { apiNameOf, slot, slotIn, valuesIn } from "../runtime/kinds.js"
import type { Body, Python, Table, TypeTables } from "../runtime/python.js"
import { setItem } from "../runtime/subscripts.js"
import { openWord } from "./argparse.js"
import { childrenOf, namesOfCommand, type Option, runCommand, withVariable } from "./click.js"
import { declaration, isSetTo, namesIn, settingOf } from "./values.js"
import type { Command } from "./words.js"

// typer reads a command's parameters from its function's signature, and runs on click.

const FILE_MODES: Record<string, string> = {
  "typer.FileText": "r",
  "typer.FileBinaryRead": "r",
  "typer.FileTextWrite": "w",
  "typer.FileBinaryWrite": "w",
}

function optionOf(python: Python, closure: Closure, parameter: Parameter, site: Site): Option {
  const { machine } = python
  const annotation = parameter.annotation ? machine.evaluate(parameter.annotation(), closure.scope) : UNKNOWN
  const initial = defaultOf(python, closure, parameter)
  const isDeclaration = (value: Value | undefined): boolean => python.typeOf(value) === "declaration"
  const inAnnotation =
    originOf(python, annotation) === "Annotated" ? argumentsOf(annotation).find(isDeclaration) : undefined
  const declared = inAnnotation ?? (isDeclaration(initial) ? initial : undefined)
  // As a parameter's default, `typer.Option(default, *flags)` has a default of its own first.
  const written =
    declared && !inAnnotation
      ? (valuesIn(slot(declared, "names"))[0] ?? settingOf(python, declared, "default"))
      : initial
  const preset = written === UNDEFINED ? undefined : (written ?? settingOf(python, declared, "default_factory"))
  const type = coreOf(python, annotation)
  const [typeName, isList] = [apiNameOf(type) ?? "", isListType(python, type)]
  const isContext = /^(?:typer|click)\.Context$/.test(typeName)
  const isOperand = !isContext && (declared ? stringOf(slot(declared, "kind")) === "argument" : preset === undefined)
  const isCounter = isSetTo(python, declared, "count", true)
  const isFlag =
    !isOperand && (typeName === "builtins.bool" || (!typeName && typeof constantOf(preset) === "boolean") || isCounter)
  const dashed = parameter.name.replaceAll("_", "-")
  const given = (declared ? namesIn(declared) : []).filter((name) => /^-./.test(name))
  const spellings = (given.length ? given : [isFlag ? `--${dashed}/--no-${dashed}` : `--${dashed}`]).map((each) =>
    each.split("/"),
  )
  const [mode, parser] = [FILE_MODES[typeName], settingOf(python, declared, "parser")]
  const convert = (word: Value): Value => {
    if (mode) return openWord(python, python.argumentsAt(site, [word]), [literal(mode)])
    if (parser) return python.invoke(parser, [word], site)
    const value = convertedTo(python, isList ? (argumentsOf(type)[0] ?? UNKNOWN) : type, word, site)
    return isSetTo(python, declared, "resolve_path", true) ? python.invokeMethod(value, "resolve", [], site) : value
  }
  return {
    declared,
    name: parameter.name,
    flags: isOperand ? [] : isContext ? ["\0"] : spellings.flat(),
    least: isFlag || (isOperand && preset) ? 0 : 1,
    most: isFlag || isContext ? 0 : isOperand && isList ? Infinity : 1,
    collects: isList && !isOperand,
    isList: isList && isOperand,
    convert,
    bare: (flag) => {
      if (isContext) return slot(python.system, "context")
      return isCounter ? POSITIVE : flag ? literal(!spellings.some(([, negation]) => negation === flag)) : SOME_BOOLEAN
    },
    fallback: () =>
      isContext ? slot(python.system, "context") : withVariable(python, declared, preset ?? NULL, convert, site),
  }
}

function parametersOf(python: Python, callback: Value | undefined, site: Site): Option[] {
  if (callback?.kind !== "function") return []
  const inner = findProperty(callback.statics, "__wrapped__")?.value
  const parameters = signatureOf(callback.node)?.parameters ?? []
  return inner ? parametersOf(python, inner, site) : parameters.map((each) => optionOf(python, callback, each, site))
}

function commandOf(python: Python, value: ObjectValue, site: Site): Command<Option> {
  const children = slotIn(value, "commands") ? childrenOf(python, value, site, commandOf) : new Map<string, never>()
  return { value, parameters: parametersOf(python, slotIn(value, "callback"), site), children }
}

const newCommand = (python: Python, callback: Value, settings: Value | undefined, site: Site): ObjectValue =>
  python.make("typer", site, { callback, "takes context": FALSE, "context settings": settings })

const addCommand: Body = (python, args, [app = UNKNOWN, declared]) => {
  const name = valuesIn(slot(declared, "names"))[0] ?? settingOf(python, declared, "name")
  const command = newCommand(python, args.first, settingOf(python, declared, "context_settings"), args)
  for (const each of namesOfCommand(python, args.first, name, args))
    setItem(python, slot(app, "commands"), each, command, args)
  return args.first
}

const setCallback: Body = (python, args, [app]) => {
  if (app?.kind === "object") python.setSlot(app, "callback", args.first)
  return args.first
}

export const typerFunctions = (): Table<Body> => ({
  "typer.Typer": (python, args) =>
    python.make("typer", args, {
      commands: python.machine.object(args),
      name: args.keyword("name"),
      callback: args.keyword("callback"),
      "takes context": FALSE,
    }),
  "typer.Option": (python, args) => declaration(python, args, literal("option")),
  "typer.Argument": (python, args) => declaration(python, args, literal("argument")),
  "typer.run": (python, args) =>
    runCommand(python, commandOf(python, newCommand(python, args.first, undefined, args), args), args.with([])),
})

export const typerTypes = (): TypeTables => ({
  typer: {
    command: (python, app, args) => python.native(addCommand, app, declaration(python, args)),
    callback: (python, app) => python.native(setCallback, app),
    add_typer: (python, app, args) => {
      const name = args.keyword("name") ?? slotIn(args.first, "name")
      if (name) setItem(python, slot(app, "commands"), name, args.first, args)
      else python.invokeMethod(slot(app, "commands"), "update", [slot(args.first, "commands")], args)
      return NULL
    },
    __call__: (python, app, args) => {
      const command = commandOf(python, app, args)
      const [only, ...others] = [...command.children.values()].map((child) => child())
      // An application with one command and no callback is that command.
      const isSingle =
        only && !only.children.size && !slotIn(app, "callback") && others.every(({ value }) => value === only.value)
      return runCommand(python, isSingle ? only : command, args)
    },
  },
})
