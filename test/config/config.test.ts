import { Ajv } from "ajv"
import { describe, expect, test } from "vitest"
import { configJsonSchema } from "../../src/config/schema.js"
import { brief, DEAD_DENY, findingsOf, lintFiles, TOOL_FILE, toolWith, type FileMap } from "../support/index.js"

const RC = ".opencode-lintrc.json"
const levelsWith = (files: FileMap, options = {}) =>
  lintFiles({ "opencode.json": DEAD_DENY, ...files }, options).findings.map(
    ({ file, severity }) => `${file} ${severity}`,
  )
const setting = (level: string) => JSON.stringify({ rules: { "unknown-permission": level } })

test.each([
  [RC, `\uFEFF// a comment\r\n{ "rules": { "unknown-permission": "note", }, }`],
  [".opencode-lintrc.jsonc", setting("note")],
  [".opencode-lintrc", setting("note")],
  [".opencode-lintrc.yaml", "rules:\n  unknown-permission: note\n"],
  [".config/opencode-lintrc.json", setting("note")],
  ["package.json", `{ "opencode-lint": ${setting("note")} }`],
])("is read from %s", (name, text) => {
  expect(levelsWith({ [name]: text })).toEqual(["opencode.json note"])
})

test("a package.json that only depends on the linter is no config", () => {
  const files = { "package.json": '{ "devDependencies": { "opencode-lint": "1" } }', [RC]: setting("off") }
  expect(levelsWith(files)).toEqual([])
})

test("a named config replaces the search, and a forced level outranks both", () => {
  const files = { [RC]: setting("off"), "ci.json": setting("warning") }
  expect(levelsWith(files, { config: "ci.json" })).toEqual(["opencode.json warning"])
  expect(levelsWith(files, { rules: { "unknown-permission": "note" } })).toEqual(["opencode.json note"])
})

test("the last override that names a file wins", () => {
  const override = (files: string[], level: string) => ({ files, rules: { "unknown-permission": level } })
  const config = JSON.stringify({ overrides: [override(["a", "b"], "warning"), override(["b/*.json"], "note")] })
  const files = { [RC]: config, "opencode.json": "{}", "a/opencode.json": DEAD_DENY, "b/opencode.json": DEAD_DENY }
  expect(levelsWith(files)).toEqual(["a/opencode.json warning", "b/opencode.json note"])
})

test("`ignore` leaves files out, and `!` takes them back", () => {
  const nested = { "opencode.json": "{}", "old/a/opencode.json": DEAD_DENY, "old/b/opencode.json": DEAD_DENY }
  expect(levelsWith({ ...nested, [RC]: '{ "ignore": ["old", "!old/b"] }' })).toEqual(["old/b/opencode.json error"])
})

test("a rule takes its options", () => {
  const tool = toolWith().replace("tool.schema.string()", "tool.schema.object({ host: tool.schema.string() })")
  const config = '{ "rules": { "missing-describe": ["warning", { "nested": true }] } }'
  expect(findingsOf("missing-describe", { [TOOL_FILE]: tool })).toEqual([])
  expect(brief(findingsOf("missing-describe", { [TOOL_FILE]: tool, [RC]: config }))).toEqual([
    `missing-describe ${TOOL_FILE}:5`,
  ])
})

describe("a mistake names the file, the key and what is allowed", () => {
  const isValid = new Ajv({ strict: false }).compile(configJsonSchema())

  test.each([
    [{ ignores: [] }, 'ignores: unknown key. Did you mean "ignore"?'],
    [{ rules: { "weak-gard": "off" } }, 'Did you mean "weak-guard"?'],
    [{ rules: { "weak-guard": "warn" } }, 'must be one of "error", "warning", "note", "off"'],
    [{ rules: { "missing-describe": ["note", { nestd: true }] } }, 'Did you mean "nested"?'],
    [{ ignore: "old" }, "ignore: must be a list"],
    [{ overrides: [{ files: [], rules: {} }] }, "overrides[0].files: must not be empty"],
    [{ sinks: [{ module: "a", export: "b", sink: "html" }] }, 'sinks[0].sink: must be one of "shell"'],
    [[], "the whole config: must be an object"],
  ])("%j", (config, expected) => {
    const run = () => levelsWith({ [RC]: JSON.stringify(config) })
    expect(run).toThrow(`${RC} is not a valid config`)
    expect(run).toThrow(expected)
    expect(isValid(config), "the JSON Schema agrees").toBe(false)
  })

  test("the JSON Schema takes a valid config", () => {
    expect(isValid({ rules: { "missing-describe": ["note", { nested: true }] }, opencode: 2 })).toBe(true)
  })

  test.each([
    [RC, "", "line 1: a value is expected here"],
    [RC, '{\r\n  "rules": {}\r\n  "ignore": []\r\n}', "line 3: a comma is missing"],
    [RC, '{\n  "policy": { "extends": "strict" },\n  "policy": {}\n}', "line 3: this key is written twice"],
    ["package.json", '{\n  "opencode-lint": { rules: {} }\n}', "line 2: this is not a JSON value"],
  ])("the syntax of %s: %j", (name, text, cause) => {
    expect(() => levelsWith({ [name]: text })).toThrow(`${name} cannot be parsed at ${cause}`)
  })
})

test.each([
  [{ rules: { "unknown-permission": "warn" } }, 'The level of unknown-permission must be one of "error"'],
  [{ opencode: "2" }, 'The option opencode must be one of 1, 2, "both", "auto"'],
])("lint() refuses %j", (options, message) => {
  expect(() => levelsWith({}, options)).toThrow(message)
})
