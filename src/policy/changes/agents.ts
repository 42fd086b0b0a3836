import type { Agent } from "../../facts/permissions.js"
import type { Note } from "../../facts/source.js"
import { subjectOf, type Part } from "../../facts/surfaces.js"
import { groupsOf, unique } from "../groups.js"
import { EXTENTS, POWERS, powersOf, type PowerName } from "../powers.js"
import { isLooser, rulebooks } from "../rulebook.js"
import { code, codeList, HAPPENS } from "../wording.js"
import { CallComparison, verdictOn, type LooserCall } from "./calls.js"
import { keptParts, mapSides, type Difference, type Sides } from "./change.js"
import { callsText, configOf, verdictChange } from "./verdicts.js"

const POWER_VERBS: Record<PowerName, string> = {
  commands: "run commands",
  secrets: "read `.env`",
  writes: "write files",
  network: "use the network",
}

/** Compares the agents of two readings, and the verdict that each gets for every call. */
export class AgentComparison {
  private readonly calls: CallComparison
  private readonly agents: Sides<ReadonlyMap<string, Agent>>
  private readonly undecided = new Set<string>()

  /** `probes` are inputs on which the two readings' hooks may differ. Without them, the hooks are the same. */
  constructor(
    private readonly projects: Sides,
    probes?: readonly string[],
  ) {
    this.calls = new CallComparison(projects.before, projects.after, probes)
    this.agents = mapSides(projects, (project) => new Map(rulebooks(project).agents.map((one) => [one.name, one])))
  }

  differences(): Difference[] {
    const { before, after } = this.agents
    const gone = [...before.values()].filter(({ name }) => !after.has(name))
    const added = [...after.values()].filter(({ name }) => !before.has(name))
    const kept = [...after.values()].flatMap((agent) => {
      const old = before.get(agent.name)
      return old ? { before: old, after: agent } : []
    })
    const remodelled = kept.filter((pair) => pair.before.mode !== pair.after.mode)
    return [
      ...mergeAgents(kept.flatMap((pair) => this.ofAgent(pair))),
      ...this.ofDefault(),
      ...keptParts(this.projects, "command").flatMap((parts) => this.ofCommand(parts)),
      ...added.map((agent) => this.ofNew(agent, gone)),
      ...gone.map((agent): Difference => {
        const [message, span] = [`The agent ${code(agent.name)} is gone.`, agent.span ?? configOf(this.projects.before)]
        return { ...about(agent), direction: "tighter", message, side: "before", span }
      }),
      ...remodelled.map((pair) => {
        const message = `The mode of the agent ${code(pair.after.name)} is now ${code(pair.after.mode)}; it was ${code(pair.before.mode)}.`
        return this.changeTo(pair.after, message)
      }),
      ...(added.length + remodelled.length > 0
        ? this.throughSubagents([...added, ...remodelled.map((it) => it.after)])
        : []),
    ]
  }

  /** What `differences` could not decide. */
  doubts(): Note[] {
    if (this.undecided.size === 0) return []
    const message = `The rules for ${codeList([...this.undecided])} are too intricate to compare in full.`
    return [{ span: configOf(this.projects.after), message }]
  }

  private compare(agents: Sides<Agent>, direction: "looser" | "tighter"): readonly LooserCall[] {
    const { before, after } = mapSides(agents, (agent, side) => ({ project: this.projects[side], agent }))
    const { calls, undecided } =
      direction === "looser" ? this.calls.looser(before, after) : this.calls.looser(after, before)
    for (const tool of undecided) this.undecided.add(tool)
    return calls
  }

  private ofAgent(agents: Sides<Agent>): Difference[] {
    return (["looser", "tighter"] as const).flatMap((direction) =>
      this.compare(agents, direction).map((call) => ({
        ...verdictChange(this.projects, call, direction),
        agents: [agents.after.name],
      })),
    )
  }

  private ofDefault(): Difference[] {
    const { before, after } = mapSides(this.projects, (it, side) => this.agents[side].get(it.permissions.defaultAgent))
    if (!before || !after || before.name === after.name) return []
    const message = `A session now starts with the agent ${code(after.name)}, and not with ${code(before.name)}.`
    return [{ ...this.changeTo(after, message, before), span: configOf(this.projects.after) }]
  }

