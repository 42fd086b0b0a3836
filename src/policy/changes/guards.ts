import type { Project } from "../../facts/project.js"
import { unique } from "../groups.js"
import { code, codeList } from "../wording.js"
import { mapSides, unpaired, type Difference, type Side, type Sides } from "./change.js"

/** The tools of which a hook refuses some calls. */
function guardedTools({ toolset, opencode }: Project): string[] {
  if (!toolset.hooks.some(({ intervenes }) => intervenes)) return []
  const ids = unique([...opencode.builtIns, ...toolset.tools].map(({ id }) => id))
  return ids.filter((id) => toolset.plugins.intercept(id, "*").refusal)
}

/** The changes to hooks that no single call shows. `known` are the differences that have been found already. */
export function guardChanges(projects: Sides, known: readonly Difference[]): Difference[] {
  const guarded = mapSides(projects, guardedTools)
  const only = (side: Side, other: Side): Difference[] => {
    const direction = side === "before" ? "looser" : "tighter"
    const isShown = (id: string): boolean =>
      known.some((change) => change.subject === id && change.kind === "guard" && change.direction === direction)
    const ids = guarded[side].filter(
      (id) => !guarded[other].includes(id) && projects[other].access.kindOf(id) && !isShown(id),
    )
    const [first] = ids
    const span = first && projects[side].toolset.plugins.intercept(first, "*").refusal?.span
    if (!first || !span) return []
    const message = `A plugin ${side === "before" ? "no longer" : "now"} refuses some calls of ${codeList(ids)}.`
    return [{ direction, kind: "guard", subject: first, message, side, span }]
  }
  const guards = [...only("before", "after"), ...only("after", "before")]

  // A hook that starts nothing and stops nothing can still change what the model reads, as one that redacts output does.
  const hooks = mapSides(projects, ({ toolset }) => toolset.hooks)
  const names = mapSides(hooks, (all) => unique(all.map(({ name }) => name)))
  const alone = unpaired(names, (name) => name)
  const others = (["before", "after"] as const).flatMap((side) =>
    alone[side].flatMap((name): Difference[] => {
      const hook = hooks[side].find((one) => one.name === name)
      const isExplained = [...known, ...guards].some(
        (it) => it.subject === name || (hook?.intervenes && it.kind === "guard"),
      )
      if (!hook || isExplained) return []
      const message = `The hook ${code(name)} is ${side === "before" ? "no longer" : "now"} called.`
      return [{ direction: "changed", kind: "hook", subject: name, message, side, span: hook.span }]
    }),
  )
  return [...guards, ...others]
}
