// Reads the pieces of Python programs. The format is that of ../pieces, with Python in each section.
import { readdirSync, readFileSync } from "node:fs"
import { basename, join } from "node:path"
import { NEXT } from "../pieces.js"

const FOLDER = join(import.meta.dirname, "pieces")

function parsePiece(entry, topic) {
  const [, title, flag, rest] = /^(\S*)(?: \((alters|decodes)\))?(.*)$/s.exec(entry)
  const [first, ...marked] = rest.split(/^--- (.*)$/m)
  const sections = {}
  for (let at = 0; at < marked.length; at += 2) sections[marked[at].trim()] = marked[at + 1].trim()
  const { module = "", ...files } = sections
  const [name, body] = [`${topic}/${title}`, first.trim()]
  if (!NEXT.test(body)) throw new Error(`${name} needs one NEXT(…) in its body, on a line of its own.`)
  return {
    name,
    body,
    module,
    files,
    alters: flag === "alters",
    decodes: flag === "decodes",
    yieldsValue: body.split("\n").at(-1).startsWith("NEXT("),
  }
}

export const readPieces = (path) => parsePieces(readFileSync(path, "utf8"), basename(path, ".txt"))

export const parsePieces = (text, topic) =>
  text
    .split(/^=== /m)
    .slice(1)
    .map((entry) => parsePiece(entry, topic))

export const builtInPieces = () =>
  readdirSync(FOLDER)
    .sort()
    .flatMap((file) => readPieces(join(FOLDER, file)))
