import { partsOf, textOf } from "../../../evaluate/domain/concat.js"
import { admitsAny, isFinite } from "../../../evaluate/domain/constraints.js"
import { type ObjectValue, stringOf, type Value } from "../../../evaluate/domain/values.js"
import { charLimits, somePart } from "../../../evaluate/library/text/parts.js"
import { alternativesOf } from "../runtime/kinds.js"

// Matches the words of a command line with the parameters of a command, as argparse, click and typer all do.

export interface Parameter {
  readonly name: string
  /** Such as `-o` and `--output`. An operand has none. */
  readonly flags: readonly string[]
  /** How many words it takes. */
  readonly least: number
  readonly most: number
  /** It takes all that follows it, options too. */
  readonly takesRest?: boolean
}

export interface Command<P extends Parameter = Parameter> {
  readonly value: ObjectValue
  readonly parameters: readonly P[]
  readonly children: ReadonlyMap<string, () => Command<P>>
}

/** One time that a command line sets a parameter. */
export interface Use {
  readonly words: readonly Value[]
  readonly flag?: string
  /** It is false where the model can choose whether this happens. */
  readonly isCertain: boolean
}

/** What one command, or one of its subcommands, gets. */
export interface Level<P extends Parameter = Parameter> {
  readonly command: Command<P>
  readonly uses: ReadonlyMap<Parameter, readonly Use[]>
  /** The words that no parameter takes. */
  readonly extras: readonly Value[]
  /** The name of the subcommand that follows. */
  readonly next?: string
}

function leadOf(word: Value): string {
  const [lead] = partsOf(word)
  return typeof lead === "string" ? lead : ""
}

const isOption = (word: Value): boolean => /^-(?![\d.]+$)/.test(leadOf(word)) && stringOf(word) !== "-"

/** Whether the model can make an operand look like an option. */
function mayBeOption(word: Value): boolean {
  const [lead] = partsOf(word)
  if (typeof lead !== "object" || lead.kind === "unknown") return false
  if (lead.kind === "union") return alternativesOf(lead).some(mayBeOption)
  const { alphabet, first } = lead.known
  return !isFinite(lead.known) && admitsAny(alphabet, "-") && admitsAny(first, "-")
}

/** The names among which the model, or whatever wrote the word, can choose. */
function namesFor(word: Value, names: readonly string[]): string[] {
  const fits = (option: Value, name: string): boolean => {
    if (option.kind === "taint") return option.known.oneOf?.includes(name) ?? true
    return option.kind === "literal" ? option.value === name : name.startsWith(leadOf(option))
  }
  return names.filter((name) => alternativesOf(word).some((option) => fits(option, name)))
}

class Scanner<P extends Parameter> {
  private readonly uses = new Map<Parameter, Use[]>()
  private readonly extras: Value[] = []
  private readonly operands: Value[] = []
  /** The operands that the model can turn into options. */
  private readonly free: Value[] = []
  private readonly options: P[]
  private readonly places: P[]

  constructor(
    private readonly command: Command<P>,
    private readonly words: Value[],
  ) {
    this.options = command.parameters.filter(({ flags }) => flags.length)
    this.places = command.parameters.filter(({ flags }) => !flags.length)
  }

  /** Gives one chain of levels for each subcommand that the words may name. */
  scan(): Level<P>[][] {
    const { command, words, operands, places } = this
    const needed = places.reduce((sum, { least }) => sum + least, 0)
    let hasEnded = false
    for (let word = words.shift(); word; word = words.shift()) {
      if (!hasEnded && stringOf(word) === "--") hasEnded = true
      else if (!hasEnded && isOption(word)) this.takeOption(word)
      else if (command.children.size && operands.length >= needed) return this.dispatch(word, needed)
      else {
        operands.push(word)
        if (!hasEnded && mayBeOption(word)) this.free.push(word)
        hasEnded ||= places.some(({ takesRest }) => takesRest) && operands.length >= needed
      }
    }
    return [[this.finish(needed)]]
  }

  private dispatch(word: Value, needed: number): Level<P>[][] {
    const { children } = this.command
    const names = namesFor(word, [...children.keys()])
    if (!names.length) this.extras.push(word, ...this.words)
    const level = this.finish(needed)
    const chains = names.flatMap((next) =>
      parseWords((children.get(next) as () => Command<P>)(), this.words).map((rest) => [{ ...level, next }, ...rest]),
    )
    return chains.length ? chains : [[level]]
  }

  private add(parameter: Parameter, use: Use): void {
    this.uses.set(parameter, [...(this.uses.get(parameter) ?? []), use])
  }

  /** A word whose name the model writes, as in `--output=/etc/passwd`, can set each option. */
  private inject(word: Value, following?: Value): void {
    const value = somePart(word, { key: "option value", down: charLimits })
    for (const option of this.options)
      for (const each of following && option.most ? [value, following] : [value])
        this.add(option, { words: option.most ? [each] : [], isCertain: false })
  }

  private takeOption(word: Value): void {
    const { options, words } = this
    const [lead, rest] = [leadOf(word), partsOf(word).slice(1)]
    const [name = "", attached] = lead.split(/=(.*)/s)
    const find = (test: (flag: string) => boolean): P | undefined => options.find(({ flags }) => flags.some(test))
    const short = lead.startsWith("--") || lead.length < 2 ? undefined : find((flag) => flag === lead.slice(0, 2))
    const isWhole = attached !== undefined || !rest.length
    const exact = isWhole ? find((flag) => flag === name) : undefined
    const option = exact ?? short ?? (isWhole ? find((flag) => name.length > 2 && flag.startsWith(name)) : undefined)
    if (!option) return isWhole ? void this.extras.push(word) : this.inject(word, words[0])
    const isShort = !exact && option === short
    const joined = isShort ? lead.slice(2) : attached
    // `-xv` is `-x -v` where `-x` takes no value.
    if (isShort && !option.most) words.unshift(textOf([`-${joined}`, ...rest]))
    const values = joined === undefined || !option.most ? this.valuesFor(option) : [textOf([joined, ...rest])]
    this.add(option, { words: values, flag: isShort ? lead.slice(0, 2) : name, isCertain: true })
  }

  private valuesFor({ least, most, takesRest }: Parameter): Value[] {
    const values = this.words.splice(0, takesRest ? Infinity : least)
    for (let word = this.words[0]; word && values.length < most && !isOption(word); word = this.words[0]) {
      if (mayBeOption(word)) this.inject(word)
      values.push(this.words.shift() as Value)
    }
    return values
  }

  private distribute(operands: readonly Value[], needed: number, isCertain: boolean): Value[] {
    const left = [...operands]
    let spare = Math.max(operands.length - needed, 0)
    for (const place of this.places) {
      const more = Math.min(spare, place.most - place.least)
      const words = left.splice(0, place.least + more)
      spare -= more
      if (words.length) this.add(place, { words, isCertain })
    }
    return left
  }

  /** An operand can act as an option only if the command still has the operands that it needs without it. */
  private finish(needed: number): Level<P> {
    const { operands, command, uses } = this
    const free = operands.length > needed ? this.free : []
    for (const word of free) this.inject(word, operands[operands.indexOf(word) + 1])
    const surplus = this.distribute(operands, needed, !free.length)
    if (free.length) this.distribute(operands.toSpliced(operands.indexOf(free[0] as Value), 1), needed, false)
    return { command, uses, extras: [...this.extras, ...surplus] }
  }
}

export const parseWords = <P extends Parameter>(command: Command<P>, words: readonly Value[]): Level<P>[][] =>
  new Scanner(command, [...words]).scan()
