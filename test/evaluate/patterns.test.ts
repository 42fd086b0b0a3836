import fc from "fast-check"
import { expect, test } from "vitest"
import { charsOf } from "../../src/evaluate/charset.js"
import { constraintsFrom } from "../../src/evaluate/library/patterns/constraints.js"

const CHARS = ["a", "B", "1", ".", "/", "-", ";", "\n"]
const ATOMS = [
  "a",
  "b",
  "\\.",
  "\\/",
  "-",
  ";",
  ".",
  "\\w",
  "\\d",
  "\\s",
  "\\S",
  "[a-z]",
  "[^;]",
  "[\\w.-]",
  "[./]",
  "^",
  "$",
]

const { pattern } = fc.letrec((tie) => ({
  piece: fc.oneof(
    { depthSize: "small" },
    fc.constantFrom(...ATOMS),
    fc.tuple(tie("pattern"), fc.constantFrom("", "?", "*", "+", "{2}")).map(([inner, count]) => `(?:${inner})${count}`),
    fc.tuple(fc.constantFrom(...ATOMS.slice(0, -2)), fc.constantFrom("?", "*", "+")).map((parts) => parts.join("")),
  ),
  pattern: fc
    .array(fc.array(tie("piece"), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((choices) => choices.map((pieces) => pieces.join("")).join("|")),
}))

const regexes = fc.record({
  pattern: fc
    .tuple(fc.constantFrom("", "^", "^", "^(?!-)"), pattern, fc.constantFrom("", "$", "$"))
    .map(([start, inner, end]) => `${start}(?:${inner})${end}`),
  flags: fc.constantFrom("", "", "i", "m"),
})

const longer = (texts: string[]) => ["", ...texts.flatMap((text) => CHARS.map((char) => text + char))]
const TEXTS = [...longer(longer(longer([""]))), "../a", "a/../a", "/../", "-../a"]

function admits({ alphabet, first, oneOf, noParentSegment }, text: string) {
  const within = (set, chars: string) => set === undefined || (charsOf(chars) & ~set) === 0n
  const climbs = /(?:^|\/)\.\.\//.test(text)
  return (
    within(alphabet, text) &&
    within(first, text.slice(0, 1)) &&
    (oneOf?.includes(text) ?? true) &&
    !(noParentSegment && climbs)
  )
}

test("what is concluded from a regex holds of every text, whether it matches or not", () => {
  fc.assert(
    fc.property(regexes, (regex) => {
      const real = new RegExp(regex.pattern, regex.flags)
      const { matched, unmatched } = constraintsFrom({ kind: "regex", ...regex })
      expect(TEXTS.find((text) => !admits(real.test(text) ? matched : unmatched, text))).toBeUndefined()
    }),
    { seed: 7, numRuns: 400 },
  )
})

test("an anchored pattern rules out what it does not list", () => {
  const { matched } = constraintsFrom({ kind: "regex", pattern: "^[a-z]+(?:\\.[a-z]+)*$", flags: "" })
  expect(["a.a", "a;a", "-a", ".a"].map((text) => admits(matched, text))).toEqual([true, false, false, false])
  expect(matched.noParentSegment).toBe(true)
})
