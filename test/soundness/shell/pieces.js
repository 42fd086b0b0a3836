// Reads the shell pieces. docs/soundness.md says how their format differs from that of the tools' pieces.
import { spawnSync } from "node:child_process"
import { readdirSync, readFileSync } from "node:fs"
import { basename, join } from "node:path"

const FOLDER = join(import.meta.dirname, "pieces")

/** The line that stands for the rest of the chain. It captures the word that is handed on. */
export const NEXT = /^ *NEXT (.*)$/m

export const isInstalled = (program) => spawnSync("bash", ["-c", 'command -v "$1"', "bash", program]).status === 0

export const builtInPieces = () =>
  readdirSync(FOLDER)
    .sort()
    .flatMap((file) => readPieces(join(FOLDER, file)))

export function readPieces(path) {
  const [, ...entries] = readFileSync(path, "utf8").split(/^=== /m)
  return entries
    .map((entry) => parsePiece(entry, basename(path, ".txt")))
    .filter(({ needs }) => !needs || isInstalled(needs))
}

function parsePiece(entry, topic) {
  const [, title, flags, rest] = /^(\S+)(.*)\n([^]*)/.exec(entry)
  const name = `${topic}/${title}`
  const [first, ...marked] = rest.split(/^--- (.*)$/m)
  const sections = { body: first.trim() }
  for (let at = 0; at < marked.length; at += 2) sections[marked[at].trim()] = marked[at + 1].trim()
  const holders = Object.keys(sections).filter((key) => NEXT.test(sections[key]))
  if (holders.length !== 1) throw new Error(`${name} needs one line that starts with NEXT.`)
  const { body, module = "", ...files } = sections
  return {
    name,
    body,
    module,
    files,
    decodes: flags.includes("(decodes)"),
    needs: /\(needs (\w+)\)/.exec(flags)?.[1],
    continuesIn: holders[0] in files ? holders[0] : undefined,
  }
}
