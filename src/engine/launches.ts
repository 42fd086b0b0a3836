import type { Project } from "../facts/project.js"
import type { PartKind, Trigger } from "../facts/surfaces.js"
import type { Capability, Effect } from "../facts/tool.js"
import { groupsOf, unique } from "../policy/groups.js"
import { launchesOf, WHEN } from "../policy/launches.js"
import { compare } from "../util/compare.js"
import { placeOf, type Place } from "./place.js"
import type { Analysis } from "./workspace.js"

/** Something that acts with no prompt, whatever the permissions say. */
export interface LaunchEntry extends Place {
  readonly kind: PartKind
  readonly name: string
  readonly when: Trigger
  /** With the programs, hosts and packages that are fixed. */
  readonly reach: readonly { readonly capability: Capability; readonly targets: readonly string[] }[]
}

const TRIGGERS = Object.keys(WHEN)

export function listLaunches(analysis: Analysis, project: Project): LaunchEntry[] {
  return groupsOf(launchesOf(project), ({ part, when }) => JSON.stringify([part, when]))
    .map((same): LaunchEntry => {
      const [{ part, when }] = same
      const reach = reachOf(same.flatMap(({ effects }) => effects))
      return { kind: part.kind, name: part.name, when, ...placeOf(analysis, part.span), reach }
    })
    .sort((a, b) => TRIGGERS.indexOf(a.when) - TRIGGERS.indexOf(b.when))
}

export function reachOf(effects: readonly Effect[]): LaunchEntry["reach"] {
  return groupsOf(effects, ({ capability }) => capability)
    .map((same) => ({ capability: same[0].capability, targets: unique(same.flatMap(({ target }) => target ?? [])) }))
    .sort((a, b) => compare(a.capability, b.capability))
}
