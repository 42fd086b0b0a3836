import type { ParsedScript, SyntaxNode } from "unbash"
import type { Site } from "../../evaluate/domain/code.js"
import { remember } from "../../util/remember.js"
import type { ScriptFile } from "../front-end.js"

export interface Extent {
  readonly pos: number
  readonly end: number
}

/** Parsed shell text, and the places that its nodes stand for. */
export interface ShellSource {
  readonly script: ParsedScript
  readonly text: string
  /** The first syntax error. */
  readonly error?: { readonly site: Site; readonly message: string }
  siteOf(node: Extent): Site
}

const unbash = (): typeof import("unbash") => require("unbash") as typeof import("unbash")

function parse(text: string, siteOf: ShellSource["siteOf"]): ShellSource {
  const script = unbash().parse(text)
  let error: ShellSource["error"]
  // A substitution is parsed when it is first read, and keeps its own errors.
  const visit = (node: SyntaxNode): void => {
    const [first] = (node.type === "Script" && node.errors) || []
    if (first) error ??= { site: siteOf({ pos: first.pos, end: first.pos }), message: first.message }
    else unbash().forEachChild(node, visit)
  }
  visit(script)
  return { script, text, error, siteOf }
}

/** Text that the script makes and runs, as for `eval`. All of it stands at the command that runs it. */
export const parseText = (text: string, site: Site): ShellSource => parse(text, () => site)

const parsed = new WeakMap<ScriptFile, ShellSource>()

/** Git may have given the checkout CRLF line ends that the script does not have where it runs, so they are dropped. */
export function parseFile(file: ScriptFile): ShellSource {
  return remember(parsed, file, () => {
    const dropped = Array.from(file.text.matchAll(/\r\n/g), ({ index }, count) => index - count)
    const offsets = new Map<number, number>()
    const inFile = (offset: number): number =>
      dropped.length ? remember(offsets, offset, () => offset + dropped.findLastIndex((at) => at < offset) + 1) : offset
    const text = file.text.replaceAll(file.text.includes("\n") ? "\r\n" : "\r", "\n")
    return parse(text, ({ pos, end }) => file.site(inFile(pos), inFile(end)))
  })
}

/** The stretches of text that are words or here-documents, in which a `#` starts no comment. */
export function quotedExtents(text: string): Extent[] {
  const extents: Extent[] = []
  const visit = (node: SyntaxNode): void => {
    const isText = ["SingleQuoted", "AnsiCQuoted", "Literal", "HereDocBody"].includes(node.type)
    if (isText) extents.push(node)
    else unbash().forEachChild(node, visit)
  }
  try {
    visit(unbash().parse(text))
  } catch (error) {
    // A script that is nested too deeply is reported where it is analysed.
    if (!(error instanceof RangeError)) throw error
  }
  return extents
}