  private ofCommand(parts: Sides<Part>): Difference[] {
    const { before, after } = mapSides(parts, ({ agent }, side) =>
      this.agents[side].get(agent ?? this.projects[side].permissions.defaultAgent),
    )
    if (parts.before.agent === parts.after.agent || !before || !after || before.name === after.name) return []
    const message = `${subjectOf(parts.after)} now runs as the agent ${code(after.name)}, and not as ${code(before.name)}.`
    return [
      { ...this.changeTo(after, message, before), kind: "command", subject: parts.after.name, span: parts.after.span },
    ]
  }

  /** A new agent is measured by one that it may be a renaming of, or else by the one that a session started with. */
  private ofNew(agent: Agent, gone: readonly Agent[]): Difference {
    const isRenamed = gone.some(
      (old) => old.mode === agent.mode && this.compare({ before: old, after: agent }, "looser").length === 0,
    )
    const yardstick = isRenamed ? undefined : this.agents.before.get(this.projects.before.permissions.defaultAgent)
    return this.changeTo(agent, `The agent ${code(agent.name)} is new.`, yardstick)
  }

  /** It is looser where the agent gets some call through more easily than `yardstick` did. */
  private changeTo(agent: Agent, message: string, yardstick?: Agent): Difference {
    const { after: project } = this.projects
    const change = { ...about(agent), side: "after", span: agent.span ?? configOf(project) } as const
    const heir = yardstick && this.agents.after.get(yardstick.name)
    // What the yardstick has gained too is reported for it, and is not particular to this agent.
    const isParticular = ({ tool, input, loose }: LooserCall): boolean =>
      !heir || isLooser(loose.action, verdictOn({ project, agent: heir }, tool, input).action)
    const calls = yardstick ? this.compare({ before: yardstick, after: agent }, "looser").filter(isParticular) : []
    const call = calls.find(({ loose }) => loose.action === "allow") ?? calls[0]
    if (!yardstick || !call) return { ...change, direction: "changed", message }
    const others = unique(calls.map(({ tool }) => tool)).filter((tool) => tool !== call.tool)
    const contrast = `For it, ${callsText(project, call)} ${HAPPENS[call.loose.action]}, where ${code(yardstick.name)} got ${code(call.strict.action)}.`
    const more = others.length > 0 ? ` It is also looser for ${codeList(others)}.` : ""
    const { call: witness } = verdictChange(this.projects, call, "looser")
    return { ...change, direction: "looser", message: `${message} ${contrast}${more}`, call: witness }
  }

  /** An agent whose own rules are the same gains what a new subagent can do, if it may start that with no prompt. */
  private throughSubagents(workers: readonly Agent[]): Difference[] {
    const { before, after } = mapSides(this.projects, powersOf)
    const changes = after.flatMap((powers) => {
      const old = before.find(({ agent }) => agent === powers.agent)
      return POWERS.flatMap((name): Difference[] => {
        const { extent, via } = powers[name]
        const worker = workers.find((one) => via.includes(`@${one.name}`))
        if (!old || !worker || EXTENTS.indexOf(extent) >= EXTENTS.indexOf(old[name].extent)) return []
        const how = extent === "prompts" ? "after a prompt" : "with no prompt"
        const message = `Starting the subagent ${code(worker.name)} is a new way to ${POWER_VERBS[name]} ${how}.`
        return [{ ...this.changeTo(worker, message), direction: "looser", agents: [powers.agent] }]
      })
    })
    return mergeAgents(changes)
  }
}

const about = ({ name }: Agent): Pick<Difference, "kind" | "subject" | "agents"> => ({
  kind: "agent",
  subject: name,
  agents: [name],
})

/** What holds for several agents is said once. */
const mergeAgents = (changes: readonly Difference[]): Difference[] =>
  groupsOf(changes, ({ direction, subject, message, call }) => JSON.stringify([direction, subject, message, call])).map(
    (same) => ({ ...same[0], agents: unique(same.flatMap(({ agents = [] }) => agents)) }),
  )
