import type { Site } from "../../../evaluate/domain/code.js"
import { ALWAYS } from "../../../evaluate/domain/constraints.js"
import { optionalItem } from "../../../evaluate/domain/items.js"
import { refresh } from "../../../evaluate/domain/refresh.js"
import { listShapes } from "../../../evaluate/domain/shapes.js"
import { hasTaint } from "../../../evaluate/domain/text-taints.js"
import {
  constantOf,
  isNullish,
  type Item,
  NULL,
  type ObjectValue,
  stringOf,
  UNDEFINED,
  type Value,
} from "../../../evaluate/domain/values.js"
import { entryOf } from "../../../evaluate/runtime/members.js"
import { insist } from "../library/shared.js"
import { systemValue } from "../library/system.js"
import { attributesOf, slot, valuesIn } from "../runtime/kinds.js"
import type { Arguments, Python } from "../runtime/python.js"
import { contains } from "../runtime/tests.js"
import { type Command, type Level, type Parameter, parseWords, type Use } from "./words.js"

/** A parameter, with the way from its words to its value. */
export interface Receiver extends Parameter {
  /** Each use adds to a list. */
  readonly collects: boolean
  /** One use gives a list, even of one word. */
  readonly isList: boolean
  convert(word: Value): Value
  /** The value where it is used with no word, as a flag is. */
  bare(flag: string | undefined): Value
  fallback(): Value
}

/** Keeps the arguments of a call such as `add_argument` or `click.option`, until a command line is parsed. */
export const declaration = (python: Python, args: Arguments, kind?: Value): ObjectValue =>
  python.make("declaration", args, {
    kind,
    names: python.machine.array(args.items),
    settings: args.keywords ? attributesOf(args.keywords) : python.machine.object(args),
  })

export const namesIn = (declared: Value): string[] =>
  valuesIn(slot(declared, "names")).flatMap((name) => stringOf(name) ?? [])

/** A keyword of a declaration. `None` counts as left out. */
export function settingOf({ machine }: Python, declared: Value | undefined, name: string): Value | undefined {
  const settings = slot(declared, "settings")
  const value =
    settings.kind === "object" && settings.site ? entryOf(machine, settings, name, settings.site) : undefined
  return value && !isNullish(value) ? value : undefined
}

export const isSetTo = (python: Python, declared: Value | undefined, name: string, expected: boolean): boolean =>
  constantOf(settingOf(python, declared, name)) === expected

/** The parser ends the script unless the value is one of the choices. */
export function amongChoices(python: Python, value: Value, choices: Value | undefined, site: Site): Value {
  if (choices) insist(python, contains(python, choices, value, site), site)
  return refresh(value)
}

function valueOfUse(python: Python, receiver: Receiver, { words, flag }: Use, site: Site): Value {
  if (!receiver.most || (!words.length && !receiver.isList)) return receiver.bare(flag)
  const values = words.map((word) => receiver.convert(refresh(word)))
  return receiver.isList ? python.machine.array(values, site) : (values[0] ?? NULL)
}

export function valueOf(python: Python, receiver: Receiver, given: readonly Use[], site: Site): Value {
  const { machine, process } = python
  const uses = given.map((use) =>
    use.flag && use.isCertain && process.optionalFlags.takeBothWays(use.flag, use.words.length)
      ? { ...use, isCertain: false }
      : use,
  )
  const run = (ways: readonly (() => Value)[]): Value =>
    machine.state.fork(
      ways.map((value) => ({ value, condition: ALWAYS })),
      (way) => way(),
    )
  const read = (use: Use) => (): Value => valueOfUse(python, receiver, use, site)
  const last = uses.findLastIndex(({ isCertain }) => isCertain)
  if (!receiver.collects || !uses.length)
    return run([
      ...uses.filter((use, index) => index === last || !use.isCertain).map(read),
      ...(last < 0 ? [receiver.fallback] : []),
    ])
  const items = uses.flatMap((use): Item[] => {
    if (use.isCertain) return [read(use)()]
    let value: Value = UNDEFINED
    machine.state.perhaps(() => (value = refresh(read(use)())))
    return value === UNDEFINED ? [] : [optionalItem(value)]
  })
  return machine.array(items, site)
}

/** Parses the given words or else the script's own, and goes on with `body` for each way to read them. */
export function forEachReading<R extends Receiver>(
  python: Python,
  command: Command<R>,
  given: Value | undefined,
  site: Site,
  body: (levels: readonly Level<R>[]) => Value,
): Value {
  const { machine } = python
  const own = (): Value => machine.array(python.items(systemValue(python, "sys.argv", site), site).slice(1))
  return machine.forEachOption(given ?? NULL, (list) => {
    const shapes = listShapes(python.items(isNullish(list) ? own() : list, site))
    const readings = shapes.flatMap((words) =>
      parseWords(
        command,
        words.map((word) => python.text(word, site)),
      ),
    )
    if (readings.flat().some(({ extras }) => extras.length > 0)) python.process.optionalFlags.noteReadAsWords()
    return machine.state.fork(
      readings.map((value) => ({ value, condition: ALWAYS })),
      body,
    )
  })
}

/** The real parser would refuse these words, or else it has a parameter that was not understood. */
export function noteUnplaced(python: Python, levels: readonly Level<Receiver>[], site: Site): void {
  if (levels.some(({ extras }) => extras.some(hasTaint)))
    python.process.gap(
      site,
      "Model text is in a word of the command line that none of this parser's arguments was seen to take.",
    )
}
