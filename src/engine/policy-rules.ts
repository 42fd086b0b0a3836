import type { Layout } from "../facts/project.js"
import { Batch } from "../fixes/batch.js"
import { endViolation } from "../policy/mends/meet-policy.js"
import type { Policy } from "../policy/team/policy.js"
import { findViolations } from "../policy/team/violations.js"
import { ConfigTrial } from "./config-trial.js"
import type { Mask } from "./mask.js"
import { Workspace, type Analysis } from "./workspace.js"

/** Changes at one place take a pass each, and a pass can bring the next route to light. Real projects need a dozen. */
const MAX_PASSES = 100

export interface PolicyRules {
  /** The new text of each config that changes, by absolute path. */
  readonly texts: ReadonlyMap<string, string>
  /** How many violations no rule ends, such as those of a tool that never asks. */
  readonly left: number
  readonly mask: Mask
}

/** Works out, in memory, the permission rules with which the projects meet a preset. No verdict gets looser. */
export function rulesToMeet(
  preset: NonNullable<Policy["extends"]>,
  cwd: string,
  layouts: readonly Layout[],
): PolicyRules {
  const texts = new Map<string, string>()
  const masks: Mask[] = []
  let left = 0
  // A project inherits from those above it, whose new rules may be all that it needs.
  for (const layout of layouts.toSorted((a, b) => a.root.length - b.root.length)) {
    const workspace = new Workspace({ cwd, texts })
    const first = workspace.analyse(layout)
    const policy = { ...first.config.policy, extends: preset }
    let analysis = first
    for (let pass = 0; pass < MAX_PASSES; pass++) {
      const changed = nextChanges(analysis, policy).texts(analysis.files)
      if (changed.size === 0) break
      changed.forEach((text, file) => texts.set(file, text))
      analysis = workspace.withConfig(first, texts)
    }
    left += Math.max(...analysis.versions.map((project) => findViolations(project, policy).length))
    masks.push(first.mask)
  }
  return { texts, left, mask: (text) => masks.reduce((masked, mask) => mask(masked), text) }
}

/** The changes for one version at a time, since the two would write the same rule under different names. */
function nextChanges(analysis: Analysis, policy: Policy): Batch {
  const trial = new ConfigTrial(analysis)
  const batch = new Batch()
  for (const project of analysis.versions) {
    const fixes = findViolations(project, policy).flatMap((violation) => {
      const intent = endViolation(project, violation)
      const fix = intent && analysis.fixer.plan(intent, project)
      const alone = new Batch()
      return fix && alone.add(fix) && !trial.loosening(alone) ? fix : []
    })
    for (const fix of fixes) batch.add(fix)
    if (fixes.length > 0) break
  }
  return batch
}
