import { describe, expect, test } from "vitest"
import { brief, FETCH, lintFiles, TOOL_FILE, toolWith } from "../support/index.js"

const OFF = "opencode-lint-disable-next-line"
const VALID = `${OFF} unrestricted-url -- any host is the point`

const lintLines = (lines: string[], options = {}) => lintFiles({ [TOOL_FILE]: toolWith(...lines) }, options)
const placesOf = (lines: string[], options = {}) =>
  lintLines(lines, options).findings.map(({ rule, line }) => `${rule}:${line}`)

describe("a comment with a reason hides the next line's finding", () => {
  test.each([
    [`// ${VALID}`],
    [`//\u00a0${VALID}`],
    [`/* ${VALID} */`],
    [`// ${VALID},\r\n    // and the reason goes on\r\n    // eslint-disable-next-line no-await-in-loop`],
    [`let x //${VALID}`],
    [`/**\n * ${VALID}\n */`],
  ])("%s", (comment) => {
    expect(lintLines([comment, FETCH])).toMatchObject({ findings: [], suppressed: 1 })
  })

  test("and no other line's", () => {
    expect(placesOf([`// ${VALID}`, FETCH, FETCH])).toEqual(["unrestricted-url:9"])
    expect(placesOf([`// ${VALID}`, "// more", "", FETCH])).toEqual(["invalid-suppression:7", "unrestricted-url:10"])
  })

  test.each([
    [[`// ${OFF} unrestricted-url, code-injection -- trusted`]],
    [[`// ${VALID}`, "// more", `// ${OFF} code-injection -- trusted`]],
    [[`// ${VALID}`, `// ${OFF} code-injection -- trusted`]],
  ])("for several rules: %j", (comments) => {
    const options = { rules: { "ungated-tool": "off" } }
    expect(lintLines([...comments, `${FETCH}; eval(url)`], options)).toMatchObject({ findings: [], suppressed: 2 })
  })

  test.each([
    ["opencode.jsonc", `{ "permission": {\n  // ${OFF} unknown-permission -- for a fork\n  "write": "deny" } }`],
    [
      ".opencode/agents/a.md",
      `---\npermission:\n  # ${OFF} unknown-permission -- for a\n  # fork\n  write: deny\n---\n`,
    ],
  ])("in %s", (path, text) => {
    expect(lintFiles({ [path]: text })).toMatchObject({ findings: [], suppressed: 1 })
  })

  test("unless inline config is off", () => {
    const lines = [`// ${VALID}`, FETCH, `// ${OFF}`]
    expect(placesOf(lines, { inlineConfig: false })).toEqual(["unrestricted-url:8"])
  })
})

describe("text that is no comment hides nothing", () => {
  test.each([[`const note = "// ${VALID}"`], [`const note = \`\${url} // ${VALID}\``]])("%s", (line) => {
    expect(placesOf([line, FETCH])).toEqual(["unrestricted-url:8"])
  })

  test("a JSON string, or the body of an agent", () => {
    const directive = `${OFF} unknown-permission -- why`
    const { findings } = lintFiles({
      "opencode.json": `{ "username": "// ${directive}",\n "permission": { "write": "deny" } }`,
      ".opencode/agents/a.md": `---\nmode: all\n---\n# ${directive}\n`,
    })
    expect(brief(findings)).toEqual(["unknown-permission opencode.json:2"])
  })
})

describe("invalid-suppression", () => {
  test.each([
    [`${OFF} unrestricted-url`, "gives no reason"],
    [`${OFF} unrestricted-url --`, "gives no reason"],
    [`${OFF} unrestricted-url -- *`, "gives no reason"],
    [`${OFF} opencode-lint/unrestricted-url -- why`, "Write `unrestricted-url`"],
    [`${OFF} -- why`, "names no rule"],
    [`${OFF} unrestricted-uri -- why`, "Write `unrestricted-url`"],
    [`${OFF} sql-injection -- why`, "no `sql-injection` finding"],
    ["opencode-lint-disable unrestricted-url -- why", "is not a directive"],
  ])("%s", (comment, message) => {
    expect(lintLines([`// ${comment}`, FETCH]).findings).toMatchObject([
      { rule: "invalid-suppression", line: 7, message: expect.stringContaining(message) },
      { rule: "unrestricted-url", line: 8 },
    ])
  })

  test("the team's policy cannot be waived", () => {
    const { findings } = lintFiles({
      ".opencode-lintrc.json": '{ "policy": { "calls": { "webfetch": "deny" } } }',
      "opencode.jsonc": `{ "permission": {\n  // ${OFF} policy-violation -- why\n  "webfetch": "allow" } }`,
    })
    expect(brief(findings)).toEqual(["invalid-suppression opencode.jsonc:2", "policy-violation opencode.jsonc:3"])
  })

  test("a comment is not unused when its rule is off, or its file did not load", () => {
    expect(placesOf([`// ${VALID}`, FETCH], { rules: { "unrestricted-url": "off" } })).toEqual([])
    expect(placesOf([`// ${VALID}`, FETCH, "const = 1"])).toEqual(["load-failure:9"])
  })

  test("nor when only a nested project needs it", () => {
    const config = `{ "permission": {\n  // ${OFF} ineffective-permission -- known\n  "prob*": "ask" } }`
    const files = { "opencode.jsonc": config, [`web/${TOOL_FILE}`]: toolWith(FETCH) }
    const rules = { "unknown-permission": "off", "unrestricted-url": "off" } as const
    expect(lintFiles(files, { rules })).toMatchObject({ findings: [], suppressed: 1 })
  })
})
