import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, describe, expect, it } from "vitest"
import { lintFiles } from "../support/index.js"
import { flowFindings, toolAround, verdictOf } from "./tool.js"

// A file in twins/ holds imports and helpers, then groups that start with `# title`. A group sets flawed statements
// beside their safe near-twins, one a line, as `verdict: statements`. An indented line continues the one before it,
// and `> words` must occur in its finding.
const FOLDER = join(import.meta.dirname, "twins")
/** The scripts that some twins start. They are empty, as test/scripts covers what goes on inside one. */
const SCRIPTS =
  "a.py report.py a.js a.ts job.ts count.sh scripts/a.ts scripts/report.js scripts/report.ts scripts/build.sh".split(
    " ",
  )

function readTwins(file: string) {
  const [prelude, ...sections] = readFileSync(join(FOLDER, file), "utf8").split(/^# /m)
  const groups = sections.map((section, group) => {
    const [title, ...entries] = section.trim().split(/\n(?=\w)/)
    const twins = entries.map((entry, index) => {
      const [statements, ...words] = entry.split("\n> ")
      const [verdict, body] = statements.split(/: (.*)/s)
      return { id: `t${group}_${index}`, verdict, body, words }
    })
    return { title, twins }
  })
  return { prelude, groups }
}

/** Why a guard fails is said at its own place, and not in the message. */
const wordsOf = ({ message, related, trace = [] }) => [message, ...[...related, ...trace].map((place) => place.message)]

describe.each(readdirSync(FOLDER))("%s", (file) => {
  const { prelude, groups } = readTwins(file)
  let findings

  beforeAll(() => {
    const tools = groups.flatMap(({ twins }) => twins)
    const files = tools.map(({ id, body }) => [`.opencode/tools/${id}.ts`, toolAround(body, prelude)])
    const result = lintFiles(Object.fromEntries([...files, ...SCRIPTS.map((path) => [path, ""])]))
    expect(result.projects[0].tools).toHaveLength(tools.length)
    findings = flowFindings(result.findings)
  })

  it.each(groups.map(({ title, twins }) => [title, twins]))("%s", (_, twins) => {
    expect(twins.map(({ verdict }) => verdict)).toContain("clean")
    for (const { id, verdict, body, words } of twins) {
      const own = findings.filter((finding) => finding.file.endsWith(`/${id}.ts`))
      expect.soft(verdictOf(own), body).toBe(verdict)
      for (const text of words) expect.soft(own.flatMap(wordsOf).join(), body).toContain(text)
    }
  })
})
