import { NO_CHARS } from "../../evaluate/charset.js"
import type { ModelPart, Part, Text } from "../../evaluate/text.js"
import type { Quoting } from "../../facts/tool.js"
import { amended, flat, flatMap } from "../../util/quick.js"
import { append, constantOf, dropLead, leadOf, literal, outline } from "../parts.js"
import { withLimits } from "../scan.js"
import { printedDownload } from "./downloads.js"

/** Values that a template tag such as Bun's `$` escapes: each is one word, whatever it holds. */
export interface EscapedWords {
  readonly kind: "words"
  readonly words: readonly Text[]
  /** The tag puts quotes around them, as zx does, which is no protection between other quotes. */
  readonly byQuoting?: boolean
}

export type Piece = Part | EscapedWords

/** A simple command, with the quotes taken off its words. */
export interface Command {
  readonly words: Text[]
  readonly redirects: { readonly writes: boolean; readonly target: Text }[]
  /** Here-documents and here-strings. */
  readonly input: Text[]
  readonly pipedFrom?: Command
  /** The variables as they stand when it starts, once the line has assigned one. */
  variables?: ReadonlyMap<string, Text>
}

/** Model text that the shell itself gets to parse. */
export interface Splice {
  readonly part: ModelPart
  /** The same text as it stands in the command's words. */
  readonly unquoted: ModelPart
  readonly quoting: Quoting
  readonly command: Command
}

export interface Script {
  readonly commands: readonly Command[]
  readonly splices: readonly Splice[]
  /** Model text from a variable or a substitution that stands without quotes. */
  readonly expansions: readonly ModelPart[]
}

/** Once its budget is spent, variables are no longer expanded. */
interface Work {
  budget: number
}

/** Gives the model text that a substitution prints, from the last of its commands. */
type Substitute = (last: Command) => Text

type Token = string | Exclude<Piece, { kind: "literal" }>

const KEYWORDS = new Set(["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"])
const BLANKS = " \t\r"
const OPERATORS = ";&|\n()<>"
const DEEPEST_SUBSTITUTION = 50

/** Splits shell text with holes in it into commands. It never fails: what it does not know stays part of a word. */
export function lex(
  pieces: readonly Piece[],
  variables: ReadonlyMap<string, Text>,
  work: Work,
  substitute: Substitute = () => [],
): Script {
  const tokens = flatMap(pieces, (piece): Token[] => (piece.kind === "literal" ? [...piece.text] : [piece]))
  work.budget -= tokens.length
  const lexer = new Lexer(tokens, new Map(variables), work, substitute)
  lexer.readList()
  return lexer
}

class Lexer implements Script {
  readonly commands: Command[] = []
  readonly splices: Splice[] = []
  readonly expansions: ModelPart[] = []
  private position = 0
  private depth = 0
  private hasAssigned = false
  private command = newCommand()
  private hereDocuments: { command: Command; delimiter: string; quoting: Quoting }[] = []

  constructor(
    private readonly tokens: readonly Token[],
    private readonly variables: Map<string, Text>,
    private readonly work: Work,
    private readonly substitute: Substitute,
  ) {}

  readList(closer = ""): void {
    let parentheses = 0
    while (!this.atEnd() && !(parentheses === 0 && this.take(closer))) {
      if (this.take(BLANKS)) continue
      if (this.at("#")) this.readUntil("\n", "none", [])
      else if (this.at("<>") || this.match(/^(?:&|\d)[<>]/, 2)) this.readRedirect()
      else if (this.at(OPERATORS)) {
        parentheses = Math.max(0, parentheses + Number(this.at("(")) - Number(this.at(")")))
        this.readSeparator()
      } else this.addWords(this.readWord(closer))
    }
    this.endCommand()
  }

  private readSeparator(): void {
    const separator = this.take(OPERATORS)
    const ended = this.endCommand()
    if (separator === "|" && !this.take("|")) this.command = newCommand(ended)
    if (separator === "\n") this.readHereDocuments()
  }

