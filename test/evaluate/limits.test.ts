import { describe, expect, test } from "vitest"
import { deepHelpers, manyBranches } from "../../bench/projects.js"
import { brief, FETCH, lintFiles, TOOL_FILE, toolWith } from "../support/index.js"

const NEIGHBOUR = ".opencode/tools/neighbour.ts"
const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index))

function lintBeside(text: string) {
  const { findings } = lintFiles({ [TOOL_FILE]: text, [NEIGHBOUR]: toolWith(FETCH).replace("a page", "a server") })
  expect(brief(findings.filter(({ file }) => file === NEIGHBOUR))).toEqual([`unrestricted-url ${NEIGHBOUR}:7`])
  return findings.filter(({ file }) => file === TOOL_FILE)
}

describe("code that would be exponential to enumerate is analysed whole", () => {
  test.each([
    ["200 branches", manyBranches(200)],
    ["helpers 30 deep that each call the next twice", deepHelpers(30)],
  ])("%s", (_, files) => {
    const { findings, complete } = lintFiles(files)
    expect(findings.map(({ rule }) => rule)).toContain("shell-injection")
    expect(complete).toBe(true)
  })

  test.each([
    ["a string that doubles 60 times", ["let text = url", ...lines(60, () => "text += text"), "await fetch(text)"]],
    [
      "a list that doubles 60 times",
      ["let all = [url]", ...lines(60, () => "all = [...all, ...all]"), "await fetch(all[0])"],
    ],
    ["a concatenation of 10,000 terms", [`await fetch(url${' + "a"'.repeat(10_000)})`]],
    [
      "loops 12 deep",
      ["let count = 0", ...lines(12, (at) => `for (const item${at} of globalThis.items)`), `{ count++; ${FETCH} }`],
    ],
    [
      "three loops over 200 constants each",
      [
        `const all = [${lines(200, String).join()}]`,
        "for (const a of all) for (const b of all) for (const c of all) String(a + b + c)",
        FETCH,
      ],
    ],
    ["a regex that backtracks on a constant", [`if (/^(a+)+$/.test("${"a".repeat(60)}!")) return ""`, FETCH]],
    [
      "an object that holds itself",
      ["const self = { url }", "self.self = self", "await fetch(self.self.self.url, self)"],
    ],
  ])("%s", (_, body) => {
    expect(lintBeside(toolWith(...body)).map(({ rule }) => rule)).toEqual(["unrestricted-url"])
  })
})

test.each([
  ["zod", "tool.schema.string()", (inner) => `tool.schema.object({ a: ${inner}, b: ${inner} })`],
  [
    "JSON Schema",
    '{ type: "string" }',
    (inner) => `{ type: "object", properties: { a: ${inner}, b: ${inner}, c: ${inner}, d: ${inner} } }`,
  ],
])("a schema in %s that uses its part again at each of 40 levels is read in part", (_, leaf, around) => {
  const levels = [
    `const part0 = ${leaf}`,
    ...lines(40, (level) => `const part${level + 1} = ${around(`part${level}`)}`),
  ]
  const text = toolWith(FETCH)
    .replace("export", `${levels.join("\n")}\nexport`)
    .replace(/args: .*/, "args: { url: part40 },")
  expect(lintBeside(text).map(({ rule }) => rule)).toContain("unrestricted-url")
})

describe("past a limit, one file gets an error and its neighbour is linted as before", () => {
  const endless = [
    `const all = [${lines(200, String).join()}]`,
    "for (const a of all) for (const b of all) for (const c of all) String(a + b + c)",
  ]

  test.each([
    ["steps at the top level", `${endless.join("\n")}\n${toolWith()}`, "top-level code takes more than"],
    [
      "copies of a huge string",
      toolWith('let text = "a b; "', ...lines(17, () => "text += text"), ...lines(5000, () => "text.trim()")),
      "2,000,000 steps",
    ],
    ["nested brackets", toolWith(`${"[".repeat(20_000)}${"]".repeat(20_000)}`), "nested too deeply"],
    ["nested async calls", toolWith(`${"async(".repeat(40)}url${")".repeat(40)}`), "nested too deeply"],
    ["a chain of 20,000 calls", toolWith(`url${".trim()".repeat(20_000)}`), "nested too deeply"],
  ])("%s", (_, text, cause) => {
    expect(lintBeside(text)).toMatchObject([
      { rule: "unanalyzed", severity: "error", message: expect.stringContaining(cause) },
    ])
  })
})
