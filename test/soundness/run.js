// Compares the linter with real runs of generated tools. docs/soundness.md describes the method and the options.
import { existsSync } from "node:fs"
import { join, resolve } from "node:path"
import { pathToFileURL } from "node:url"
import { parseArgs } from "node:util"
import { exampleFigures, exampleLines, exampleOutcomesOf, hinderedPlanOf, missedExampleTargets } from "./examples.js"
import { hinderedFlawOf } from "./render.js"
import { failureLines, faultLines, figureLines, programLines, seedLines, tallyLines } from "./report.js"
import { figuresOf, missedTargets } from "./score.js"
import { outcomeOf, outcomesOf } from "./trial.js"
import { lintProgram } from "./verdict.js"

const { values: options } = parseArgs({
  options: {
    programs: { type: "string", default: "1000" },
    seed: { type: "string", default: "0" },
    language: { type: "string", default: "." },
    examples: { type: "boolean" },
    each: { type: "boolean" },
    show: { type: "string" },
    pieces: { type: "string" },
    linter: { type: "string", default: join(import.meta.dirname, "../../dist") },
  },
})

const subjectFile = join(import.meta.dirname, options.language, "subject.js")
if (!existsSync(subjectFile)) refuse(`There is no round for ${options.language}.`)
if (options.examples && options.language !== ".") refuse("Only a flow in a tool's own code has an example.")
const subject = await import(pathToFileURL(subjectFile))
const { builtInPieces, readPieces, planOfPiece, planOfSeed, flawOf, twinOf, harmlessWork } = subject
const { lint } = await import(pathToFileURL(resolve(options.linter, "index.mjs")))
const pieces = options.pieces ? readPieces(options.pieces) : builtInPieces()
const singles = options.pieces ? pieces : [...pieces, ...harmlessWork]

function print(...paragraphs) {
  const texts = paragraphs.map((lines) => lines.join("\n"))
  console.log(texts.filter(Boolean).join("\n\n"))
}

function refuse(message) {
  console.error(message)
  process.exit(2)
}

function numberOption(name, least) {
  const number = Number(options[name])
  return Number.isInteger(number) && number >= least ? number : refuse(`--${name} takes a whole number from ${least}.`)
}

function planNamed(id) {
  if (/^\d+$/.test(id)) return planOfSeed(Number(id), pieces)
  return planOfPiece(singles.find(({ name }) => name === id) ?? refuse(`No piece is named ${id}.`))
}

async function show(plan) {
  const outcome = await outcomeOf(plan, lint, subject)
  const [flaw, twin] = [flawOf(plan), twinOf(plan)]
  print(
    programLines("Flaw", flaw, lintProgram(lint, flaw)),
    programLines("Twin", twin, lintProgram(lint, twin)),
    outcome.fault
      ? faultLines([outcome])
      : [`// ${outcome.pieces.join(", ")}: flaw ${outcome.flaw}, twin ${outcome.twin}`],
  )
  process.exitCode = outcome.fault ? 1 : 0
}

async function round(plans, ...details) {
  const outcomes = await outcomesOf(plans, lint, subject)
  const figures = figuresOf(outcomes)
  const missed = missedTargets(figures)
  print(...details.map((linesOf) => linesOf(outcomes)), faultLines(outcomes), figureLines(figures), missed)
  process.exitCode = missed.length > 0 ? 1 : 0
}

async function examplesRound(plans) {
  const outcomes = await exampleOutcomesOf(plans, lint)
  const missed = options.show === undefined ? missedExampleTargets(exampleFigures(outcomes)) : []
  const shown = options.show === undefined ? [] : plans.map(hinderedFlawOf)
  print(...shown.map((flaw) => programLines("Flaw", flaw, lintProgram(lint, flaw))), ...exampleLines(outcomes), missed)
  process.exitCode = missed.length > 0 ? 1 : 0
}

function chosenPlans() {
  if (options.show !== undefined) return [planNamed(options.show)]
  if (options.each) return singles.map(planOfPiece)
  const first = numberOption("seed", 0)
  return Array.from({ length: numberOption("programs", 1) }, (_, index) => planOfSeed(first + index, pieces))
}

const plans = chosenPlans()
if (options.examples) await examplesRound(plans.map(hinderedPlanOf))
else if (options.show !== undefined) await show(plans[0])
else await round(plans, ...(options.each ? [failureLines] : [tallyLines, seedLines]))
