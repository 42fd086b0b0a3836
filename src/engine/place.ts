import type { Span } from "../facts/source.js"
import type { Analysis } from "./workspace.js"

export interface Place {
  readonly file: string
  readonly line: number
}

export function placeOf({ locator }: Analysis, span: Span): Place {
  const { file, line } = locator.locate(span)
  return { file, line }
}
