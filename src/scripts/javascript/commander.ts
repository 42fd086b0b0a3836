import { ts } from "ts-morph"
import type { Site } from "../../evaluate/domain/code.js"
import { taintThrough } from "../../evaluate/domain/heap.js"
import { flatItems } from "../../evaluate/domain/items.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { anyOf } from "../../evaluate/domain/union.js"
import {
  type Call,
  FALSE,
  isCallable,
  literal,
  type Native,
  type ObjectValue,
  SOME_BOOLEAN,
  stringOf,
  UNDEFINED,
  type Value,
} from "../../evaluate/domain/values.js"
import { callBack } from "../../evaluate/library/unknown-calls.js"
import { callAt } from "../../evaluate/machine.js"
import { awaitValue } from "../../evaluate/runtime/awaiting.js"
import { itemsOf } from "../../evaluate/runtime/iteration.js"
import { equals } from "../../evaluate/runtime/operators.js"
import type { ScriptProcess } from "../front-end.js"
import { readCommandLine } from "../options.js"
import { camelCase, type Declared, grammarOf, valueOf } from "./declared.js"

/** The methods that only describe a command, and give it back. */
const DESCRIBES =
  "name description summary version usage helpOption helpCommand addHelpText addHelpCommand configureHelp configureOutput showHelpAfterError showSuggestionAfterError allowUnknownOption allowExcessArguments enablePositionalOptions passThroughOptions exitOverride storeOptionsAsProperties outputHelp"

const calledMethod = ({ node }: Call): string | undefined =>
  ts.isCallExpression(node) && ts.isPropertyAccessExpression(node.expression) ? node.expression.name.text : undefined

const commands = new WeakMap<Value, Command>()

/** A `Command` of commander. Its description is kept apart from the heap, as scripts build it on every path alike. */
class Command {
  readonly object: ObjectValue
  private readonly names: string[] = []
  private readonly options: Declared[] = []
  private readonly operands: Declared[] = []
  private readonly subcommands: Command[] = []
  private action: Value | undefined
  private parent: Command | undefined

  constructor(
    private readonly process: ScriptProcess,
    signature = "",
  ) {
    const [name = "", ...operands] = signature.split(/\s+/)
    this.names.push(name)
    for (const each of operands) this.operands.push(this.declare(each))
    const self = (): Value => this.object
    const methods: Record<string, (call: Call) => Value | void> = {
      ...Object.fromEntries(DESCRIBES.split(" ").map((method) => [method, self])),
      name: ({ args }) => void this.names.push(stringOf(args[0]) ?? ""),
      alias: ({ args }) => void this.names.push(stringOf(args[0]) ?? ""),
      option: (call) => void this.options.push(this.declaredBy(call)),
      requiredOption: (call) => void this.options.push(this.declaredBy(call)),
      argument: (call) => void this.operands.push(this.declaredBy(call)),
      arguments: ({ args }) =>
        void this.operands.push(...(stringOf(args[0]) ?? "").split(/\s+/).map((each) => this.declare(each))),
      addOption: (call) => void this.options.push(this.builtBy(call)),
      addArgument: (call) => void this.operands.push(this.builtBy(call)),
      command: ({ args }) => this.add(new Command(process, stringOf(args[0]))).object,
      addCommand: ({ args: [command] }) => void this.add(commands.get(command ?? UNDEFINED) ?? new Command(process)),
      action: ({ args }) => void (this.action = args[0]),
      opts: (call) => this.read("values", call),
      optsWithGlobals: (call) => this.read("values", call),
      parse: (call) =>
        this.parse(
          process.arguments.map((word) => refresh(word)),
          call,
        ),
      parseAsync: (call) =>
        this.parse(
          process.arguments.map((word) => refresh(word)),
          call,
        ),
      help: () => void (process.machine.state.dead = true),
      error: () => void (process.machine.state.dead = true),
    }
    const fields = Object.entries(methods).map(([method, run]): [string, Value] => [
      method,
      // Code that is not known is taken to call every function that it can reach, which must not change the command.
      this.native((call) => (calledMethod(call) === method ? run(call) : undefined)),
    ])
    this.object = process.machine.object(undefined, {
      ...Object.fromEntries(fields),
      args: UNDEFINED,
      values: UNDEFINED,
      parent: UNDEFINED,
    })
    // Any other method, such as `hook`, may call back with anything from the command line.
    this.object.others.current = this.native((call) => this.callBack(call))
    commands.set(this.object, this)
  }

  private native(run: (call: Call) => Value | void): Native {
    const { machine } = this.process
    return { kind: "native", run: (call) => (machine.task.unrepeatables++, run(call) ?? this.object) }
  }

  private add(command: Command): Command {
    this.subcommands.push(command)
    command.parent = this
    command.write("parent", this.object)
    return command
  }

  private read(key: string, site: Site): Value {
    const value = refresh(this.object.properties.get(key)?.value ?? UNDEFINED)
    return value === UNDEFINED ? this.anything(site) : value
  }

