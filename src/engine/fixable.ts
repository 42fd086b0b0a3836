import { editsOnlyConfig, isConfigFile } from "../fixes/fix.js"
import { identityOf, type State } from "./fix-check.js"
import { makePasses, remaining, type Candidate } from "./fix-passes.js"
import { offersFor, type Offer } from "./offers.js"
import { runRules, type ForcedLevels, type Hit } from "./run-rules.js"
import type { Workspace } from "./workspace.js"

export const candidatesIn = (offers: ReadonlyMap<Hit, Offer>): Candidate[] =>
  [...offers].flatMap(([hit, { fix }]) => (fix ? { hit, fix } : []))

/** The offers that a report shows. Rules of the linter's own choice must have worked in the rehearsal. */
export function offersToShow(offers: ReadonlyMap<Hit, Offer>, fixable: readonly Candidate[]): Map<Hit, Offer> {
  const working = new Set(fixable.map(({ hit }) => hit))
  return new Map([...offers].filter(([hit, { fix }]) => !fix?.writesRules || working.has(hit)))
}

const isOfConfig = ({ fix }: Candidate): boolean => editsOnlyConfig(fix)

/**
 * The findings that `--fix` counts on clearing. The fixes of a config can exclude each other, as when two dead keys
 * have the same right name, so those are rehearsed. The code is not analysed again for that.
 */
export function fixableAmong(
  candidates: readonly Candidate[],
  first: State,
  workspace: Workspace,
  levels: ForcedLevels,
): readonly Candidate[] {
  const ofConfig = candidates.filter(isOfConfig)
  if (ofConfig.length === 0) return candidates
  const kept = new Map<string, string>()
  const isAboutConfig = ({ report }: Hit): boolean => isConfigFile(report.span.file)
  const last = makePasses(first, {
    candidatesOf: (state) =>
      state === first
        ? ofConfig
        : candidatesIn(offersFor({ ...state, hits: state.hits.filter(isAboutConfig) })).filter(isOfConfig),
    lintWith(texts) {
      const analysis = workspace.withConfig(first.analysis, new Map([...kept, ...texts]))
      return { analysis, ...runRules(analysis, levels) }
    },
    keep: (texts) => texts.forEach((text, file) => kept.set(file, text)),
  })
  const hits = ofConfig.map(({ hit }) => hit)
  const left = remaining(hits, first, last)
  const unprompted = lostPrompts(candidates, first, last)
  return candidates.filter(({ hit }) => !left.has(hit) && !unprompted.has(hit))
}

/** Prompts are added last, and the rules that other fixes bring into force by then may leave no room for one. */
function lostPrompts(candidates: readonly Candidate[], first: State, last: State): Set<Hit> {
  const prompted = candidates.flatMap(({ hit, fix }) => (fix.turn === "prompt" ? hit : []))
  const identities = new Set(prompted.map(identityOf))
  const hits = last === first ? [] : last.hits.filter((hit) => identities.has(identityOf(hit)))
  const offers = offersFor({ ...last, hits })
  const lost = new Set(hits.filter((hit) => !offers.get(hit)?.fix).map(identityOf))
  return new Set(prompted.filter((hit) => lost.has(identityOf(hit))))
}
