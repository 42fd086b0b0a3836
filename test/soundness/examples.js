// Runs each generated flaw with the example that the linter gives for it. docs/soundness.md describes the method.
import { spawnSync } from "node:child_process"
import { tmpdir } from "node:os"
import { randomFrom } from "../fuzz/mutate.js"
import { BRANCHES, passingArguments, QUOTED_SINKS, WEAK_CHECKS } from "./hindrances.js"
import { MOST_CALLS } from "./prove.js"
import { hinderedFlawOf } from "./render.js"
import { compile, start } from "./runtime.js"
import { lintProgram } from "./verdict.js"

const LEAST_WORKING = 0.8
const MOST_WRONG = 0.01
const MOST_ROWS = 30

/** Puts a branch before two flaws in three, a weak check into two in three, and quotes around one sink in three. */
export function hinderedPlanOf({ id, chain, sink }) {
  if (!/^\d+$/.test(id)) return { id, chain, sink }
  const { below, pick } = randomFrom(~Number(id))
  const altering = chain.findIndex(({ alters }) => alters)
  return {
    id,
    chain,
    sink: below(3) === 0 ? pick(QUOTED_SINKS) : sink,
    ...(below(3) > 0 && { branch: pick(BRANCHES) }),
    ...(below(3) > 0 && { guard: pick(WEAK_CHECKS), guardAt: below(1 + (altering < 0 ? chain.length : altering)) }),
  }
}

/** Whether a real shell calls `id` for this line. Here `id` is a function, and with no PATH no program can start. */
export function callsId(line) {
  const script = 'id() { echo called >&3; }; eval "$1"'
  const options = { env: { PATH: "/nonexistent" }, cwd: tmpdir(), stdio: ["ignore", "ignore", "ignore", "pipe"] }
  return spawnSync("/bin/sh", ["-c", script, "sh", line], { ...options, timeout: 10_000 }).output[3].length > 0
}

async function injects(compiled, args, calls) {
  const { shellLines, callTools } = start(compiled)
  for (let call = 0; call < calls; call++) {
    await callTools(args.name, args)
    if (shellLines.splice(0).some(callsId)) return true
  }
  return false
}

/** An example `works` if one call with it injects. A program is `unproved` if it has none, and no known way in either. */
async function outcomeOf(plan, lint) {
  const flaw = hinderedFlawOf(plan)
  const compiled = await compile(flaw)
  const { findings, failures } = lintProgram(lint, flaw)
  const examples = findings.flatMap(({ example }) => example ?? [])
  const about = { id: plan.id, pieces: plan.chain.map(({ name }) => name), examples }
  if (failures.length > 0) return { ...about, verdict: "crashed" }
  for (const example of examples) if (!(await injects(compiled, example, 1))) return { ...about, verdict: "wrong" }
  if (examples.length > 0) return { ...about, verdict: "works" }
  return { ...about, verdict: (await injects(compiled, passingArguments(plan), MOST_CALLS)) ? "none" : "unproved" }
}

export async function exampleOutcomesOf(plans, lint) {
  const outcomes = []
  for (const plan of plans) outcomes.push(await outcomeOf(plan, lint))
  return outcomes
}

export function exampleFigures(outcomes) {
  const count = (wanted) => outcomes.filter(({ verdict }) => verdict === wanted).length
  const [works, wrong, crashed, unproved] = ["works", "wrong", "crashed", "unproved"].map(count)
  return { flaws: outcomes.length - unproved, works, wrong, crashed, unproved }
}

export const missedExampleTargets = ({ flaws, works, wrong, crashed }) =>
  [
    crashed > 0 && `The linter crashed on ${crashed} programs.`,
    !(works / flaws >= LEAST_WORKING) && `Fewer than ${LEAST_WORKING * 100}% of the flaws have an example that works.`,
    wrong > MOST_WRONG * flaws && `More than ${MOST_WRONG * 100}% of the flaws have an example that does not work.`,
  ].filter(Boolean)

/** Paragraphs: the failures of each kind, shortest chain first, and then the figures. */
export function exampleLines(outcomes) {
  const { flaws, works, wrong, unproved } = exampleFigures(outcomes)
  const share = (count) => `${count} of ${flaws} (${((100 * count) / flaws).toFixed(1)}%)`
  const listed = (wanted) =>
    outcomes
      .filter(({ verdict }) => verdict === wanted)
      .toSorted((a, b) => a.pieces.length - b.pieces.length)
      .slice(0, MOST_ROWS)
      .map(({ id, pieces, examples }) => `${wanted.padEnd(8)}${id}  ${pieces.join(", ")}  ${JSON.stringify(examples)}`)
  return [
    ...["none", "wrong", "crashed"].map(listed),
    [
      `Examples that work   ${share(works)}`,
      `Examples that fail   ${share(wrong)}`,
      `Programs left out    ${unproved}`,
    ],
  ]
}
