import fc from "fast-check"
import { describe, expect, it } from "vitest"
import { matchesWildcard } from "../../src/opencode/wildcard.js"
import { PatternIndex } from "../../src/policy/wildcards/pattern-index.js"
import { findText, sampleOf } from "../../src/policy/wildcards/sample.js"
import { covers, endsAgree, searchText } from "../../src/policy/wildcards/search.js"

const seeded = { seed: 4, numRuns: 400 }
const textOf = (letters, maxLength) => fc.string({ unit: fc.constantFrom(...letters), maxLength })
const pattern = textOf("ab *?", 5)

const textsUpTo = (length) =>
  length === 0 ? [""] : ["", ...textsUpTo(length - 1).flatMap((rest) => [..."abc "].map((first) => first + rest))]
const SHORT_TEXTS = textsUpTo(5)

const fits = ({ all, none }, text) =>
  all.every((one) => matchesWildcard(one, text)) && !none.some((one) => matchesWildcard(one, text))

describe("covering", () => {
  it.each([
    ["git *", "git push *", true],
    ["git *", "git", true],
    ["git *", "git*", false],
    ["git*", "git *", true],
    ["*.env*", "*.env.*", true],
    ["**/.env", "*.env", false],
    ["?*", "*a*", true],
    ["*?", "?*", true],
    ["src/*", "src\\a.ts", true],
    ["[ab]", "a", false],
  ])("%s covers %s: %s", (broad, narrow, expected) => {
    expect(covers(broad, narrow)).toBe(expected)
  })

  it("sees that several patterns cover what none covers alone", () => {
    expect(searchText({ all: ["rm*"], none: ["rm", "rm?", "rm??*"] })).toBe("impossible")
    expect(searchText({ all: ["rm*"], none: ["rm", "rm??*"] })).toEqual({ text: "rmx" })
  })

  it("gives up on a pattern whose automaton explodes", () => {
    const crafted = `*a${"?".repeat(24)}`
    expect(searchText({ all: [crafted], none: [`*${crafted}`] })).toBe("undecided")
  })

  it("agrees with the plain matcher", () => {
    const query = fc.record({
      all: fc.array(pattern, { minLength: 1, maxLength: 2 }),
      none: fc.array(pattern, { maxLength: 3 }),
    })
    const agrees = (asked) => {
      const found = findText(asked, "name")
      expect(typeof searchText(asked)).toBe(typeof found)
      if (found === "impossible") expect(SHORT_TEXTS.find((text) => fits(asked, text))).toBeUndefined()
      else expect(fits(asked, found.text)).toBe(true)
    }
    fc.assert(fc.property(query, agrees), seeded)
  })

  it("never rules out a pair that overlaps", () => {
    const slashed = textOf("a /\\*?", 5)
    const sound = (one, other) => endsAgree(one, other) || searchText({ all: [one, other], none: [] }) === "impossible"
    fc.assert(fc.property(slashed, slashed, sound), { ...seeded, numRuns: 3000 })
  })
})

describe("samples", () => {
  it.each([
    ["git push *", "command", "git push origin main"],
    ["git push --force*", "command", "git push --force"],
    ["rm -rf *", "command", "rm -rf notes.txt"],
    ["*.env", "path", ".env"],
    ["*.env.*", "path", ".env.local"],
    ["**/*.pem", "path", "src/example.pem"],
    ["secrets/**", "path", "secrets/notes.txt"],
  ])("of %s reads naturally", (written, subject, expected) => {
    expect(sampleOf(written, subject)).toBe(expected)
  })

  it("match their pattern", () => {
    const subject = fc.constantFrom("command", "path", "folder", "name", "url")
    const matches = (written, kind) => matchesWildcard(written, sampleOf(written, kind))
    fc.assert(fc.property(textOf("a ./*?", 7), subject, matches), { ...seeded, numRuns: 3000 })
  })
})

it("the index finds the same patterns as trying each", () => {
  const patterns = fc.uniqueArray(textOf("aab /\\*?", 7), { minLength: 40, maxLength: 80 })
  const agrees = (written, text) => {
    const index = new PatternIndex()
    for (const one of written) index.at(one, () => one)
    expect(index.matching(text).sort()).toEqual(written.filter((one) => matchesWildcard(one, text)).sort())
  }
  fc.assert(fc.property(patterns, textOf("aab /\\", 6), agrees), seeded)
})
