import { basename } from "node:path"
import { ts } from "ts-morph"
import { type Note, type Span, startOf } from "../facts/source.js"
import { remember } from "../util/remember.js"
import { STOPS_AT } from "./limits.js"

export type Parsed = { readonly source: ts.SourceFile } | { readonly failure: Note & { kind: "syntax" | "gap" } }

type NodeConstructor = new (kind: number, pos: number, end: number) => ts.Node

// Neither is in TypeScript's public types. The public route to syntax errors builds a whole program.
const { objectAllocator } = ts as unknown as { objectAllocator: { getNodeConstructor: () => NodeConstructor } }
type WithDiagnostics = ts.SourceFile & { parseDiagnostics: ts.DiagnosticWithLocation[] }

let nodesLeft = 0
const plainConstructor = objectAllocator.getNodeConstructor
const PlainNode = plainConstructor()

function CountedNode(kind: number, pos: number, end: number): ts.Node {
  if (--nodesLeft < 0) throw new RangeError("the parser made too many nodes")
  return new PlainNode(kind, pos, end)
}

function createSourceFile(file: string, text: string): ts.SourceFile {
  nodesLeft = STOPS_AT.parserNodes + text.length * STOPS_AT.parserNodesPerCharacter
  objectAllocator.getNodeConstructor = () => CountedNode as unknown as NodeConstructor
  try {
    const options = { languageVersion: ts.ScriptTarget.Latest, jsDocParsingMode: ts.JSDocParsingMode.ParseNone }
    // TypeScript needs only the extension, and would normalise the path that spans must give as it is.
    const source = ts.createSourceFile(basename(file), text, options)
    source.fileName = file
    return source
  } finally {
    objectAllocator.getNodeConstructor = plainConstructor
  }
}

/** What a file was read as. Its tree is shared by all who hold the same object. */
export interface Content {
  readonly text: string
}

const trees = new WeakMap<Content, Parsed>()

/** Parses TypeScript or JavaScript into raw nodes, without parent links. It ends, and does not throw, on any text. */
export function parseSource(file: string, content: Content): Parsed {
  return remember(trees, content, () => parse(file, content.text))
}

function parse(file: string, text: string): Parsed {
  let source: ts.SourceFile
  try {
    source = createSourceFile(file, text)
  } catch (error) {
    if (!(error instanceof RangeError)) throw error
    // An interrupted parser keeps its state, and would report false errors in the next file.
    createSourceFile(file, "")
    return { failure: { kind: "gap", span: startOf(file), message: "its code is nested too deeply to parse" } }
  }
  const [first] = (source as WithDiagnostics).parseDiagnostics
  if (!first) return { source }
  const span = { file, start: first.start, end: first.start + first.length }
  return { failure: { kind: "syntax", span, message: ts.flattenDiagnosticMessageText(first.messageText, " ") } }
}

export const emptySource = (file: string): ts.SourceFile => createSourceFile(file, "")

export function spanOf(source: ts.SourceFile, node: ts.Node): Span {
  return { file: source.fileName, start: node.getStart(source), end: node.end }
}
