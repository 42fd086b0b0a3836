import type { Span } from "../facts/source.js"
import { remember } from "../util/remember.js"
import { indexAt } from "../util/sorted.js"
import type { Files } from "../workspace/files.js"
import { relativePath } from "../workspace/paths.js"
import type { Location } from "./result.js"

/** Turns offsets into the paths, lines and columns that reports show. */
export class Locator {
  private readonly lineStarts = new Map<string, number[]>()

  constructor(
    private readonly files: Files,
    private readonly cwd: string,
  ) {}

  locate({ file, start, end }: Span): Location {
    const from = this.position(file, start)
    const to = this.position(file, Math.max(start, end))
    return { file: relativePath(this.cwd, file), ...from, endLine: to.line, endColumn: to.column }
  }

  /** Names a place for a message shown at `from`: `line 9` in the same file, `line 9:12` on the same line, else `opencode.json:9`. */
  place(span: Span, from?: Span): string {
    const { file, line, column } = this.locate(span)
    if (span.file !== from?.file) return `${file}:${line}`
    const isOnSameLine = span.start !== from.start && line === this.locate(from).line
    return isOnSameLine ? `line ${line}:${column}` : `line ${line}`
  }

  /** Where each line of a file starts. */
  linesOf(file: string): readonly number[] {
    return remember(this.lineStarts, file, () => {
      const content = this.files.read(file)
      return lineStartsOf("text" in content ? content.text : "")
    })
  }

  private position(file: string, offset: number): { line: number; column: number } {
    const starts = this.linesOf(file)
    const index = indexAt(starts, offset, (start) => start)
    return { line: index + 1, column: offset - (starts[index] ?? 0) + 1 }
  }
}

export function lineStartsOf(text: string): number[] {
  const lineEnd = /\r\n?|\n/g
  const starts = [0]
  while (lineEnd.test(text)) starts.push(lineEnd.lastIndex)
  return starts
}
