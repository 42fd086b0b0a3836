// A short round of the comparison with the real bash. `npm run soundness -- --language shell` runs a long one.
import { spawnSync } from "node:child_process"
import { expect, test } from "vitest"
import { lint } from "../../../src/index.js"
import { failureLines, faultLines } from "../report.js"
import { figuresOf, missedTargets } from "../score.js"
import { outcomesOf } from "../trial.js"
import * as shell from "./subject.js"

// The pieces use references and `${name@Q}`, which the bash of macOS lacks.
const hasBash = spawnSync("bash", ["-c", "((BASH_VERSINFO >= 5))"]).status === 0
const pieces = shell.builtInPieces()

test.runIf(hasBash).each([
  ["each piece alone", pieces.map(shell.planOfPiece)],
  ["60 chains", Array.from({ length: 60 }, (_, seed) => shell.planOfSeed(seed, pieces))],
])("the linter meets its targets on shell scripts with %s", async (_, plans) => {
  const outcomes = await outcomesOf(plans, lint, shell)
  expect(faultLines(outcomes)).toEqual([])
  expect(missedTargets(figuresOf(outcomes)), failureLines(outcomes).join("\n")).toEqual([])
})
