import { describe, expect, test } from "vitest"
import { rules } from "../../rules/index.js"
import { liftedBy } from "../review/support.js"
import { brief, findingsOf, lintFiles } from "../support/index.js"

describe.each(rules)("$id", ({ id, examples }) => {
  test("reports its bad example", () => {
    expect(findingsOf(id, examples.bad)).not.toEqual([])
  })

  // An example of one permission rule would be buried under the rules that protect its own file.
  test("its good example gets no finding, except for the note on who may edit it", () => {
    const { findings } = lintFiles(examples.good)
    expect(brief(findings.filter(({ rule }) => rule === id || rule !== "self-modification"))).toEqual([])
  })

  test.runIf("opencode.json" in examples.good)("its good example lifts no deny of a built-in agent", () => {
    expect(liftedBy({ ...examples.good, "opencode.json": "{}" }, examples.good)).toEqual([])
  })
})
