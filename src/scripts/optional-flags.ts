import type { Text } from "../evaluate/text.js"
import { keyOfText } from "./inputs.js"
import type { Launch } from "./launch.js"

// A call that passes some flags only sometimes starts its script with several command lines, and each is followed. But
// a parser that is modelled can take such a flag as both given and left out. One run then stands for every combination
// of those flags, and the shorter command lines need no run of their own.

const flagIn = ([lead]: Text = []): string =>
  (lead?.kind === "literal" ? /^-[^=]+/.exec(lead.text)?.[0] : undefined) ?? ""

const surroundingsOf = ({ file, entry, place, input, variables }: Launch): string =>
  JSON.stringify([file, entry, place.folder, [...variables.keys()], [...input, ...variables.values()].map(keyOfText)])

/** The flags of one command line that the same call may also leave out, and what the script has made of them. */
export class OptionalFlags {
  /** For each flag that was taken both ways, the number of its values. */
  private readonly taken = new Map<string, number>()
  private isReadAsWords = false

  /** `all` are the command lines that the call can have. */
  constructor(
    private readonly launch: Launch,
    private readonly all: readonly Launch[],
  ) {}

  /** Whether the flag may be left out. If so, the parser that asks must go on both with it and without it. */
  takeBothWays(flag: string, values: number): boolean {
    const has = ({ words }: Launch): boolean => words.some((word) => flagIn(word) === flag)
    const isOptional = has(this.launch) && this.all.some((other) => other.file === this.launch.file && !has(other))
    if (isOptional) this.taken.set(flag, values)
    return isOptional
  }

  /** The script looks at the words themselves, so it may do something else where a flag is missing. */
  noteReadAsWords(): void {
    this.isReadAsWords = true
  }

  /** Whether the run stands for another launch too: one that differs only by lacking flags that were taken both ways. */
  covers(other: Launch): boolean {
    const { words } = this.launch
    if (this.isReadAsWords || !this.taken.size || surroundingsOf(other) !== surroundingsOf(this.launch)) return false
    const rest = other.words.map(keyOfText)
    for (let index = 0; index < words.length;) {
      const values = this.taken.get(flagIn(words[index]))
      const isGlued = keyOfText(words[index] ?? []).includes("=")
      const group = words.slice(index, index + 1 + (isGlued ? 0 : (values ?? 0))).map(keyOfText)
      if (group.every((key, at) => key === rest[at])) rest.splice(0, group.length)
      else if (values === undefined) return false
      index += group.length
    }
    return rest.length === 0
  }
}
