/** A value that the code puts into a command line. */
export interface Hole<Value> {
  readonly value: Value
  /** It stands between quotes, so the author meant it to stay in one word. */
  readonly quoted: boolean
}

export type Word<Value> = readonly (string | Hole<Value>)[]

/** Characters with which a shell does more than pass them on. */
const SPECIAL: Readonly<Record<string, RegExp>> = { "": /[|&;<>()$`\\*?[\]\r\n]/, '"': /[$`\\]/ }
const SPECIAL_AT_START = /[~#]/

/** What is no program, or would hand its words to a shell again. */
const NEEDS_SHELL = new Set(
  `. : ! alias bash builtin case cd cmd command dash eval exec exit export fish for if ksh popd powershell pushd pwsh
   read set sh source ssh time trap type ulimit umask unset until wait while zsh`.split(/\s+/),
)

/**
 * Splits one simple command, given as literal text with values between, into the words that a shell would pass to the
 * program. Undefined when it uses any other feature of the shell, or when its program is not literal text.
 */
export function splitCommand<Value extends object>(
  pieces: readonly (string | Value)[],
): { program: string; words: Word<Value>[] } | undefined {
  const [first, ...words] = splitWords(pieces) ?? []
  const program = first?.length === 1 ? first[0] : undefined
  if (typeof program !== "string" || program.includes("=")) return undefined
  return NEEDS_SHELL.has(program.replace(/.*\//, "")) || words.some(hasBraceList) ? undefined : { program, words }
}

function splitWords<Value extends object>(pieces: readonly (string | Value)[]): Word<Value>[] | undefined {
  const words: (string | Hole<Value>)[][] = [[]]
  let quote = ""
  for (const item of pieces.flatMap<string | Value>((piece) => (typeof piece === "string" ? [...piece] : [piece]))) {
    const word = words.at(-1) ?? []
    if (typeof item !== "string") word.push({ value: item, quoted: quote !== "" })
    else if (item === quote || (!quote && `"'`.includes(item))) {
      quote = quote ? "" : item
      append(word, "")
    } else if (!quote && " \t".includes(item)) words.push([])
    else if (SPECIAL[quote]?.test(item) || (word.length === 0 && SPECIAL_AT_START.test(item))) return undefined
    else append(word, item)
  }
  return quote ? undefined : words.filter((word) => word.length > 0).map(withoutEmptyText)
}

function append<Value>(word: (string | Hole<Value>)[], text: string): void {
  const last = word.at(-1)
  if (typeof last === "string") word[word.length - 1] = last + text
  else word.push(text)
}

function withoutEmptyText<Value>(word: Word<Value>): Word<Value> {
  return word.length === 1 ? word : word.filter((part) => part !== "")
}

/** bash expands `{a,b}` and `{1..3}`. */
function hasBraceList<Value>(word: Word<Value>): boolean {
  return /\{[^{}"':]*(,|\.\.)[^{}"':]*\}/.test(word.filter((part) => typeof part === "string").join(""))
}
