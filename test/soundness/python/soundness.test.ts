// A short round of the comparison with the real python3. `npm run soundness -- --language python` runs a long one.
import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { lint } from "../../../src/index.js"
import { failureLines, faultLines } from "../report.js"
import { figuresOf, missedTargets } from "../score.js"
import { outcomesOf } from "../trial.js"
import * as python from "./subject.js"

// The pieces use `match`, and each run is a forked process.
const CHECK = "import os, sys; os.fork; sys.exit(sys.version_info < (3, 10))"
const hasPython = spawnSync("python3", ["-c", CHECK]).status === 0
const pieces = python.builtInPieces()

test.runIf(hasPython).each([
  ["each piece alone", [...pieces, ...python.harmlessWork].map(python.planOfPiece)],
  ["60 chains", Array.from({ length: 60 }, (_, seed) => python.planOfSeed(seed, pieces))],
])("the linter meets its targets on Python scripts with %s", async (_, plans) => {
  const outcomes = await outcomesOf(plans, lint, python)
  expect(faultLines(outcomes)).toEqual([])
  expect(missedTargets(figuresOf(outcomes)), failureLines(outcomes).join("\n")).toEqual([])
})
