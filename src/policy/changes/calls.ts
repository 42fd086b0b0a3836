import type { PermissionRule, Verdict } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import { toolNamed } from "../../opencode/access/names.js"
import { unruled } from "../../opencode/access/rules.js"
import { groupsOf, unique } from "../groups.js"
import { patternMistakes } from "../patterns/index.js"
import { isLooser, isWritten, OUTSIDE_KEY, PLAIN_KEYS, subjectOf } from "../rulebook.js"
import { CLOSED, listOfIds, listsFor, type Actor, type DecisionList } from "./lists.js"
import { WitnessFinder, type Witness, type Witnesses } from "./witnesses.js"

/** A call that one agent gets through more easily than another, or than it did. */
export interface LooserCall {
  readonly tool: string
  readonly input: string
  /** The inputs that it stands for. For a tool of an MCP server, the ids. */
  readonly pattern: string
  readonly strict: Verdict
  readonly loose: Verdict
  /** The verdicts are those of the rules alone, as something else decides this one input. */
  readonly isInexact?: boolean
}

export interface LooserCalls {
  readonly calls: readonly LooserCall[]
  /** The tools for which some difference may have been missed. */
  readonly undecided: readonly string[]
}

export const NO_SUCH_TOOL: Verdict = { ...unruled("deny", "There is no such tool."), hidden: true }

/** A custom tool in a built-in's place, and the other version of OpenCode, treat these calls in ways of their own. */
const TELLING_INPUTS: Readonly<Record<string, readonly string[]>> = {
  command: ["cat /etc/passwd", "cd /etc"],
  path: ["/etc/passwd", "../notes.txt"],
}

/** Compares what `can` answers, over every tool and input. */
export class CallComparison {
  private readonly finder: WitnessFinder
  private readonly tools: readonly string[]
  private readonly servers: readonly string[]

  /** `probes` are inputs on which the two readings' hooks may differ. Without them, the hooks are the same. */
  constructor(
    one: Project,
    other: Project,
    private readonly probes?: readonly string[],
  ) {
    this.finder = new WitnessFinder(other.opencode)
    const ids = [one, other].flatMap(({ opencode, toolset }) => [
      ...toolset.tools.map(({ id }) => id),
      ...opencode.builtIns.map(({ id }) => toolNamed(id, other.opencode)),
    ])
    const isKnown = (id: string) => (project: Project) =>
      project.access.kindOf(idIn(project, id)) !== undefined || project.toolset.skippedIds.includes(id)
    this.tools = [...unique(ids).filter((id) => [one, other].every(isKnown(id))), ...PLAIN_KEYS]
    this.servers = unique([one, other].flatMap(({ permissions }) => permissions.mcpServers.map(({ prefix }) => prefix)))
  }

  /** The calls that `to` gets through more easily than `from`, over the tools that both readings have. */
  looser(from: Actor, to: Actor): LooserCalls {
    const results = [
      ...this.tools.map((tool) => this.ofTool(from, to, tool)),
      ...this.servers.map((prefix) => this.ofServer(from, to, prefix)),
    ]
    return {
      calls: withoutIncidental(
        results.flatMap(({ calls }) => calls),
        to.project,
      ),
      undecided: results.flatMap(({ undecided }) => undecided),
    }
  }

  private ofTool(from: Actor, to: Actor, tool: string): LooserCalls {
    const [oldId, id] = [idIn(from.project, tool), idIn(to.project, tool)]
    const { access, opencode, permissions } = to.project
    const key = access.keyOf(id)
    const subject = subjectOf(opencode, key)
    const isSameKind = from.project.opencode === opencode && from.project.access.kindOf(oldId) === access.kindOf(id)
    const attempt = (input: string, pattern = input): LooserCall[] => {
      const [strict, loose] = [verdictOn(from, oldId, input), verdictOn(to, id, input)]
      // A change to the rules for outside folders is reported once, and not for each tool that meets them.
      const isRepeat = isSameKind && id !== OUTSIDE_KEY && strict.check?.key === OUTSIDE_KEY
      return isLooser(loose.action, strict.action) && !isRepeat ? [{ tool: id, input, pattern, strict, loose }] : []
    }
    const lists = listsFor(to, id)
    const against = (olds: readonly DecisionList[]): Witnesses[] =>
      olds.flatMap((old) => lists.map((list) => this.finder.between(old, list, key)))

    const searches = against(listsFor(from, oldId))
    const byRules = searches
      .flatMap(({ found }) => found)
      .flatMap((witness) => {
        const calls = attempt(witness.input, witness.pattern)
        return calls.length > 0 || !isSameKind ? calls : byRulesAlone(from, to, id, witness)
      })

    // Hooks and a tool's own code are no lists, so there each rule that lets calls through gives an input to try.
    const isHooked = this.probes && (verdictOn(from, oldId, "*").plugin ?? verdictOn(to, id, "*").plugin)
    const admitted = isHooked || access.kindOf(id) === "custom" ? against([CLOSED]).flatMap(({ found }) => found) : []
    const sampled = [
      ...admitted.flatMap(({ input, pattern }) => attempt(input, pattern)),
      ...attempt("*"),
      ...(isSameKind ? [] : (TELLING_INPUTS[subject] ?? [])).flatMap((input) => attempt(input)),
      ...(id === opencode.subagentTool ? permissions.agents : []).flatMap(({ name }) => attempt(name)),
    ]
    const explained = new Set(byRules.map(causeOf))
    const isNews = (call: LooserCall): boolean => !explained.has(causeOf(call))
    const bySamples = groupsOf(sampled.filter(isNews), causeOf).map(([first]) => first)
    for (const call of bySamples) if (call.pattern === "*") explained.add(causeOf(call))
    const byProbes: LooserCall[] = []
    for (const input of isHooked ? (this.probes ?? []) : []) {
      // Once `rm -rf` is known to get through, `sudo rm -rf` is no news.
      if (!byProbes.some((call) => input.includes(call.input))) byProbes.push(...attempt(input).filter(isNews))
    }
    return {
      calls: [...byRules, ...bySamples, ...byProbes],
      undecided: searches.some(({ undecided }) => undecided) ? [id] : [],
    }
  }

