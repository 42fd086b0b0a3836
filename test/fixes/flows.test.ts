import { readdirSync, readFileSync } from "node:fs"
import { join, relative } from "node:path"
import { describe, expect, it } from "vitest"
import { planFixes } from "../../src/engine/fix.js"
import { lint } from "../../src/index.js"
import { flowFindings } from "../flow/tool.js"
import { writeFiles, writeProject } from "../support/index.js"
import { IMPORT, TOOL } from "./support.js"

const FOLDER = join(import.meta.dirname, "flows")

/**
 * In a file of `flows/`, blank lines part the cases. A line that starts with `-` is flawed, one with `+` is what the fix
 * makes of it, and one with a space stays. Lines above `...` go before the tool. A case with no `+` must get no fix.
 */
function casesIn(file: string) {
  return readFileSync(join(FOLDER, file), "utf8")
    .trimEnd()
    .split("\n\n")
    .map((text) => {
      const lines = text.split("\n").filter((line) => !line.startsWith("#"))
      const side = (dropped: string) =>
        toolWith(lines.filter((line) => line[0] !== dropped).map((line) => line.slice(2)))
      const isFixed = lines.some((line) => line.startsWith("+"))
      return [
        lines.findLast((line) => line.startsWith("-")) ?? lines.at(-1),
        side("+"),
        isFixed ? side("-") : undefined,
      ] as const
    })
}

function toolWith(lines: string[]) {
  const cut = lines.indexOf("...")
  return `${IMPORT}
import fs from "node:fs"
import path from "node:path"
import cp from "node:child_process"
import { Database } from "bun:sqlite"

const { string, array } = tool.schema
${lines.slice(0, Math.max(cut, 0)).join("\n")}
export default tool({
  description: "Does one thing with its input",
  args: { a: string(), maybe: string().optional(), list: array(string()), files: string(), flags: string(), repo: string() },
  async execute(args, context) {
    ${lines.slice(cut + 1).join("\n    ")}
    return "done"
  },
})
`
}

const HELPERS = /\n\n\/\*\*.*\nfunction [^]*?\n}/g
const rules = { "unvalidated-args": "off", "load-failure": "off" } as const

describe.each(readdirSync(FOLDER))("%s", (file) => {
  it.each(casesIn(file))("%s", (_, before, after) => {
    const cwd = writeProject({ [TOOL]: before })
    const findings = flowFindings(lint({ cwd, rules }).findings)
    const { rewrites, dropped } = planFixes({ cwd, rules }, true)
    const changed = Object.fromEntries(rewrites.map(({ file, after }) => [relative(cwd, file), after]))
    expect(findings).not.toEqual([])
    expect(changed[TOOL]?.replace(HELPERS, "")).toBe(after)
    expect(dropped).toBe(0)
    expect(findings.filter(({ fix }) => Boolean(fix) !== Boolean(after))).toEqual([])
    if (!after) return
    writeFiles(cwd, changed)
    expect(flowFindings(lint({ cwd, rules }).findings)).toEqual([])
  })
})
