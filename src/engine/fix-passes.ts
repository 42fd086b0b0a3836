import { TURNS, type Turn } from "../facts/fix.js"
import { Batch } from "../fixes/batch.js"
import { editsOnlyConfig, type Fix } from "../fixes/fix.js"
import { doesHarm, hasCleared, identityOf, without, type State } from "./fix-check.js"
import type { Hit } from "./run-rules.js"

/** Fixes that collide take a pass each. No real project needs this many. */
const MAX_PASSES = 1000

export interface Candidate {
  readonly hit: Hit
  readonly fix: Fix
}

/** Where fixes are tried, and what becomes of those that work. */
export interface Workbench {
  /** The fixes to make, the first to be made first. */
  candidatesOf(state: State): readonly Candidate[]
  /** Lints the project with these texts on top of those that were kept. */
  lintWith(texts: ReadonlyMap<string, string>): State
  /** Whether the fixes do harm that linting this project does not show. */
  harmsOthers?(batch: Batch, texts: ReadonlyMap<string, string>): boolean
  /** Whether the fix has been seen to leave no new finding. Any that shows up now is due to a fix of code. */
  isRehearsed?(hit: Hit): boolean
  keep(texts: ReadonlyMap<string, string>, before: State, after: State): void
}

/** Makes fixes until none is left. A pass that fails or does harm is undone, and halved until the cause is found. */
export function makePasses(first: State, bench: Workbench): State {
  const failures = new Failures()
  let state = first
  let candidates = bench.candidatesOf(state)
  let batchSize = Infinity
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const batch = new Batch()
    const taken: Candidate[] = []
    for (const candidate of whoseTurn(failures.toTry(candidates, state)))
      if (taken.length < batchSize && batch.add(candidate.fix)) taken.push(candidate)
    if (taken.length === 0) break
    const targets = taken.map(({ hit }) => hit)
    const texts = batch.texts(state.analysis.files)
    const next = bench.lintWith(texts)
    const isHarmful = doesHarm(batch, state, next) || bench.harmsOthers?.(batch, texts)
    const following = !isHarmful && hasCleared(targets, state, next) ? bench.candidatesOf(next) : undefined
    const isOnTrial = taken.some(({ hit, fix }) => fix.writesRules && !bench.isRehearsed?.(hit))
    if (following && !(isOnTrial && leavesFinding(state, next, following))) {
      bench.keep(texts, state, next)
      state = next
      candidates = following
      batchSize *= 2
      continue
    }
    const culprits = new Set(targets.length === 1 ? targets : isHarmful ? [] : unmoved(targets, state, next))
    // A fix that several findings share fails for all of them, where it was tried alone.
    const alone = taken.length === 1 && (isHarmful || following) ? taken[0]?.fix : undefined
    for (const one of candidates) if (culprits.has(one.hit) || one.fix === alone) failures.add(one, state)
    if (culprits.size === 0) batchSize = Math.ceil(targets.length / 2)
  }
  return state
}

/** The fixes that have failed, each with the state in which it did. */
class Failures {
  private readonly states = new Map<string, State>()

  add({ hit }: Candidate, state: State): void {
    this.states.set(attemptKeyOf(hit), state)
  }

  /** Last, a fix of the config gets a new try if others have been made since. Else a second run might find it working. */
  toTry(candidates: readonly Candidate[], state: State): Candidate[] {
    const untried = candidates.filter(({ hit }) => !this.states.has(attemptKeyOf(hit)))
    if (untried.length > 0) return untried
    return candidates.filter(({ hit, fix }) => editsOnlyConfig(fix) && this.states.get(attemptKeyOf(hit)) !== state)
  }
}

function whoseTurn(candidates: readonly Candidate[]): Candidate[] {
  const turnOf = ({ fix }: Candidate): Turn => fix.turn ?? TURNS[0]
  const first = TURNS.find((turn) => candidates.some((candidate) => turnOf(candidate) === turn))
  return candidates.filter((candidate) => turnOf(candidate) === first)
}

/** Whether a warning or an error has come up that no later pass would clear. */
function leavesFinding(before: State, after: State, candidates: readonly Candidate[]): boolean {
  const fixable = new Set(candidates.map(({ hit }) => hit))
  return without(after.hits, before.hits).some((hit) => hit.severity !== "note" && !fixable.has(hit))
}

/** Those of `hits` that are still there after the passes. */
export function remaining(hits: readonly Hit[], first: State, last: State): Set<Hit> {
  return new Set(without(hits, without(first.hits, last.hits)))
}

/** The targets of which not one like them has gone. */
function unmoved(targets: readonly Hit[], before: State, after: State): Hit[] {
  const gone = new Set(without(before.hits, after.hits).map(identityOf))
  return targets.filter((hit) => !gone.has(identityOf(hit)))
}

/** Tells apart most hits of one identity, and does not change when other fixes move the hit. */
function attemptKeyOf(hit: Hit): string {
  return `${identityOf(hit)}${hit.report.span.end - hit.report.span.start}`
}
