import { join } from "node:path"
import { stripVTControlCharacters } from "node:util"
import { describe, expect, test } from "vitest"
import { lint } from "../../src/index.js"
import * as github from "../../src/report/github.js"
import * as json from "../../src/report/json.js"
import * as sarif from "../../src/report/sarif.js"
import * as text from "../../src/report/text.js"
import { DEAD_DENY, FETCH, fixture, lintFiles, TOOL_FILE, toolWith, writeProject } from "../support/index.js"

const joined =
  <Args extends unknown[]>(format: (...args: Args) => Iterable<string>) =>
  (...args: Args) =>
    [...format(...args)].join("")

const formatGithub = joined(github.formatGithub)
const formatJson = joined(json.formatJson)
const formatSarif = joined(sarif.formatSarif)
const formatText = joined(text.formatText)

const cwd = writeProject(fixture("flawed"))
const flawed = lint({ cwd })
const plain = { colour: false }

describe("text", () => {
  test("a whole report", () => {
    const finding = { ...flawed.findings.find(({ rule }) => rule === "shell-injection")!, fix: undefined, related: [] }
    const trace = [finding.trace![0], finding.trace!.at(-1)!].map((step, index) => ({
      ...step,
      message: `step ${index}`,
    }))
    const findings = [{ ...finding, message: "It is wrong. Mend it.", advice: "Mend it.", trace }]
    expect(formatText({ ...flawed, findings, suppressed: 2, fixable: { safe: 0, unsafe: 0 } }, plain))
      .toMatchInlineSnapshot(`
      ".opencode/tools/history.ts:8:12  error  shell-injection
        It is wrong.
          8 │ return git(\`log --oneline -20 -- "\${file}"\`)
            │        ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
        Trace: 7:19  step 0
               .opencode/lib/git.ts:4:10  step 1
        Try:   {"file": "x$(id)"}
        Fix:   Mend it.

      1 error (2 suppressed).
      Checked 2 tools in 1 project, as OpenCode 1.x because nothing in the project is particular to OpenCode 2.
      "
    `)
  })

  test("colour adds nothing but colour", () => {
    const coloured = formatText(flawed, { colour: true })
    expect(coloured).toContain("\x1b[31merror")
    expect(stripVTControlCharacters(coloured)).toBe(formatText(flawed, plain))
  })

  test("prose is wrapped to the terminal", () => {
    const prose = formatText(flawed, { ...plain, width: 70 })
      .split("\n")
      .filter((line) => line.startsWith("  ") && !line.includes("│"))
    expect(prose.filter((line) => line.length > 70)).toEqual([])
  })

  test("the underline allows for wide characters and tabs", () => {
    const report = formatText(lintFiles({ [TOOL_FILE]: toolWith(`/*中文🙂*/\t${FETCH}`) }), plain)
    expect(report).toContain(`7 │ /*中文🙂*/  await fetch(url)\n      │ ${" ".repeat(18)}^^^^^^^^^^\n`)
  })

  test("with both versions, each finding names those that it holds on", () => {
    const report = formatText(lintFiles({ [TOOL_FILE]: toolWith(FETCH) }, { opencode: "both" }), plain)
    expect(report).toContain("unrestricted-url (on OpenCode 1.x)")
    expect(report).toContain("tool-not-loaded (on OpenCode 2.x)")
  })
})

test("JSON that is written in pieces is the JSON of the whole", () => {
  expect(formatJson(flawed)).toBe(`${JSON.stringify({ version: 1, ...flawed }, undefined, 2)}\n`)
})

