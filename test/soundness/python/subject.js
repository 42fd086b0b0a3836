// Generates Python scripts, each with the tool that starts it, and proves them with the real python3.
import { randomFrom } from "../../fuzz/mutate.js"
import { drawChain, drawGuard } from "../plan.js"
import { GUARDS, SINKS, SOURCES } from "./ends.js"
import { harmlessWork } from "./work.js"

export { builtInPieces, readPieces } from "./pieces.js"
export { prove } from "./prove.js"
export { flawOf, twinOf } from "./render.js"
export { harmlessWork }

export function planOfPiece(piece) {
  const plan = { id: piece.name, chain: [piece], source: SOURCES[0], sink: SINKS[0] }
  return { ...plan, guard: GUARDS[0], guardAt: Number(piece.decodes) }
}

export function planOfSeed(seed, pieces) {
  const random = randomFrom(seed)
  const chain = drawChain(random, pieces)
  if (random.below(4) === 0) chain.splice(random.below(chain.length), 0, random.pick(harmlessWork))
  const ends = { source: random.pick(SOURCES), sink: random.pick(SINKS) }
  return { id: String(seed), chain, ...ends, ...drawGuard(random, chain, GUARDS) }
}
