// Writes out a plan as a tool and the Python script that it starts.
import { NEXT } from "../pieces.js"

export const SCRIPT = "scripts/report.py"

const indent = (code, by = "    ") => code.replace(/^(?=.)/gm, by)

/** The variable that holds the text after so many pieces. */
const carried = (count) => `carried${count}`

const toolFor = ({ start }) => `import { tool } from "@opencode-ai/plugin"
import { execFileSync } from "node:child_process"

const SCRIPT = "${SCRIPT}"

export default tool({
  description: "Shows the report that has the given name",
  args: { name: tool.schema.string().describe("Name of the report") },
  async execute(args) {
    return String(${start})
  },
})
`

export const flawOf = ({ source, chain, sink }) => twinOf({ source, chain, sink })

export function twinOf({ source, chain, sink, guard, guardAt }) {
  const files = { ".opencode/tools/x.ts": toolFor(source) }
  const definitions = ["import sys", sink.module, guard?.module]

  function statementsFrom(at) {
    const code = at < chain.length ? pieceAt(at) : sink.code(carried(at))
    if (at !== guardAt) return code
    return `${guard.code(carried(at))}\n${guard.encloses ? indent(code) : code}`
  }

  function pieceAt(at) {
    const { body, module, files: own } = chain[at]
    // Python has no block scope, so each piece's names get its number.
    const named = (code) =>
      code.replace(/\b([A-Za-z]\w*?)(?<!_)_\b/g, `$1_${at + 1}`).replace(/\bINPUT\b/g, carried(at))
    const rest = statementsFrom(at + 1)
    definitions.push(named(module))
    for (const [path, code] of Object.entries(own)) files[`scripts/${named(path)}`] = `${named(code)}\n`
    return named(body).replace(NEXT, (_, by, value) => indent(`${carried(at + 1)} = ${value}\n${rest}`, by))
  }

  const main = `def main():\n${indent(`${source.code(carried(0))}\n${statementsFrom(0)}`)}`
  const parts = [...definitions, main, 'if __name__ == "__main__":\n    main()']
  return { ...files, [SCRIPT]: `${[...new Set(parts.filter(Boolean).map((part) => part.trim()))].join("\n\n")}\n` }
}
