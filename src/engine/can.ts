import { resolve } from "node:path"
import { suggest } from "../config/suggest.js"
import type { Action, Agent, PermissionRule, Verdict } from "../facts/permissions.js"
import { unlistedServers, type Project } from "../facts/project.js"
import { toolNamed } from "../opencode/access/names.js"
import { STRICTNESS, unruled } from "../opencode/access/rules.js"
import { matchesWildcard } from "../opencode/wildcard.js"
import { PLAIN_KEYS, rulebooks } from "../policy/rulebook.js"
import { standingOf } from "../policy/standing.js"
import { UsageError } from "../workspace/errors.js"
import { statIfAny } from "../workspace/file-system.js"
import { asCautions, doubtsAboutVerdicts, type Caution } from "./cautions.js"
import { maskAll } from "./mask.js"
import { placeOf } from "./place.js"
import { Workspace, type Analysis, type WorkspaceOptions } from "./workspace.js"

export interface Question extends WorkspaceOptions {
  readonly tool: string
  /** Without one, the answer is for a call that no narrower pattern matches. */
  readonly input?: string
  readonly agent?: string
  /** The folder that OpenCode is started in. */
  readonly dir?: string
}

export interface CitedRule {
  readonly key: string
  readonly pattern: string
  readonly action: Action
  readonly origin: PermissionRule["origin"]
  /** It holds a variable, so `action` and `pattern` may turn out otherwise. */
  readonly symbolic?: true
  /** Set when the rule is written for one agent. */
  readonly agent?: string
  /** Absent for OpenCode's defaults. */
  readonly file?: string
  readonly line?: number
}

/** What happens to one call under one version of OpenCode. */
export interface Answer {
  readonly verdict: Action
  readonly hidden: boolean
  readonly uncertain: boolean
  readonly reason: string
  readonly agent: string
  readonly opencode: 1 | 2
  readonly opencodeReason?: string
  readonly decidedBy?: CitedRule
  /** In the order of evaluation. */
  readonly overrode: readonly CitedRule[]
  /** With no input: the narrower rules that give some calls another verdict. */
  readonly exceptions: readonly CitedRule[]
  /** What OpenCode refuses or drops, what could not be read, and hooks that may have a say. */
  readonly cautions: readonly Caution[]
}

/** The loosest answer. `versions` holds every one, where more than one version was asked about. */
export interface Answers extends Answer {
  readonly tool: string
  readonly input: string
  readonly versions?: readonly Answer[]
}

/** @throws {UsageError} for a project, an agent or a tool that does not exist. */
export function can(question: Question): Answers {
  const { tool, input = "", dir = "." } = question
  const workspace = new Workspace(question)
  const layout = workspace.projectAt(dir)
  // Paths count from where OpenCode is started, which may lie below the folder that holds its files.
  const start = resolve(workspace.cwd, dir)
  const analysis = workspace.analyse(statIfAny(start)?.isDirectory() ? { ...layout, root: start } : layout)
  checkNames(analysis, question)
  const versions = analysis.versions.map((project) => answer(analysis, project, question))
  const loosest = versions.reduce((a, b) => (STRICTNESS[b.verdict] < STRICTNESS[a.verdict] ? b : a))
  return maskAll({ ...loosest, tool, input, ...(versions.length > 1 && { versions }) }, analysis.mask)
}

/** Tools that are defined outside the project cannot be listed, so any id is taken where there may be some. */
function knows({ config }: Analysis, { access, opencode, toolset, permissions }: Project, tool: string): boolean {
  return (
    access.kindOf(tool) !== undefined ||
    [...PLAIN_KEYS, ...Object.keys(opencode.renamedTools), ...toolset.skippedIds].includes(tool) ||
    toolset.incomplete ||
    permissions.plugins.some(({ path }) => path === undefined) ||
    config.externalTools.some((pattern) => matchesWildcard(pattern, tool))
  )
}

function checkNames(analysis: Analysis, { tool, agent }: Question): void {
  const agents = new Set(analysis.versions.flatMap((project) => rulebooks(project).agents.map(({ name }) => name)))
  if (agent !== undefined && !agents.has(agent)) {
    const problems = analysis.versions.flatMap(({ permissions }) => permissions.problems)
    throw new UsageError(
      `The project has no agent "${agent}", or has disabled it. ${analysis.mask(suggest(agent, [...agents]))}`,
      problems.length > 0 ? ["OpenCode drops parts of this configuration: run opencode-lint to see which."] : [],
    )
  }
  if (analysis.versions.some((project) => knows(analysis, project, tool))) return
  const ids = analysis.versions.flatMap(({ opencode, toolset, permissions }) => [
    ...[...opencode.builtIns.filter(({ conditional }) => !conditional), ...toolset.tools].map(({ id }) => id),
    ...unlistedServers({ permissions, toolset }).map(({ prefix }) => `${prefix}<tool>`),
  ])
  throw new UsageError(`The project has no tool "${tool}". ${analysis.mask(suggest(tool, [...new Set(ids)]))}`, [
    "For a tool of your own OpenCode config, pass --global, or name it under `externalTools` in the linter's config.",
  ])
}

function decide(analysis: Analysis, project: Project, agent: Agent | undefined, { tool, input }: Question): Verdict {
  const { access, opencode } = project
  if (!agent || !knows(analysis, project, tool))
    return { ...unruled("deny", `${opencode.name} has no such ${agent ? "tool" : "agent"}.`), hidden: true }
  return PLAIN_KEYS.includes(tool) ? access.match(agent, tool, input || "*") : access.call(agent, tool, input || "*")
}

function answer(analysis: Analysis, project: Project, question: Question): Answer {
  const name = question.agent ?? project.permissions.defaultAgent
  const agent = rulebooks(project).agents.find((usable) => usable.name === name)
  const verdict = decide(analysis, project, agent, question)
  const cite = ({ writtenKey, pattern, action, origin, symbolic, agent: owner, span }: PermissionRule): CitedRule => ({
    key: writtenKey,
    pattern,
    action,
    origin,
    ...(symbolic && { symbolic }),
    ...(owner !== undefined && { agent: owner }),
    ...(span && placeOf(analysis, span)),
  })
  return {
    verdict: verdict.action,
    hidden: verdict.hidden,
    uncertain: verdict.uncertain === true || project.permissions.gaps.length > 0,
    reason: verdict.reason,
    agent: name,
    opencode: project.opencode.major,
    ...(analysis.reason && { opencodeReason: analysis.reason }),
    ...(verdict.decidedBy && { decidedBy: cite(verdict.decidedBy) }),
    overrode: [...replacedRules(project, name, verdict), ...verdict.overrode].map(cite),
    exceptions: (agent && !question.input ? exceptionsTo(verdict, project, agent, question.tool) : []).map(cite),
    cautions: asCautions(analysis, doubtsAboutVerdicts(project, verdict)),
  }
}

/** Rules that would match, had a repeated key or a later file not taken their place. */
function replacedRules({ permissions }: Project, agent: string, { check }: Verdict): PermissionRule[] {
  if (!check) return []
  return permissions.replaced
    .map(({ rule }) => rule)
    .filter((rule) => (rule.agent ?? agent) === agent)
    .filter(({ key, pattern }) => matchesWildcard(key, check.key) && matchesWildcard(pattern, check.subject))
}

/** None where no rule is consulted, as for a hidden tool. */
function exceptionsTo({ check }: Verdict, project: Project, agent: Agent, tool: string): readonly PermissionRule[] {
  const id = project.access.kindOf(tool) ? tool : toolNamed(tool, project.opencode)
  return check ? standingOf(project, agent, id).exceptions : []
}
