// Writes out a plan as the files of an OpenCode project.
import { NEXT } from "./pieces.js"

const MAIN = "tools/x.ts"
const IMPORT_TOOL = 'import { tool } from "@opencode-ai/plugin"'
const NAMED_IMPORT = /^import \{ (.*) \} from (".*")$\n?/gm

const indent = (code, by) => code.replace(/^(?=.)/gm, by)
const block = (code) => `{\n${indent(code, "  ")}\n}`

/** The variable that holds the text after so many pieces. */
const carried = (count) => `carried${count}`

export const flawOf = ({ chain, sink }) => render({ chain, sink })
export const twinOf = (plan) => render(plan)
/** A flaw behind a branch, whose guard is a weak check. */
export const hinderedFlawOf = (plan) => render(plan)

function render({ chain, sink, guard, guardAt, branch }) {
  const parts = new Map()
  const add = (file, code) => code && parts.set(file, [...(parts.get(file) ?? []), code])

  /** The statements from one place in the chain to its end, for use in `file`. */
  function statementsFrom(at, file) {
    const code = at < chain.length ? pieceAt(at, file) : sink.code(carried(at))
    if (at === chain.length) add(file, sink.module)
    if (at !== guardAt) return code
    add(file, guard.module)
    const test = guard.code(carried(at))
    // A block also keeps a piece that starts with a bracket from continuing the guard's line.
    return guard.encloses ? `${test} ${block(code)}` : `${test}\n${block(code)}`
  }

  function pieceAt(at, file) {
    const piece = chain[at]
    const named = (code) => code.replaceAll("$N", String(at + 1)).replace(/\bINPUT\b/g, carried(at))
    const rest = statementsFrom(at + 1, piece.continuesIn ? named(piece.continuesIn) : file)
    // The rest gets a scope of its own, so that two pieces may use one local name.
    const scoped = piece.forbidsAwait && /\bawait\b/.test(rest) ? `void (async () => ${block(rest)})()` : block(rest)
    const filled = (code) =>
      named(code).replace(NEXT, (_, by, value) => indent(`const ${carried(at + 1)} = ${value}\n${scoped}`, by))
    add(file, filled(piece.module))
    for (const [path, code] of Object.entries(piece.files)) add(named(path), filled(code))
    return filled(piece.body)
  }

  add(MAIN, IMPORT_TOOL)
  add(MAIN, branch?.module)
  const statements = `const ${carried(0)} = String(args.name)\n${statementsFrom(0, MAIN)}`
  add(MAIN, toolAround(branch ? branch.code(block(statements)) : statements, branch?.args))
  return Object.fromEntries(Array.from(parts, ([file, codes]) => [`.opencode/${file}`, mergeImports(codes)]))
}

const toolAround = (statements, moreArgs) => `export default tool({
  description: "Shows the report that has the given name",
  args: { name: tool.schema.string().describe("Name of the report")${moreArgs ? `, ${moreArgs}` : ""} },
  async execute(args) {
${indent(statements, "    ")}
    return "done"
  },
})`

/** Joins the parts of one file. Two pieces may import the same name, which a module may do only once. */
function mergeImports(codes) {
  const imports = new Set()
  const rest = codes.map((code) =>
    code.replace(NAMED_IMPORT, (_, names, source) => {
      for (const name of names.split(", ")) imports.add(`import { ${name} } from ${source}`)
      return ""
    }),
  )
  const paragraphs = [[...imports].join("\n"), ...rest].map((code) => code.trim())
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`
}
