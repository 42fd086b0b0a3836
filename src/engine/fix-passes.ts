import { Batch } from "../fixes/batch.js"
import type { Fix } from "../fixes/fix.js"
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
  keep(texts: ReadonlyMap<string, string>, before: State, after: State): void
}

/** Makes fixes until none is left. A pass that fails or does harm is undone, and halved until the cause is found. */
export function makePasses(first: State, bench: Workbench): State {
  const failed = new Set<string>()
  let state = first
  let candidates = bench.candidatesOf(state)
  let batchSize = Infinity
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const batch = new Batch()
    const targets: Hit[] = []
    const untried = candidates.filter(({ hit }) => !failed.has(attemptKeyOf(hit)))
    const isMending = untried.some(({ fix }) => !fix.prompts)
    for (const { hit, fix } of untried.filter(({ fix }) => !(isMending && fix.prompts)))
      if (targets.length < batchSize && batch.add(fix)) targets.push(hit)
    if (targets.length === 0) break
    const texts = batch.texts(state.analysis.files)
    const next = bench.lintWith(texts)
    const isHarmful = doesHarm(batch, state, next) || bench.harmsOthers?.(batch, texts)
    if (!isHarmful && hasCleared(targets, state, next)) {
      bench.keep(texts, state, next)
      state = next
      candidates = bench.candidatesOf(state)
      batchSize *= 2
      continue
    }
    const culprits = targets.length === 1 ? targets : isHarmful ? [] : unmoved(targets, state, next)
    for (const hit of culprits) failed.add(attemptKeyOf(hit))
    if (culprits.length === 0) batchSize = Math.ceil(targets.length / 2)
  }
  return state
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
