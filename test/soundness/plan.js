// Decides what a program is made of: its chain of pieces, its sink, and the guard of its twin with that guard's place.
import { randomFrom } from "../fuzz/mutate.js"
import { GUARDS } from "./guards.js"
import { SINKS } from "./sinks.js"
import { harmlessWork } from "./work.js"

const MOST_PIECES = 5
const ENCLOSING = GUARDS.filter(({ encloses }) => encloses)

/** One piece alone, with the plainest sink and a plain guard in the earliest place where it holds. */
export function planOfPiece(piece) {
  const plan = { id: piece.name, chain: [piece], sink: SINKS[0] }
  return piece.decodes ? { ...plan, guard: ENCLOSING[0], guardAt: 1 } : { ...plan, guard: GUARDS[0], guardAt: 0 }
}

export function planOfSeed(seed, pieces) {
  const random = randomFrom(seed)
  const chain = drawChain(random, pieces)
  if (random.below(4) === 0) chain.splice(random.below(chain.length), 0, random.pick(harmlessWork))
  const sink = random.below(2) === 0 ? SINKS[0] : random.pick(SINKS)
  return { id: String(seed), chain, sink, ...drawGuard(random, chain) }
}

export function drawChain({ below, pick }, pieces) {
  const chain = []
  for (let left = 1 + below(MOST_PIECES); left > 0; left--) {
    // OpenCode does not look for tools in lib/, so a chain that has moved there cannot go on in a new export.
    const inLibrary = chain.findLast(({ continuesIn }) => continuesIn)?.continuesIn.startsWith("lib/")
    // A guard must follow every decoder and precede every piece that alters the text, so their order is fixed.
    const altered = chain.some(({ alters }) => alters)
    chain.push(pick(pieces.filter((piece) => !(inLibrary && piece.exportsTool) && !(altered && piece.decodes))))
  }
  return chain
}

/** `guardAt` is the number of pieces that come before the guard. */
export function drawGuard({ below, pick }, chain, guards = GUARDS) {
  // A decoder could turn the letters that a guard admits into any character.
  const earliest = chain.findLastIndex(({ decodes }) => decodes) + 1
  // Text that a piece has altered may fail the guard although the input was harmless.
  const altering = chain.findIndex(({ alters }) => alters)
  const latest = altering < 0 ? chain.length : altering
  const guardAt = pick([earliest, earliest, earliest + below(latest - earliest + 1), latest])
  // Inside a callback or a `try`, a `return` or a `throw` would disturb the piece around it.
  const mayLeave = chain.slice(0, guardAt).every(({ yieldsValue }) => yieldsValue)
  if (!mayLeave) return { guardAt, guard: pick(guards.filter(({ encloses }) => encloses)) }
  return { guardAt, guard: below(2) === 0 ? guards[0] : pick(guards) }
}
