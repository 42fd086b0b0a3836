// A short round of the comparison with real runs. `npm run soundness` runs a long one, and shows any of its programs.
import { join } from "node:path"
import { expect, test } from "vitest"
import { lint } from "../../src/index.js"
import { isInjectable, programOfSeed, projectAround } from "./control-flow.js"
import { exampleFigures, exampleLines, exampleOutcomesOf, hinderedPlanOf, missedExampleTargets } from "./examples.js"
import { builtInPieces, readPieces } from "./pieces.js"
import { planOfPiece, planOfSeed } from "./plan.js"
import { failureLines, faultLines } from "./report.js"
import { figuresOf, missedTargets } from "./score.js"
import { outcomesOf } from "./trial.js"
import { lintProgram, verdictOnFlaw } from "./verdict.js"
import { harmlessWork } from "./work.js"

const pieces = builtInPieces()

test.each([
  ["each piece alone", [...pieces, ...harmlessWork].map(planOfPiece)],
  ["each piece that it once got wrong", readPieces(join(import.meta.dirname, "regressions.txt")).map(planOfPiece)],
  ["200 chains", Array.from({ length: 200 }, (_, seed) => planOfSeed(seed, pieces))],
])("the linter meets its targets on %s", async (_, plans) => {
  const outcomes = await outcomesOf(plans, lint)
  expect(faultLines(outcomes)).toEqual([])
  expect(missedTargets(figuresOf(outcomes)), failureLines(outcomes).join("\n")).toEqual([])
})

test("the examples of 500 flaws behind branches and weak checks meet their targets", async () => {
  const plans = Array.from({ length: 500 }, (_, seed) => hinderedPlanOf(planOfSeed(seed, pieces)))
  const outcomes = await exampleOutcomesOf(plans, lint)
  expect(missedExampleTargets(exampleFigures(outcomes)), exampleLines(outcomes).flat().join("\n")).toEqual([])
}, 600_000)

test("of 600 random programs, each injectable one is reported, and at most one in seven of the others", async () => {
  const outcomes = []
  for (let seed = 0; seed < 600; seed++) {
    const program = programOfSeed(seed)
    const verdict = verdictOnFlaw(lintProgram(lint, projectAround(program)))
    outcomes.push({ program, verdict, isFlawed: await isInjectable(program) })
  }
  const [flawed, others] = [true, false].map((side) => outcomes.filter(({ isFlawed }) => isFlawed === side))
  expect(flawed.length).toBeGreaterThan(100)
  expect(flawed.filter(({ verdict }) => verdict !== "found")).toEqual([])
  expect(others.filter(({ verdict }) => verdict !== "silent").length).toBeLessThan(others.length / 7)
})
