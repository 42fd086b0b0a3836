import type { Note } from "../../facts/source.js"
import { mapSides, unpaired, type Difference, type Sides } from "../../policy/changes/change.js"
import { compareProjects } from "../../policy/changes/index.js"
import { configOf } from "../../policy/changes/verdicts.js"
import { code } from "../../policy/wording.js"
import { UsageError } from "../../workspace/errors.js"
import { pathInWords, relativePath } from "../../workspace/paths.js"
import type { LintOptions } from "../lint.js"
import { withSources } from "../sources.js"
import { Workspace, type Analysis } from "../workspace.js"
import { gapChanges, gapsOf } from "./gaps.js"
import { Ledger } from "./ledger.js"
import { pairProjects, type Tree } from "./pairs.js"
import { probesFor, type ReadProject } from "./probes.js"
import type { Review } from "./result.js"
import { SettingsComparison } from "./settings.js"
import { startedFileChanges } from "./started-files.js"

export type ReviewOptions = Pick<
  LintOptions,
  "cwd" | "paths" | "config" | "baseline" | "opencode" | "global" | "onProgress" | "onFile"
>

/**
 * What the agents can do in the checkout that they could not at a commit, and the reverse. Both sides are analysed under
 * the linter's config of that commit, so that a change cannot hide itself.
 * @throws {UsageError} for an unknown commit, a missing path, a mistake in a config or baseline, or no project at all.
 */
export function review(ref: string, given: ReviewOptions = {}): Review {
  return withSources({ ...given, base: ref }, (options) => {
    const within = options.baseCommit?.within ?? run
    const trees: Sides<Tree> = {
      before: { within, workspace: within(() => new Workspace({ ...options, baseCommit: undefined })) },
      after: { within: run, workspace: new Workspace(options) },
    }
    const { cwd } = trees.after.workspace
    const paths = options.paths?.length ? options.paths : ["."]
    const pairs = pairProjects(trees, paths)
    if (pairs.length === 0)
      throw new UsageError(`No OpenCode files found in ${paths.map(pathInWords).join(", ")}, now or at "${ref}".`)

    const ledger = new Ledger(cwd)
    const settings = new SettingsComparison(trees, options)
    for (const [done, pair] of pairs.entries()) {
      options.onProgress?.({ done, total: pairs.length, project: relativePath(cwd, (pair.after ?? pair.before).root) })
      const before = within(() => trees.before.workspace.analyse(pair.before))
      const after = pair.after && trees.after.workspace.analyse(pair.after)
      ledger.addProject(after ?? before)
      if (after) {
        compareVersions({ before, after }, ledger)
        ledger.addChanges({ before, after }, after.versions, settings.differences({ before, after }))
      } else ledger.addChanges({ before, after: before }, before.versions, [removalOf(before, cwd)])
    }
    return ledger.finish(ref)
  })
}

const run = <Result>(action: () => Result): Result => action()

function compareVersions(analyses: Sides<Analysis>, ledger: Ledger): void {
  const { before, after } = analyses
  for (const [index, project] of after.versions.entries())
    compare(analyses, { before: before.versions[index] ?? before.versions[0], after: project }, ledger)
  // A change can make the project look like one for the other version, while the team goes on running the same.
  const former = after.history?.former
  if (former) compare(analyses, { before: before.versions[0], after: former }, ledger)
}

function compare(analyses: Sides<Analysis>, projects: Sides, ledger: Ledger): void {
  const sides = mapSides(projects, (project, side): ReadProject => ({ project, files: analyses[side].files }))
  const probes = probesFor(sides)
  const { differences, doubts } = compareProjects(projects, probes)
  const started = startedFileChanges(sides)
  ledger.addChanges(analyses, [projects.after], [...differences, ...gapChanges(sides), ...started])

  const gaps = mapSides(projects, gapsOf)
  const sampled = probes ? guardDoubts(sides, probes.length) : []
  ledger.addUnanalyzed(analyses, "after", [...gaps.after, ...doubts, ...sampled, ...started])
  const closed = unpaired(
    gaps,
    ({ message }) => message,
    ({ span }) => span.file,
  ).before
  ledger.addUnanalyzed(analyses, "before", closed)
}

/** Trying calls can show that two guards differ, and never that they are the same. */
function guardDoubts(sides: Sides<ReadProject>, tried: number): Note[] {
  const { before, after } = mapSides(sides, ({ project }) => project.toolset.hooks.find(({ intervenes }) => intervenes))
  if (!before || !after) return []
  const message = `The code of a plugin that decides calls has changed. It was compared on ${tried} inputs made from its constants, and may differ on others.`
  return [{ span: after.span, message }]
}

function removalOf({ layout, versions }: Analysis, cwd: string): Difference {
  const subject = relativePath(cwd, layout.root)
  const message = `The project ${code(subject)} is gone.`
  return { direction: "tighter", kind: "project", subject, message, side: "before", span: configOf(versions[0]) }
}
