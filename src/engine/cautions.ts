import type { Verdict } from "../facts/permissions.js"
import type { Project } from "../facts/project.js"
import type { Note } from "../facts/source.js"
import { placeOf, type Place } from "./place.js"
import type { Analysis } from "./workspace.js"

/** Something that may make an answer wrong or beside the point. */
export interface Caution extends Place {
  readonly message: string
}

/** The plugin hooks that have a say in a verdict. */
const HOOKS = new Map([
  ["tool.execute.before", "A guard may sit in this plugin's `tool.execute.before` hook."],
  ["permission.evaluate", "This plugin's `evaluate` hook may change any verdict."],
  ["config", "This plugin's `config` hook may change the rules."],
])

/** What OpenCode refuses or drops, what could not be read, and hooks. Only `config` matters to a hidden tool. */
export function doubtsAboutVerdicts({ permissions, toolset, surfaces }: Project, verdict?: Verdict): Note[] {
  const hooks = toolset.hooks.flatMap(({ name, span, behaviour, intervenes }) => {
    // A verdict names the hook that had a say in it, so the others matter only where their code was not followed.
    const doubt = behaviour.partial && (!verdict?.hidden || name === "config") ? HOOKS.get(name) : undefined
    const message =
      doubt ?? (intervenes && !verdict ? `This plugin's \`${name}\` hook has a say in some calls.` : undefined)
    return message === undefined ? [] : { span, message }
  })
  if (verdict?.plugin) hooks.unshift(verdict.plugin)
  return [
    ...permissions.problems.filter(({ fatal, mild }) => fatal || !mild),
    ...surfaces.problems.filter(({ fatal }) => fatal),
    ...permissions.gaps,
    ...hooks,
  ]
}

/** Why the list of tools may be short. */
export function doubtsAboutTools({ permissions, toolset, surfaces }: Project): Note[] {
  const packaged = permissions.plugins.filter(({ path }) => path === undefined)
  return [
    ...toolset.loadFailures.filter(({ mild }) => !mild),
    ...toolset.skipped,
    ...toolset.gaps.filter(({ tools }) => !tools?.length),
    ...surfaces.gaps,
    ...packaged.map(({ span }) => ({ span, message: "This packaged plugin may add tools that are not listed." })),
  ]
}

export const asCautions = (analysis: Analysis, notes: readonly Note[]): Caution[] =>
  notes.map(({ span, message }) => ({ ...placeOf(analysis, span), message }))