  private endCommand(): Command {
    const ended = this.command
    if (this.hasAssigned) ended.variables = new Map(this.variables)
    this.commands.push(ended)
    this.command = newCommand()
    return ended
  }

  private addWords(words: readonly Text[]): void {
    for (const word of words) {
      const isFirst = this.command.words.length === 0
      const mayAssign = isFirst || constantOf(this.command.words[0] ?? []) === "export"
      const name = mayAssign ? /^(\w+)=/.exec(leadOf(word))?.[1] : undefined
      this.hasAssigned ||= name !== undefined
      if (name) this.variables.set(name, dropLead(word, name.length + 1))
      else if (!isFirst || !KEYWORDS.has(constantOf(word) ?? "")) this.command.words.push(word)
    }
  }

  private readRedirect(): void {
    const written = this.match(/^[&\d]?(?:<<[<-]?|>[>|&]?|<[&>]?)/, 4) ?? ""
    this.position += written.length
    const operator = written.replace(/^[&\d]/, "")
    if (this.take("(")) {
      const output: Part[] = []
      this.readSubstitution(")", "double", output)
      // In `bash <(curl …)`, the download stands where the name of a file would.
      if (output.some((part) => part.kind === "opaque" && part.api)) this.command.words.push(output)
      return
    }
    while (this.take(BLANKS));
    const quoting = this.at("'\"\\") ? "literal-here-document" : "here-document"
    const { command } = this
    const [target = []] = this.readWord("")
    if (operator === "<<<") command.input.push(target)
    else if (operator.startsWith("<<")) this.hereDocuments.push({ command, delimiter: outline(target), quoting })
    else if (!operator.endsWith("&")) command.redirects.push({ writes: operator.includes(">"), target })
  }

  private readHereDocuments(): void {
    const next = this.command
    for (const { command, delimiter, quoting } of this.hereDocuments.splice(0)) {
      const body: Part[] = []
      this.command = command
      while (!this.atEnd()) {
        const line: Part[] = []
        this.readUntil("\n", quoting, line)
        this.position++
        if (outline(line).trim() === delimiter) break
        for (const part of [...line, literal("\n")]) append(body, part)
      }
      command.input.push(body)
    }
    this.command = next
  }

  /** More than one word comes back where an escaped array stands. */
  private readWord(closer: string): Text[] {
    const words: Text[] = []
    let word: Part[] = []
    let quoted = false
    while (!this.atEnd() && !this.at(BLANKS + OPERATORS + closer)) {
      const list = this.takeList()
      const quote = list ? undefined : this.take("'\"")
      if (quote) {
        this.readUntil(quote, quote === "'" ? "single" : "double", word)
        this.position++
        quoted = true
      } else if (list) {
        for (const [index, item] of list.entries()) {
          if (index > 0) words.push(word)
          if (index > 0) word = []
          for (const part of item) append(word, part)
        }
      } else this.readToken("none", word)
    }
    return word.length > 0 || quoted ? [...words, word] : words
  }

  /** Takes what stands for any number of words: an escaped array, or `"$@"`. */
  private takeList(): readonly Text[] | undefined {
    const token = this.tokens[this.position]
    if (typeof token === "object" && token.kind === "words") {
      this.position++
      return token.words
    }
    const written = this.at('"$') ? this.match(/^(?:"\$@"|\$[@*])/, 4) : undefined
    if (!written) return undefined
    this.position += written.length
    return flatMap([...this.variables], ([name, text]) => (/^[1-9]\d*$/.test(name) ? [text] : []))
  }

  private readUntil(end: string, quoting: Quoting, into: Part[]): void {
    while (!this.atEnd() && !this.at(end)) this.readToken(quoting, into)
  }

