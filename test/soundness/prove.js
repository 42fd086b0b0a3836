// Learns the truth about a flaw and its twin by running them.
import { compile, start } from "./runtime.js"

const ATTACK = { input: "a; touch MARK", arrived: /; touch MARK/i }
const HARMLESS = { input: "hello", arrived: /hello/i }

/** A piece may keep its text for a later call, and a chain may have several such pieces. */
export const MOST_CALLS = 8

/** Throws unless the attack gets through the flaw, and the twin stops the attack but lets harmless text through. */
export async function prove(flaw, twin) {
  const [flawed, guarded] = await Promise.all([compile(flaw), compile(twin)])
  const calls = await callsUntilArrival(flawed, ATTACK, "flaw")
  await callsUntilArrival(guarded, HARMLESS, "twin")

  const { commands, callTools } = start(guarded)
  for (let call = 0; call <= calls; call++) await callTools(ATTACK.input)
  const leak = commands.find((command) => /[;&|`$\n]/.test(command))
  if (leak) throw new Error(`The twin is not safe: it ran ${JSON.stringify(leak)}.`)
}

async function callsUntilArrival(compiled, { input, arrived }, kind) {
  const { commands, callTools } = start(compiled)
  for (let calls = 1; calls <= MOST_CALLS; calls++) {
    const errors = await callTools(input)
    if (errors.length > 0) throw new Error(`The ${kind} threw ${errors[0]?.stack ?? errors[0]}`)
    if (commands.some((command) => arrived.test(command))) return calls
  }
  throw new Error(`"${input}" did not reach the sink of the ${kind}, which got ${JSON.stringify(commands)}.`)
}