  private write(key: string, value: Value): void {
    const cell = this.object.properties.get(key)
    if (cell) this.process.machine.state.write(cell, value)
  }

  private anything(site: Site): Value {
    return taintThrough(this.process.arguments, `arguments @${site.node.pos}`) ?? this.process.machine.unknownObject()
  }

  private callBack(call: Call): void {
    for (const callee of call.args.filter(isCallable))
      callBack(this.process.machine, { callee }, call, () => [this.anything(call), this.anything(call)])
  }

  /** Reads `-o, --output <file>` or `<files...>`. */
  private declare(flags: string, more: Partial<Declared> = {}): Declared {
    const names = Array.from(flags.matchAll(/(?:^|[\s,|])--?([\w-]+)/g), ([, name = ""]) => name)
    const key = camelCase((names.at(-1) ?? "").replace(/^no-/, ""))
    const isNegated = names.at(-1)?.startsWith("no-")
    const takesValue = /[<[]/.test(flags) || !names.length
    return {
      key,
      names,
      takesValue,
      isList: flags.includes("..."),
      ...more,
      ...(isNegated && { fallback: SOME_BOOLEAN, names: [] }),
    }
  }

  private converter(callee: Value, fallback: Value, site: Site): Declared["convert"] {
    return (text) => this.process.machine.invoke(callee, [text, fallback], site)
  }

  private declaredBy(call: Call): Declared {
    const [flags, , third = UNDEFINED, fourth = UNDEFINED] = call.args
    const converts =
      isCallable(third) || (third.kind === "api" && /^(?:Number|parse(?:Int|Float)|path\.resolve)$/.test(third.name))
    return this.declare(
      stringOf(flags) ?? "",
      converts ? { convert: this.converter(third, fourth, call), fallback: fourth } : { fallback: third },
    )
  }

  /** Reads a chain such as `new Option("--size <size>").choices([…]).default("small")`. */
  private builtBy(call: Call): Declared {
    const [built] = call.args
    if (built?.kind !== "api") return this.declare("")
    const methods = Array.from(built.name.matchAll(/(\w*)\(\)/g), ([, method]) => method)
    const given = (method: string): Value | undefined => built.earlier[methods.indexOf(method)]?.[0]
    const [choices, parser, fallback = UNDEFINED] = [given("choices"), given("argParser"), given("default")]
    const choose = choices && ((): Value => anyOf(flatItems(itemsOf(this.process.machine, choices, call))))
    return this.declare(stringOf(built.earlier[0]?.[0]) ?? "", {
      fallback,
      convert: choose ?? (parser && this.converter(parser, fallback, call)),
    })
  }

  private allOptions(): Declared[] {
    return [...(this.parent?.allOptions() ?? []), ...this.options]
  }

  private parse(words: readonly Value[], site: Site): void {
    const { machine } = this.process
    const options = this.allOptions()
    const line = readCommandLine(words, grammarOf(options))
    const values = machine.object(
      site,
      Object.fromEntries(options.map((option) => [option.key, valueOf(machine, line, option, site)])),
    )
    // An option whose flags are not constant may have any name.
    if (options.some(({ key }) => !key)) values.others.current = this.anything(site)
    this.write("values", values)
    this.write("args", machine.array(line.operands, site))
    const [first] = line.operands
    const rest = words.filter((_, index) => index !== words.indexOf(first ?? UNDEFINED))
    const named = this.subcommands.flatMap((command) => command.names.map((name) => ({ name, command })))
    const dispatch = (index: number): Value => {
      const { name, command } = named[index] ?? {}
      if (!first || !command) return this.act(line.operands, values, words, site)
      const picked = name ? equals(refresh(first), literal(name), site) : { yes: [], no: [] }
      return machine.branch(
        picked,
        () => (command.parse(rest, site), UNDEFINED),
        () => dispatch(index + 1),
      )
    }
    dispatch(0)
  }

  private act(operands: readonly Value[], values: Value, words: readonly Value[], site: Site): Value {
    const { machine } = this.process
    // Any subcommand may be the default one.
    if (!this.action && /\bisDefault\b/.test(site.source.text))
      for (const command of this.subcommands) machine.state.perhaps(() => command.parse(words, site))
    const args = this.operands.map(({ isList, fallback = UNDEFINED, convert = (text) => text }, index) => {
      const operand = operands[index]
      return isList ? machine.array(operands.slice(index).map(convert), site) : operand ? convert(operand) : fallback
    })
    const made = callAt(site, [...args, values, ...(this.action?.kind === "api" ? [] : [this.object])], {
      isAwaited: true,
    })
    return this.action ? (awaitValue(machine, machine.call(this.action, made, this.object)), UNDEFINED) : FALSE
  }
}

export const newCommand = (process: ScriptProcess, name?: Value): ObjectValue =>
  new Command(process, stringOf(name)).object
