import { describe, expect, test } from "vitest"
import { rules } from "../../rules/index.js"
import { brief, findingsOf, lintFiles } from "../support/index.js"

describe.each(rules)("$id", ({ id, examples }) => {
  test("reports its bad example", () => {
    expect(findingsOf(id, examples.bad)).not.toEqual([])
  })

  test("its good example gets no finding at all", () => {
    expect(brief(lintFiles(examples.good).findings)).toEqual([])
  })
})
