import type { Edit } from "./fix.js"

/** A file's text, seen as lines. Edits made through it use the file's own line ends and indentation. */
export class Sheet {
  readonly newline: string
  private unit?: string

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    this.newline = /\r?\n/.exec(text)?.[0] ?? "\n"
  }

  /** One level of indentation: that of the first line which follows an opening bracket. */
  get indentUnit(): string {
    return (this.unit ??= /^(?=\S).*[{[(]\r?\n([ \t]+)\S/m.exec(this.text)?.[1] ?? "  ")
  }

  lineStart(offset: number): number {
    return offset === 0 ? 0 : this.text.lastIndexOf("\n", offset - 1) + 1
  }

  /** Where the line ends, before its line break. */
  lineEnd(offset: number): number {
    const feed = this.text.indexOf("\n", offset)
    if (feed < 0) return this.text.length
    return this.text[feed - 1] === "\r" ? feed - 1 : feed
  }

  nextLineStart(offset: number): number {
    return this.text.indexOf("\n", offset) + 1 || this.text.length
  }

  indentAt(offset: number): string {
    const start = this.lineStart(offset)
    return this.text.slice(start, this.skipBlanks(start))
  }

  startsLine(offset: number): boolean {
    return this.skipBlanks(this.lineStart(offset)) === offset
  }

  /** What sets a new item apart in a list like the one at `offset`: a line break where that starts its line. */
  gapLike(offset: number, inline = " "): string {
    return this.startsLine(offset) ? this.newline + this.indentAt(offset) : inline
  }

  onOneLine(start: number, end: number): boolean {
    return this.lineStart(start) === this.lineStart(end)
  }

  skipBlanks(offset: number): number {
    while (isBlank(this.text[offset])) offset++
    return offset
  }

  skipBlanksBack(offset: number): number {
    while (isBlank(this.text[offset - 1])) offset--
    return offset
  }

  /** Starts each line of `lines` on a new line at `indent`. */
  indented(lines: string, indent: string): string {
    return `\n${lines}`.replaceAll("\n", this.newline + indent)
  }

  replace(start: number, end: number, text: string): Edit {
    return { span: { file: this.file, start, end }, text }
  }

  insert(offset: number, text: string): Edit {
    return this.replace(offset, offset, text)
  }

  remove(start: number, end: number): Edit {
    return this.replace(start, end, "")
  }
}

function isBlank(character: string | undefined): boolean {
  return character === " " || character === "\t"
}
