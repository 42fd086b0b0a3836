import { isConfigFile } from "../fixes/fix.js"
import type { State } from "./fix-check.js"
import { makePasses, remaining, type Candidate } from "./fix-passes.js"
import { offersFor, type Offer } from "./offers.js"
import { runRules, type ForcedLevels, type Hit } from "./run-rules.js"
import type { Workspace } from "./workspace.js"

export const candidatesIn = (offers: ReadonlyMap<Hit, Offer>): Candidate[] =>
  [...offers].flatMap(([hit, { fix }]) => (fix ? { hit, fix } : []))

const editsOnlyConfig = ({ fix }: Candidate): boolean => fix.edits.every(({ span }) => isConfigFile(span.file))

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
  const ofConfig = candidates.filter(editsOnlyConfig)
  if (ofConfig.length === 0) return candidates
  const kept = new Map<string, string>()
  const isAboutConfig = ({ report }: Hit): boolean => isConfigFile(report.span.file)
  const last = makePasses(first, {
    candidatesOf: (state) =>
      state === first
        ? ofConfig
        : candidatesIn(offersFor({ ...state, hits: state.hits.filter(isAboutConfig) })).filter(editsOnlyConfig),
    lintWith(texts) {
      const analysis = workspace.withConfig(first.analysis, new Map([...kept, ...texts]))
      return { analysis, ...runRules(analysis, levels) }
    },
    keep: (texts) => texts.forEach((text, file) => kept.set(file, text)),
  })
  const hits = ofConfig.map(({ hit }) => hit)
  const left = remaining(hits, first, last)
  return candidates.filter(({ hit }) => !left.has(hit))
}
