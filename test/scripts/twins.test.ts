import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, describe, expect, it } from "vitest"
import { flowFindings, toolAround, verdictOf } from "../flow/tool.js"
import { lintFiles } from "../support/index.js"

// A file in twins/ is named after the extension of its scripts, and starts with the lines that they all share. Each
// group has a title after `## `, then the tool's statement that starts SCRIPT, then one script a line as
// `verdict: code`. An indented line continues the one before it.
const FOLDER = join(import.meta.dirname, "twins")
const IMPORTS = 'import { execFileSync, execSync, spawn } from "node:child_process"'

function readTwins(file: string) {
  const [prelude, ...sections] = readFileSync(join(FOLDER, file), "utf8").split(/^## /m)
  return sections.map((section, group) => {
    const [title, start, ...entries] = section.trim().split(/\n(?! )/)
    const twins = entries.map((entry, index) => {
      const [verdict, code] = entry.split(/: (.*)/s)
      const id = `t${group}_${index}`
      const script = `scripts/${id}.${file.replace(".txt", "")}`
      const files = {
        [script]: `${prelude}${code.replace(/^ {2}/gm, "")}\n`,
        [`.opencode/tools/${id}.ts`]: toolAround(start.replaceAll("SCRIPT", script), IMPORTS),
      }
      return { id, verdict, code, files }
    })
    return { title, twins }
  })
}

describe.each(readdirSync(FOLDER))("%s", (file) => {
  const groups = readTwins(file)
  let findings

  beforeAll(() => {
    const files = groups.flatMap(({ twins }) => twins.map((twin) => twin.files))
    findings = flowFindings(lintFiles(Object.assign({}, ...files)).findings)
  })

  it.each(groups.map(({ title, twins }) => [title, twins]))("%s", (_, twins) => {
    expect(twins.map(({ verdict }) => verdict)).toContain("clean")
    for (const { id, verdict, code } of twins)
      expect.soft(verdictOf(findings.filter(({ tools }) => tools.includes(id))), code).toBe(verdict)
  })
})