  private ofServer(from: Actor, to: Actor, prefix: string): LooserCalls {
    const all = `${prefix}?*`
    const { found, undecided } = this.finder.between(listOfIds(from, prefix), listOfIds(to, prefix), "", all)
    // Of the ids that stand for all, a plain one comes first.
    const ids = [
      ...found.filter(({ pattern }) => pattern !== all),
      { input: `${prefix}example`, pattern: all },
      ...found,
    ]
    const calls = ids.flatMap(({ input: tool, pattern }): LooserCall[] => {
      const [strict, loose] = [onServer(from, tool), onServer(to, tool)]
      const name = pattern === all ? `${prefix}*` : pattern
      return isLooser(loose.action, strict.action) ? [{ tool, input: "*", pattern: name, strict, loose }] : []
    })
    return { calls: groupsOf(calls, causeOf).map(([first]) => first), undecided: undecided ? [`${prefix}*`] : [] }
  }
}

const idIn = ({ access, opencode }: Project, id: string): string => (access.kindOf(id) ? id : toolNamed(id, opencode))

export const verdictOn = ({ project: { access }, agent }: Actor, tool: string, input: string): Verdict =>
  PLAIN_KEYS.includes(tool) ? access.match(agent, tool, input || "*") : access.call(agent, tool, input || "*")

const onServer = (actor: Actor, tool: string): Verdict =>
  actor.project.access.kindOf(tool) ? verdictOn(actor, tool, "*") : NO_SUCH_TOOL

export const isByHook = ({ strict, loose }: LooserCall): boolean =>
  (strict.plugin !== undefined && strict.action !== strict.decidedBy?.action) ||
  (loose.plugin !== undefined && loose.action !== loose.decidedBy?.action)

const causeOf = ({ strict, loose }: LooserCall): string =>
  JSON.stringify([strict, loose].map(({ action, decidedBy }) => [action, decidedBy?.key, decidedBy?.pattern]))

/**
 * The rules differ on a witness and the whole call does not, as when a hook refuses that very input or the line is
 * split. Other inputs of the pattern may still get through, so it counts unless it is plain that none does.
 */
function byRulesAlone(from: Actor, to: Actor, id: string, { input, pattern, rule, limit }: Witness): LooserCall[] {
  const { access, toolset, opencode } = to.project
  const builtIn = opencode.builtIns.find((tool) => tool.id === id)
  if (access.kindOf(id) !== "built-in" || !builtIn || builtIn.neverPrompts || builtIn.subject === "none") return []
  if (pattern === input || toolset.plugins.refusesAll(id, pattern)) return []
  if (isDead(to.project, rule) || isDead(from.project, limit)) return []
  const isOutside = [verdictOn(from, id, input), verdictOn(to, id, input)].some((it) => it.check?.key === OUTSIDE_KEY)
  if (isOutside && /(?:^| )(?:[/~]|\.\.|\$HOME)/.test(pattern)) return []
  const [strict, loose] = [from, to].map(({ project, agent }) =>
    project.access.offered(agent, id)
      ? project.access.match(agent, builtIn.key, input)
      : project.access.call(agent, id, ""),
  )
  return strict && loose && isLooser(loose.action, strict.action)
    ? [{ tool: id, input, pattern, strict, loose, isInexact: true }]
    : []
}

function isDead(project: Project, { span }: PermissionRule): boolean {
  const rule = span && project.permissions.written.find((written) => written.span === span)
  const mistake = rule && isWritten(rule) ? patternMistakes(project).get(rule) : undefined
  return mistake !== undefined && !mistake.partial
}

/** OpenCode's own files, and tools that few agents get, go along with a broad rule. Alone they are still reported. */
function withoutIncidental(calls: readonly LooserCall[], { opencode, access }: Project): readonly LooserCall[] {
  const isMinor = (id: string): boolean =>
    id === "doom_loop" ||
    (access.kindOf(id) === "built-in" && opencode.builtIns.some((tool) => tool.id === id && tool.conditional))
  const main = calls.filter(({ tool, strict, loose }) => {
    const rules = [strict.decidedBy, loose.decidedBy]
    if (rules.some((rule) => rule?.housekeeping)) return false
    return !isMinor(tool) || rules.some((rule) => rule?.span && rule.key === tool)
  })
  return main.length > 0 ? main : calls
}