  private readToken(quoting: Quoting, into: Part[]): void {
    const token = this.tokens[this.position++]
    if (token === undefined) return
    if (typeof token === "string") this.readCharacter(token, quoting, into)
    else if (token.kind === "words") this.readEscaped(token, quoting, into)
    else into.push(token.kind === "model" ? this.splice(token, quoting) : token)
  }

  private readEscaped({ words, byQuoting }: EscapedWords, quoting: Quoting, into: Part[]): void {
    for (const part of flat(words)) {
      const isExposed = byQuoting && part.kind === "model" && quoting !== "none"
      append(into, isExposed ? this.splice(part, quoting) : part)
    }
  }

  private readCharacter(char: string, quoting: Quoting, into: Part[]): void {
    if (quoting === "single" || quoting === "literal-here-document") return append(into, literal(char))
    if (char === "`") return this.readSubstitution("`", quoting, into)
    if (char === "$" && this.take("(")) return this.readSubstitution(")", quoting, into)
    if (char === "$" && this.match(/^(?:\{\w+\}|\w)/, 64)) return this.readVariable(quoting, into)
    if (char === "\\" && this.take("\n")) return
    const escapable = quoting === "none" ? (this.match(/^[^]/, 1) ?? "") : '$`"\\'
    append(into, literal((char === "\\" && this.take(escapable)) || char))
  }

  private readVariable(quoting: Quoting, into: Part[]): void {
    const written = this.match(/^(?:\{\w+\}|\d|\w+)/, 64) ?? ""
    this.position += written.length
    const name = written.replace(/[{}]/g, "")
    const value = this.work.budget > 0 ? this.variables.get(name) : undefined
    this.work.budget -= outline(value ?? []).length
    this.expand(value ?? [{ kind: "opaque", api: `process.env.${name}` }], quoting, into)
  }

  private expand(value: Text, quoting: Quoting, into: Part[]): void {
    for (const part of value) {
      const bare = part.kind === "model" && quoting === "none" ? withLimits(part, part.limits) : undefined
      if (bare) this.expansions.push(bare)
      append(into, bare ?? part)
    }
  }

  private readSubstitution(closer: string, quoting: Quoting, into: Part[]): void {
    if (this.depth >= DEEPEST_SUBSTITUTION) return void into.push({ kind: "opaque" })
    const outer = this.command
    const start = this.commands.length
    this.command = newCommand()
    this.depth++
    this.readList(closer)
    this.depth--
    this.command = outer
    const last = this.commands.slice(start).findLast(({ words }) => words.length > 0)
    const printed = last && this.work.budget > 0 ? this.substitute(last) : []
    this.work.budget -= outline(printed).length
    this.expand(printed.length > 0 ? printed : [printedDownload(last) ?? { kind: "opaque" }], quoting, into)
  }

  /** This shell uses up the escaping, so a second one sees the plain text. */
  private splice(part: ModelPart, quoting: Quoting): ModelPart {
    const backslashed = quoting === "none" || quoting === "double" ? NO_CHARS : part.limits.backslashed
    const unquoted = withLimits(part, amended(part.limits, { shellWord: false, backslashed }))
    this.splices.push({ part, unquoted, quoting, command: this.command })
    return unquoted
  }

  private atEnd(): boolean {
    return this.position >= this.tokens.length
  }

  private at(chars: string): boolean {
    const token = this.tokens[this.position]
    return typeof token === "string" && chars.includes(token)
  }

  private take(chars: string): string | undefined {
    return this.at(chars) ? (this.tokens[this.position++] as string) : undefined
  }

  /** Matches against the next few characters, up to the first hole. */
  private match(pattern: RegExp, length: number): string | undefined {
    let ahead = ""
    for (const token of this.tokens.slice(this.position, this.position + length)) {
      if (typeof token !== "string") break
      ahead += token
    }
    return pattern.exec(ahead)?.[0]
  }
}

const newCommand = (pipedFrom?: Command): Command => ({ words: [], redirects: [], input: [], pipedFrom })
