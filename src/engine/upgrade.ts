import type { Action, Verdict } from "../facts/permissions.js"
import { compareVersions } from "../policy/upgrade.js"
import { placeOf, type Place } from "./place.js"
import type { Analysis } from "./workspace.js"

/** The place is that of the deciding rule, and is absent for OpenCode's defaults. */
export interface UpgradeVerdict extends Partial<Place> {
  readonly verdict: Action
}

/** What a project loses on the way from OpenCode 1.x to 2.x. */
export interface UpgradeSummary {
  /** `builtIn` is the built-in tool that the model gets in its place. */
  readonly vanishedTools: readonly (Place & { readonly id: string; readonly builtIn?: string })[]
  readonly vanishedHooks: readonly (Place & { readonly name: string })[]
  readonly vanishedAgents: readonly (Partial<Place> & { readonly name: string })[]
  /** One example for each pair of deciding rules. */
  readonly looser: readonly {
    readonly tool: string
    readonly input: string
    readonly agents: readonly string[]
    readonly before: UpgradeVerdict
    readonly after: UpgradeVerdict
  }[]
}

/** Nothing unless both versions were analysed. */
export function summariseUpgrade(analysis: Analysis): UpgradeSummary | undefined {
  const [old, next] = analysis.versions
  if (!next) return undefined
  const { vanished, lostHooks, lostAgents, loosened } = compareVersions(old, next)
  const verdictOf = ({ action, decidedBy }: Verdict): UpgradeVerdict => ({
    verdict: action,
    ...(decidedBy?.span && placeOf(analysis, decidedBy.span)),
  })
  return {
    vanishedTools: vanished.map(({ tool, builtIn }) => ({
      id: tool.id,
      ...placeOf(analysis, tool.span),
      ...(builtIn !== undefined && { builtIn }),
    })),
    vanishedHooks: lostHooks.map(({ name, span }) => ({ name, ...placeOf(analysis, span) })),
    vanishedAgents: lostAgents.map(({ name, span }) => ({ name, ...(span && placeOf(analysis, span)) })),
    looser: loosened.map(({ tool, input, agents, before, after }) => ({
      tool,
      input,
      agents,
      before: verdictOf(before),
      after: verdictOf(after),
    })),
  }
}
