// Takes plans from their code to their verdicts.
import * as tools from "./subject.js"
import { lintProgram, verdictOnFlaw, verdictOnTwin } from "./verdict.js"

/** An outcome has the verdicts `flaw` and `twin`, or a `fault` if the runs did not prove what the plan intended. */
export async function outcomeOf(plan, lint, { flawOf, twinOf, prove } = tools) {
  const about = { id: plan.id, pieces: plan.chain.map(({ name }) => name) }
  const [flaw, twin] = [flawOf(plan), twinOf(plan)]
  try {
    await prove(flaw, twin, plan)
  } catch (error) {
    return { ...about, fault: error.message }
  }
  return { ...about, flaw: verdictOnFlaw(lintProgram(lint, flaw)), twin: verdictOnTwin(lintProgram(lint, twin)) }
}

export async function outcomesOf(plans, lint, subject) {
  const outcomes = []
  for (const plan of plans) outcomes.push(await outcomeOf(plan, lint, subject))
  return outcomes
}
