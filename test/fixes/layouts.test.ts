import fc from "fast-check"
import { parse, type ParseError } from "jsonc-parser"
import { describe, expect, it } from "vitest"
import { addRules } from "../../src/fixes/config/add-rules.js"
import { moveFirst, removeKey } from "../../src/fixes/config/rearrange.js"
import { applyEdits } from "../../src/fixes/fix.js"
import { Sheet } from "../../src/fixes/sheet.js"

/** What may stand between two tokens. Each `@` becomes a number of its own. */
const gap = fc.constantFrom(
  "",
  "",
  " ",
  "\n  ",
  "\n  ",
  "\n\n\t",
  " // c@,\n",
  " /* c@ */ ",
  "\n  // c@\n  ",
  "\n/* c@\n */\n",
)
const value = fc.constantFrom('"ask"', '"deny"', '{ "a, // b": "ask" }', '{\n  "*": "deny" // c@\n}')

/** A config with rules `k0`, `k1` and so on, laid out in any way that JSONC allows, and one of those keys. */
const configs = fc
  .record({
    entries: fc.array(fc.tuple(gap, value, gap), { minLength: 2, maxLength: 4 }),
    ending: fc.tuple(fc.constantFrom("", ","), gap),
    newline: fc.constantFrom("\n", "\r\n"),
    pick: fc.nat(),
  })
  .map(({ entries, ending, newline, pick }) => {
    const rules = entries.map(([before, action, after], index) => `${before}"k${index}": ${action}${after}`)
    let comments = 0
    const text = `{\n"permission": {${rules.join(",")}${ending.join("")}}\n}`
      .replaceAll("@", () => String(comments++))
      .replaceAll("\n", newline)
    return { sheet: new Sheet("opencode.jsonc", text), key: `k${1 + (pick % (entries.length - 1))}` }
  })

function rulesIn(text: string) {
  const errors: ParseError[] = []
  const { permission } = parse(text, errors, { allowTrailingComma: true })
  expect(errors, text).toEqual([])
  return Object.entries(permission)
}

const remove = (sheet, at) => removeKey(sheet, at)?.edits
const commentsIn = (text: string) => (text.match(/c\d+/g) ?? []).sort()
const lineEndsIn = (text: string) => new Set(text.match(/\r\n?|\n/g))

describe("a config in any layout", () => {
  it.each([
    {
      change: "a rule moves first",
      edit: (sheet, at) => moveFirst(sheet, at, 0)?.edits,
      expected: (rules, key) => rules.toSorted(([a], [b]) => Number(b === key) - Number(a === key)),
    },
    { change: "a rule is removed", edit: remove, expected: (rules, key) => rules.filter(([each]) => each !== key) },
    {
      change: "a rule is added",
      edit: (sheet) => addRules(sheet, [{ key: "run", patterns: [["*", "ask"]] }]),
      expected: (rules) => [...rules, ["run", "ask"]],
    },
  ])("keeps its other rules, its comments and its line ends when $change", ({ edit, expected }) => {
    const property = fc.property(configs, ({ sheet, key }) => {
      const edits = edit(sheet, sheet.text.indexOf(`"${key}"`))
      // Only a removal may be declined, for a comment inside the entry.
      fc.pre(edits !== undefined || edit !== remove)
      const fixed = applyEdits(sheet.text, edits)
      expect(rulesIn(fixed), fixed).toEqual(expected(rulesIn(sheet.text), key))
      expect(commentsIn(fixed), fixed).toEqual(commentsIn(sheet.text))
      expect(lineEndsIn(fixed)).toEqual(lineEndsIn(sheet.text))
    })
    fc.assert(property, { seed: 5, numRuns: 1000 })
  })
})
