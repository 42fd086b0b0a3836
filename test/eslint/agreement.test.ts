import { ESLint } from "eslint"
import { cpSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { rules } from "../../rules/index.js"
import plugin from "../../src/eslint/index.js"
import { lint, type Finding } from "../../src/index.js"
import { printable } from "../../src/report/escape.js"
import { exampleSuffix } from "../../src/report/example.js"
import { relativePath } from "../../src/workspace/paths.js"
import { REPOSITORY, runCli, writeProject } from "../support/index.js"

const FIXTURES = join(REPOSITORY, "fixtures")
const fixtures = readdirSync(FIXTURES, { withFileTypes: true }).filter((entry) => entry.isDirectory())

// A project's own ESLint config covers its scripts outside .opencode.
const [, { languageOptions }] = plugin.configs.recommended
const overrideConfig = [{ files: ["**/*.ts"], languageOptions }, ...plugin.configs.recommended]

async function runESLint(cwd: string, fix = false) {
  return new ESLint({ cwd, fix, overrideConfigFile: true, overrideConfig }).lintFiles(".")
}

async function expectToAgree(cwd: string, findings: readonly Finding[]) {
  const results = await runESLint(cwd)
  // ESLint runs no rule on a file that it cannot parse.
  const unparsed = results
    .filter((result) => result.fatalErrorCount > 0)
    .map(({ filePath }) => relativePath(cwd, filePath))
  const shown = results.flatMap(({ filePath, messages }) =>
    messages
      .filter(({ fatal }) => !fatal)
      .map(({ ruleId, severity, message, line, column, endLine, endColumn, fix, suggestions }) => [
        [relativePath(cwd, filePath), line, column, endLine, endColumn, ruleId, severity, message],
        [fix !== undefined, suggestions?.[0].desc],
      ]),
  )
  const expected = findings
    .filter(({ file }) => !unparsed.includes(file))
    .map(({ file, rule, severity, message, line, column, endLine, endColumn, fix, example }) => {
      const local = fix?.edits.every((edit) => edit.file === file) ? fix : undefined
      return [
        [
          file,
          line,
          column,
          endLine,
          endColumn,
          `opencode-lint/${rule}`,
          severity === "error" ? 2 : 1,
          printable(message) + exampleSuffix({ example }),
        ],
        [local?.safe === true, local?.safe === false ? local.description : undefined],
      ]
    })
  expect(shown.sort()).toEqual(expected.sort())
  expect(findings.map(({ file }) => file)).toEqual(expect.arrayContaining(unparsed))
}

describe("the ESLint plugin and the command", () => {
  it.each(fixtures.map(({ name }) => name))("agree on the findings and fixes of fixtures/%s", async (name) => {
    const cwd = writeProject({})
    cpSync(join(FIXTURES, name), cwd, { recursive: true })
    await expectToAgree(cwd, JSON.parse(runCli(cwd, ["--format", "json"]).stdout).findings)

    const fixed = (await runESLint(cwd, true)).map(({ filePath, output }) => [
      filePath,
      output ?? readFileSync(filePath, "utf8"),
    ])
    runCli(cwd, ["--fix"])
    for (const [file, text] of fixed) expect(readFileSync(file, "utf8"), file).toBe(text)
  })

  it.each(rules.map(({ id, examples }) => [id, examples.bad] as const))(
    "agree on the example of %s",
    async (_, files) => {
      const cwd = writeProject(files)
      await expectToAgree(cwd, lint({ cwd }).findings)
    },
  )
})