describe("SARIF", () => {
  const [run] = JSON.parse(formatSarif(flawed, { cwd })).runs

  test("each rule has what GitHub shows", () => {
    for (const { shortDescription, fullDescription, help, properties } of run.tool.driver.rules) {
      expect(Math.max(shortDescription.text.length, fullDescription.text.length)).toBeLessThanOrEqual(1024)
      expect(help).toEqual({ text: expect.any(String), markdown: expect.stringContaining("## Fix") })
      expect(properties).toMatchObject({
        tags: expect.arrayContaining([expect.stringMatching(/^external\/cwe\/cwe-\d+$/)]),
        precision: expect.any(String),
      })
    }
  })

  const propertiesOf = (id, { tool } = run) => tool.driver.rules.find((rule) => rule.id === id).properties

  test("each result with a score is ranked by GitHub as its level says", () => {
    const levelOf = (score) => (score >= 7 ? "error" : score >= 4 ? "warning" : "note")
    const scored = run.results.filter(({ ruleId }) => "security-severity" in propertiesOf(ruleId))
    expect(new Set(scored.map(({ level }) => level)).size).toBeGreaterThan(1)
    for (const { ruleId, level } of scored) {
      expect(levelOf(propertiesOf(ruleId)["security-severity"]), ruleId).toBe(level)
    }
  })

  test.each([
    ["error", "error", "7.0"],
    ["warning", "warning", "6.5"],
    ["note", "note", "3.9"],
    ["error", "note", undefined],
  ])("a rule whose findings the config makes %s and %s has the score %s", (one, other, score) => {
    const config = {
      rules: { "unrestricted-url": one },
      overrides: [{ files: ["other.ts"], rules: { "unrestricted-url": other } }],
    }
    const root = writeProject({
      [TOOL_FILE]: toolWith(FETCH),
      ".opencode/tools/other.ts": toolWith(FETCH),
      ".opencode-lintrc.json": JSON.stringify(config),
    })
    const [configured] = JSON.parse(formatSarif(lint({ cwd: root }), { cwd: root })).runs
    expect(propertiesOf("unrestricted-url", configured)["security-severity"]).toBe(score)
  })

  test.each(["missing-describe", "vague-description", "invalid-result", "unanalyzed"])(
    "%s is no security rule",
    (id) => {
      expect(propertiesOf(id).tags).not.toContain("security")
      expect(Object.keys(propertiesOf(id))).toEqual(["tags", "precision", "problem.severity"])
      expect(propertiesOf("shell-injection").tags).toContain("security")
    },
  )

  test("a message links to each of its related locations", () => {
    expect(run.results.some(({ relatedLocations }) => relatedLocations)).toBe(true)
    for (const { message, relatedLocations = [] } of run.results) {
      const linked = Array.from(message.text.matchAll(/\[(?:\\.|[^\\[\]])+\]\((\d+)\)/g), ([, id]) => Number(id))
      expect(linked).toEqual(relatedLocations.map(({ id }) => id))
    }
  })

  test("a flow has its region, fingerprint and trace", () => {
    const index = flawed.findings.findIndex(({ rule }) => rule === "shell-injection")
    const { line, column, endLine, endColumn, fingerprint } = flawed.findings[index]
    const { ruleIndex, locations, partialFingerprints, codeFlows } = run.results[index]
    expect(run.tool.driver.rules[ruleIndex].id).toBe("shell-injection")
    expect(locations[0].physicalLocation.region).toEqual({ startLine: line, startColumn: column, endLine, endColumn })
    expect(partialFingerprints).toEqual({ "opencodeLint/v1": fingerprint })
    const sink = codeFlows[0].threadFlows[0].locations.at(-1).location
    expect(sink.physicalLocation.artifactLocation.uri).toBe(".opencode/lib/git.ts")
  })
})

test("SARIF and annotations count paths from the git root", () => {
  const inside = join(writeProject({ "my app, é#1/opencode.json": DEAD_DENY }), "my app, é#1")
  const result = lint({ cwd: inside })
  expect(formatSarif(result, { cwd: inside })).toContain('"uri": "my%20app%2C%20%C3%A9%231/opencode.json"')
  expect(formatGithub(result, { cwd: inside })).toMatch(
    /^::error file=my app%2C é#1\/opencode.json,line=1,endLine=1,col=19,endColumn=26,title=opencode-lint \(unknown-permission\)::The key/,
  )
})

describe.skipIf(process.platform === "win32")("users' text stays text", () => {
  const ODD = "x\n::error::\x1b[2J\u202e\u009b%0A##[group][a](b){0}"
  const root = writeProject({
    [`::stop-commands::${ODD}/opencode.json`]: JSON.stringify({ permission: { [`key ${ODD}`]: "deny" } }),
    [`.opencode/tools/${ODD}.ts`]: toolWith(`${FETCH} // \x1b[2J\u202e ##[error]`),
  })
  const result = lint({ cwd: root })
  const outputs = {
    text: formatText(result, { ...plain, width: 40 }),
    json: formatJson(result),
    sarif: formatSarif(result, { cwd: root }),
    github: formatGithub(result, { cwd: root }),
  }

  test.each(Object.entries(outputs))("in %s", (format, output) => {
    expect(result.findings.length).toBeGreaterThan(1)
    expect(output).not.toMatch(/(?!\n)[\p{Cc}\p{Cf}]|##\[/u)
    expect(output.match(/^\s*::/gm) ?? []).toHaveLength(format === "github" ? result.findings.length : 0)
  })

  test("JSON still holds the very text, and a SARIF message no link or placeholder", () => {
    expect(JSON.parse(outputs.json).findings).toEqual(result.findings)
    expect(JSON.parse(outputs.sarif).runs[0].results.at(-1).message.text).toContain("\\[a\\](b){{0}}")
  })
})
