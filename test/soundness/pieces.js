// Reads pieces from their text format, which docs/soundness.md describes.
import { readdirSync, readFileSync } from "node:fs"
import { basename, join } from "node:path"
import ts from "typescript"

const FOLDER = join(import.meta.dirname, "pieces")

/** The statement that stands for the rest of the chain. It captures its indentation and the value that is handed on. */
export const NEXT = /^( *)NEXT\((.*)\);?$/m

export const builtInPieces = () =>
  readdirSync(FOLDER)
    .sort()
    .flatMap((file) => readPieces(join(FOLDER, file)))

export const readPieces = (path) => parsePieces(readFileSync(path, "utf8"), basename(path, ".txt"))

export function parsePieces(text, topic) {
  const [, ...entries] = text.split(/^=== /m)
  const pieces = entries.map((entry) => parsePiece(entry, topic))
  const repeated = pieces.find(({ name }, index) => pieces.findIndex((other) => other.name === name) < index)
  if (repeated) throw new Error(`Two pieces are named ${repeated.name}.`)
  if (pieces.length === 0) throw new Error(`There is no piece in ${topic}. Each starts with a line "=== name".`)
  return pieces
}

function parsePiece(entry, topic) {
  const [, title, flag, rest] = /^(\S*)(?: \((alters|decodes)\))?(.*)$/s.exec(entry)
  const name = `${topic}/${title}`
  const [first, ...marked] = rest.split(/^--- (.*)$/m)
  const sections = new Map([["body", first.trim()]])
  for (let at = 0; at < marked.length; at += 2) sections.set(marked[at].trim(), marked[at + 1].trim())

  const unknown = [...sections.keys()].find((key) => !/^(body|module|(lib|tools)\/[\w$.-]+)$/.test(key))
  if (unknown) throw new Error(`${name}: "${unknown}" is not body, module, or a file in lib/ or tools/.`)
  const holder = [...sections.keys()].find((key) => NEXT.test(sections.get(key)))
  if (!holder || entry.split("NEXT(").length !== 2) throw new Error(`${name} needs one NEXT(…), on a line of its own.`)

  // A second source would pass by the guard, and the twin would be a flaw too.
  if (/\bargs\.name\b/.test(entry)) throw new Error(`${name} may take the text only from INPUT.`)

  const { body, module = "", ...files } = Object.fromEntries(sections)
  const inFile = holder in files
  if (inFile && !holder.endsWith(".ts")) throw new Error(`${name}: a file that holds NEXT(…) must end in .ts.`)
  return {
    name,
    body,
    module,
    files,
    alters: flag === "alters",
    decodes: flag === "decodes",
    exportsTool: /^export .*\btool\(/m.test(module),
    continuesIn: inFile ? holder : undefined,
    ...placeOfNext(sections.get(holder), holder === "body"),
  }
}

/** Tells whether the rest of the chain is in a function that cannot await, and whether it simply follows the piece. */
function placeOfNext(code, inBody) {
  const source = ts.createSourceFile("piece.ts", code, ts.ScriptTarget.Latest, true)
  const find = (node) =>
    ts.isCallExpression(node) && node.expression.getText() === "NEXT" ? node : ts.forEachChild(node, find)
  const statement = find(source).parent
  const owner = ts.findAncestor(statement, (node) => ts.isFunctionLike(node) || ts.isClassStaticBlockDeclaration(node))
  return {
    forbidsAwait: owner !== undefined && !(ts.getCombinedModifierFlags(owner) & ts.ModifierFlags.Async),
    yieldsValue: inBody && statement === source.statements.at(-1),
  }
}
