import { join } from "node:path"
import { describe, expect, test } from "vitest"
import { lint, type LintResult } from "../../src/index.js"
import { brief, FETCH, fixture, FIXTURES, lintFiles, TOOL_FILE, toolWith, writeProject } from "../support/index.js"

const essence = ({ findings, suppressed }: LintResult) => ({
  suppressed,
  findings: findings.map(({ rule, severity, line, fingerprint }) => ({ rule, severity, line, fingerprint })),
})

const SAVED_WITH: Record<string, (text: string, path: string) => string> = {
  "a BOM": (text) => `\uFEFF${text}`,
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  tabs: (text, path) =>
    /\.(md|yaml)$/.test(path) ? text : text.replace(/^ +/gm, (run) => "\t".repeat(run.length / 2)),
  "no last line end": (text) => text.trimEnd(),
  "comments and trailing commas": (text, path) =>
    /opencode\.json$/.test(path) ? text.replace(/\n}\n$/, ", // 权限 🙂\n}\n") : text,
}

describe.each(FIXTURES)("%s gives the same findings", (name) => {
  const files = Object.entries(fixture(name))
  const expected = essence(lintFiles(fixture(name)))

  test.each(Object.entries(SAVED_WITH))("with %s", (_, save) => {
    expect(essence(lintFiles(Object.fromEntries(files.map(([path, text]) => [path, save(text, path)]))))).toEqual(
      expected,
    )
  })

  test("under a path with spaces and accents, from a subfolder", () => {
    const moved = files.map(([path, text]) => [`Mes données (1)/${path}`, text])
    const root = writeProject({
      ...Object.fromEntries(moved),
      "Mes données (1)/.git/HEAD": "",
      "Mes données (1)/文档/a": "",
    })
    expect(essence(lint({ cwd: join(root, "Mes données (1)/文档"), paths: [".."] }))).toEqual(expected)
  })
})

test("columns count UTF-16 units, without the BOM", () => {
  const [finding] = lintFiles({ "opencode.json": '\uFEFF{ /* 中🙂 */ "permission": { "write": "deny" } }' }).findings
  expect([finding.column, finding.endColumn]).toEqual([29, 36])
})

test.each(["opencode.json", ".opencode/tools/wide.ts", ".opencode/agents/wide.md"])(
  "%s in UTF-16 gets an error that says so",
  (path) => {
    const { findings } = lintFiles({ [path]: Buffer.from("\uFEFF{}", "utf16le"), [TOOL_FILE]: toolWith(FETCH) })
    expect(findings.filter(({ file }) => file === path)).toMatchObject([
      { severity: "error", message: expect.stringContaining("UTF-16") },
    ])
    expect(brief(findings)).toContain(`unrestricted-url ${TOOL_FILE}:7`)
  },
)
