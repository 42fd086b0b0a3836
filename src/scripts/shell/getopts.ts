import type { Site } from "../../evaluate/domain/code.js"
import { concat } from "../../evaluate/domain/concat.js"
import { ALWAYS } from "../../evaluate/domain/constraints.js"
import { anyItem, flatItems, isFixed } from "../../evaluate/domain/items.js"
import { refresh } from "../../evaluate/domain/refresh.js"
import { anyOf } from "../../evaluate/domain/union.js"
import {
  constantOf,
  EMPTY_STRING,
  FALSE,
  type Item,
  literal,
  SOME_BOOLEAN,
  SOME_NUMBER,
  SOME_STRING,
  stringOf,
  TRUE,
  type Value,
} from "../../evaluate/domain/values.js"
import { type CommandLine, type Grammar, injectedBy, leadOf, readCommandLine } from "../options.js"
import { spelledNumber } from "./arithmetic.js"
import { assignNamed } from "./assignments.js"
import { itemsIn } from "./lookup.js"
import type { Shell } from "./shell.js"
import { asText, shellQuoted } from "./texts.js"

/** One way in which a call of `getopts` can come out. Without a `letter`, the options have ended. */
interface Step {
  readonly letter?: Value
  readonly value?: Value
  readonly index: Value
}

const grammarOf = (short: string, long: readonly string[] = []): Grammar => ({
  takesValue: (name) =>
    name.startsWith("--") ? long.includes(`${name.slice(2)}:`) : short.includes(`${name.slice(1)}:`),
})

/** A cluster such as `-vx` gives any of its letters any number of times, and then moves on. */
function stepsAt(words: readonly Value[], index: number, spec: string): Step[] {
  const [word, next] = words.slice(index - 1)
  const after = (count: number): Value => literal(index + count)
  if (!word || stringOf(word) === "--") return [{ index: after(word ? 1 : 0) }]
  const injected = /^-./.test(leadOf(word)) ? undefined : injectedBy(word)
  if (/^-./.test(leadOf(word))) {
    const { options } = readCommandLine(next ? [word, next] : [word], { ...grammarOf(spec), optionsFirst: true })
    const own = options
      .slice(0, leadOf(word).length - 1)
      .filter(({ name }, at) => leadOf(word).charAt(at + 1) === name.charAt(1))
    const used = next && own.at(-1)?.value === next ? 2 : 1
    const steps = own.map(({ name, value }, at): Step => ({
      letter: literal(spec.includes(name.slice(1)) ? name.slice(1) : "?"),
      value,
      index: after(at === own.length - 1 ? used : 0),
    }))
    return steps.length ? steps : [{ letter: literal("?"), index: after(1) }]
  }
  const mayBeOption = injected ?? (word.kind === "unknown" || word.kind === "union" ? word : undefined)
  const letters = mayBeOption ? (spec.match(/\w:?/g) ?? []) : []
  const chosen = letters.flatMap((entry): Step[] => {
    const letter = literal(entry.charAt(0))
    if (!entry.endsWith(":")) return [0, 1].map((count) => ({ letter, index: after(count) }))
    return [
      { letter, value: mayBeOption, index: after(1) },
      ...(next ? [{ letter, value: next, index: after(2) }] : []),
    ]
  })
  return [{ index: after(0) }, ...chosen]
}

export function getopts(shell: Shell, words: readonly Item[], site: Site): Value {
  const { machine, state, variables } = shell
  const [specification, name = EMPTY_STRING] = flatItems(words)
  const spec = stringOf(specification)
  const take = ({ letter, value = EMPTY_STRING, index }: Step): Value => {
    variables.set("OPTIND", index)
    assignNamed(shell, literal("OPTARG"), value, site)
    assignNamed(shell, name, letter ?? literal("?"), site)
    return letter ? TRUE : FALSE
  }
  const lists = words.length > 2 ? machine.array(words.slice(2)) : refresh(shell.parameters.value)
  return machine.forEachOption(lists, (list) =>
    machine.forEachOption(spelledNumber(asText(variables.get("OPTIND"))), (position) => {
      const [items, index] = [itemsIn(shell, list), constantOf(position)]
      if (spec !== undefined && typeof index === "number" && isFixed(items))
        return state.fork(
          stepsAt(items, index, spec).map((value) => ({ value, condition: ALWAYS })),
          take,
        )
      const values = flatItems(items).flatMap((item) => [item, injectedBy(item) ?? []].flat())
      take({ letter: SOME_STRING, value: anyItem([SOME_STRING, ...values]), index: SOME_NUMBER })
      return SOME_BOOLEAN
    }),
  )
}

/** What `getopt` prints: the options, `--` and the operands, each quoted for `eval set --`. */
export function getoptOutput(words: readonly Value[]): Value {
  const own = readCommandLine(words, {
    takesValue: (name) => /^(?:-[olns]|--(?:options|long\w*|name|shell))$/.test(name),
    optionsFirst: true,
  })
  const given = (pattern: RegExp): string[] =>
    own.options.flatMap(({ name, value }) => (pattern.test(name) ? (stringOf(value) ?? "") : []))
  const [short] = given(/^(?:-o|--options)$/)
  const long = given(/^(?:-l|--long)/).flatMap((names) => names.split(/[\s,]+/))
  const spec = short ?? stringOf(own.operands[0]) ?? ""
  const line = readCommandLine(own.operands.slice(short === undefined ? 1 : 0), grammarOf(spec, long))
  const printed = (extra: CommandLine["options"]): Value => {
    const options = [...line.options, ...extra].flatMap(({ name, value }) =>
      value ? [literal(name), value] : [literal(name)],
    )
    // The traditional form does not quote.
    return concat(
      ...[...options, literal("--"), ...line.operands].flatMap((word) => [
        " ",
        short === undefined ? word : shellQuoted(word),
      ]),
    )
  }
  const names = [
    ...(spec.match(/\w:?/g) ?? []).map((entry) => `-${entry}`),
    ...long.filter(Boolean).map((entry) => `--${entry}`),
  ]
  const injected = line.injected
    ? names.map((entry) => ({ name: entry.replace(/:+$/, ""), value: entry.endsWith(":") ? line.injected : undefined }))
    : []
  return anyOf([printed([]), ...injected.map((option) => printed([option]))])
}
