import type { Project } from "../../facts/project.js"
import { nounOf } from "../../facts/surfaces.js"
import { groupsOf } from "../groups.js"
import { launchesOf, WHEN } from "../launches.js"
import { code } from "../wording.js"
import { isListed, TARGET_LISTS } from "./capabilities.js"
import { withPreset } from "./demands.js"
import type { Policy } from "./policy.js"
import type { Violation } from "./violations.js"

/** The programs and hosts that are used with no prompt and that the lists lack. No agent is involved in these. */
export function unlistedLaunches(project: Project, policy: Policy): Violation[] {
  if (policy.listsCover !== "everything") return []
  return TARGET_LISTS.flatMap(({ setting, capability, verb, noun }) => {
    const allowed = withPreset(policy).findLast((layer) => layer[setting])?.[setting]
    if (!allowed) return []
    const uses = launchesOf(project).flatMap(({ part, when, effects }) =>
      effects
        .filter((effect) => effect.capability === capability && !isListed(allowed, effect.target))
        .map(({ span, target }) => ({ part, when, span, target })),
    )
    return groupsOf(uses, ({ part, target }) => JSON.stringify([part, target])).map(
      ([{ part, when, span, target }]) => ({
        entry: setting,
        demand: `allows only the listed ${noun}s`,
        how: `the ${nounOf(part.kind)} ${code(part.name)} ${verb}s ${target === undefined ? `a ${noun} that is not fixed` : code(target)} ${WHEN[when]}`,
        advice: target === undefined ? `Write the ${noun} as a constant.` : `Use a listed ${noun}.`,
        agents: [],
        cause: [part.kind, part.name, target ?? ""],
        span,
      }),
    )
  })
}
