import type { Agent } from "../../facts/permissions.js"
import type { Project } from "../../facts/project.js"
import type { Flow, Tool } from "../../facts/tool.js"
import { isApproved, isGated } from "../approval.js"
import { groupsOf, unique } from "../groups.js"
import { asPluginsLeaveIt } from "../plugins.js"
import { rulebooks } from "../rulebook.js"
import { standingOf } from "../standing.js"
import { code } from "../wording.js"
import { abilitiesOf, doingList, doingsOf, gainsOver, harmOf, newFlows, type Ability } from "./abilities.js"
import { mapSides, type Difference, type Direction, type Side, type Sides } from "./change.js"
import { newHandoffs, receiverOf } from "./handoffs.js"
import { toolsById } from "./lists.js"

/** One custom tool in one reading of a project. */
class Reading {
  readonly abilities: readonly Ability[]
  /** The agents that can call it. */
  readonly callers: readonly Agent[]

  constructor(
    readonly project: Project,
    readonly tool: Tool,
    readonly side: Side,
  ) {
    const { access, toolset, layout } = project
    this.abilities = abilitiesOf(tool.behaviour.effects, layout.root)
    const isRefused = toolset.plugins.refusesAll(tool.id, "*")
    this.callers = isRefused ? [] : rulebooks(project).agents.filter((agent) => access.offered(agent, tool.id))
  }

  /** The agents for which it waits for no yes. */
  ungated({ effects }: Ability): string[] {
    return namesOf(this.callers.filter((agent) => effects.some((effect) => !isGated(this.project, agent, effect))))
  }

  /** The same, and those whose rules allow some of the inputs that it asks about. */
  unprompted(ability: Ability): string[] {
    const ungated = this.ungated(ability)
    const allowsSome = (agent: Agent): boolean =>
      standingOf(this.project, agent, this.tool.id).exceptions.some(({ action }) => action === "allow")
    return namesOf(this.callers.filter((agent) => ungated.includes(agent.name) || allowsSome(agent)))
  }

  /** Whether some call of the tool as a whole needs no yes. */
  runsUnasked(agent: Agent): boolean {
    const { outcome, exceptions } = standingOf(this.project, agent, this.tool.id)
    return outcome === "runs" || exceptions.some(({ action }) => action === "allow")
  }

  /** The flows whose value no person gets to approve. */
  unseenFlows(): Flow[] {
    return this.tool.behaviour.flows.filter((flow) => !isApproved(this.project, this.tool, flow))
  }

  change(direction: Direction, message: string, more: Partial<Difference> = {}): Difference {
    const { tool, side, callers } = this
    return {
      direction,
      kind: "tool",
      subject: tool.id,
      agents: namesOf(callers),
      message,
      side,
      span: tool.span,
      ...more,
    }
  }
}

const namesOf = (agents: readonly Agent[]): string[] => agents.map(({ name }) => name)

/** Compares what the custom tools do. `reprompted` are the ids of those whose verdict is known to have changed. */
export function toolChanges(written: Sides, reprompted: ReadonlySet<string>): Difference[] {
  const projects = mapSides(written, asPluginsLeaveIt)
  const tools = mapSides(projects, toolsById)
  return unique([...tools.after.keys(), ...tools.before.keys()]).flatMap((id) => {
    const { before, after } = mapSides(tools, (byId, side) => {
      const tool = byId.get(id)
      return tool && new Reading(projects[side], tool, side)
    })
    if (before && after)
      return [
        ...gains(before, after),
        ...losses(before, after),
        ...(reprompted.has(id) ? [] : lostPrompts(before, after)),
      ]
    if (after) return arrival(after)
    // Where a file could not be read, its tools may be there still.
    const isGone = before && before.callers.length > 0 && !projects.after.toolset.incomplete
    return isGone ? before.change("tighter", `The tool ${code(id)} is gone.`) : []
  })
}

function arrival(now: Reading): Difference[] {
  if (now.callers.length === 0) return []
  const changes = gains(undefined, now)
  return changes.length > 0 ? changes : [now.change("changed", `The tool ${code(now.tool.id)} is new.`)]
}

function gains(old: Reading | undefined, now: Reading): Difference[] {
  if (now.callers.length === 0) return []
  const lead = old ? `The tool ${code(now.tool.id)} can now` : `The new tool ${code(now.tool.id)} can`
  const gained = gainsOver(old?.abilities ?? [], now.abilities, old?.tool.behaviour.flows).map((gain) => ({
    ...gain,
    isMinor: gain.minor !== undefined,
    agents: now.unprompted(gain.ability),
  }))
  const abilities = groupsOf(gained, ({ isMinor, agents }) => JSON.stringify([isMinor, agents])).map((same) => {
    const [{ isMinor, agents, ability }] = same
    const more = { span: ability.effects[0].span, abilities: doingsOf(same) }
    return agents.length === 0
      ? now.change("changed", `${lead} ${doingList(same)}, after a prompt.`, more)
      : now.change(isMinor ? "changed" : "looser", `${lead} ${doingList(same)}, with no prompt.`, { ...more, agents })
  })
  const flows = flowsOnlyIn(now, old).map((flow) => {
    const wasHeld = old?.tool.behaviour.flows.some(
      (other) => harmOf(other) === harmOf(flow) && isApproved(old.project, old.tool, other),
    )
    const kind = wasHeld
      ? "prompt"
      : old && !gained.some(({ ability }) => ability.effects.includes(flow.effect))
        ? "guard"
        : "tool"
    const how = wasHeld
      ? ", and no prompt shows the value any more"
      : flow.stoppedBySchema
        ? ", with a value that breaks the schema"
        : ""
    const message = `The model can now ${harmOf(flow)} through ${argumentOf(now.tool, flow)}${how}.`
    return now.change("looser", message, { kind, span: flow.effect.span, example: flow.findExample?.() })
  })
  return [...flows, ...abilities, ...handoffChanges(old, now, gained.length > 0)]
}

/** The receiver may do anything with the text, so like new code that cannot be analysed it is looser, unless the tool asks. */
function handoffChanges(old: Reading | undefined, now: Reading, hasNewAbility: boolean): Difference[] {
  const { tool, callers } = now
  // A program that is newly started has been reported as that.
  const handoffs = newHandoffs(old?.tool.behaviour.handoffs ?? [], tool.behaviour.handoffs).filter(
    ({ kind }) => !hasNewAbility || (kind !== "program" && kind !== "script"),
  )
  return handoffs.map((handoff) => {
    const agents = namesOf(callers.filter((agent) => now.runsUnasked(agent)))
    const message = `The tool ${code(tool.id)} ${old ? "now hands" : "hands"} model text to ${receiverOf(handoff)}.`
    const { span } = handoff
    return agents.length > 0
      ? now.change("looser", message, { span, agents })
      : now.change("changed", message, { span })
  })
}

/** Code that was not followed may still do all that it did, so nothing is called tighter then. */
function losses(old: Reading, now: Reading): Difference[] {
  if (old.callers.length === 0 || now.tool.behaviour.partial) return []
  const lost = gainsOver(now.abilities, old.abilities, now.tool.behaviour.flows).filter(({ minor }) => !minor)
  const name = code(now.tool.id)
  return [
    ...flowsOnlyIn(old, now).map((flow) => {
      const isAsked = now.tool.behaviour.flows.some(
        (other) => harmOf(other) === harmOf(flow) && isApproved(now.project, now.tool, other),
      )
      const message = `The model can no longer ${harmOf(flow)} through ${argumentOf(old.tool, flow)}${isAsked ? " unseen" : ""}.`
      return now.change("tighter", message, { kind: isAsked ? "prompt" : "guard", agents: namesOf(old.callers) })
    }),
    ...(lost.length > 0
      ? [
          old.change("tighter", `The tool ${name} can no longer ${doingList(lost)}.`, {
            span: lost[0]?.ability.effects[0].span,
            abilities: doingsOf(lost),
          }),
        ]
      : []),
  ]
}

/** A flow that the schema would stop counts as less than one that an ordinary call reaches. */
function flowsOnlyIn(one: Reading, other: Reading | undefined): Flow[] {
  // A tool that was hidden has its flows reported with its verdict.
  const [own, others] = [
    one.unseenFlows(),
    other?.callers.length === 0 ? other.tool.behaviour.flows : (other?.unseenFlows() ?? []),
  ]
  const open = (flows: readonly Flow[]): Flow[] => flows.filter(({ stoppedBySchema }) => !stoppedBySchema)
  return groupsOf([...newFlows(open(others), open(own)), ...newFlows(others, own)], harmOf).map(([first]) => first)
}

const argumentOf = ({ id }: Tool, { argument }: Flow): string =>
  argument === "" ? `the arguments of ${code(id)}` : `the argument ${code(argument)} of ${code(id)}`

/** A tool that reads unasked and asks before it writes keeps its verdict when that prompt goes. */
function lostPrompts(old: Reading, now: Reading): Difference[] {
  if (old.tool.behaviour.asks.length + now.tool.behaviour.asks.length === 0) return []
  const known = new Map(old.abilities.map((ability) => [ability.key, ability]))
  const both = namesOf(now.callers).filter((name) => namesOf(old.callers).includes(name))
  const moved = now.abilities.flatMap((ability) => {
    const earlier = known.get(ability.key)
    if (!earlier) return []
    const [was, is] = [old.ungated(earlier), now.ungated(ability)]
    return (["looser", "tighter"] as const).flatMap((direction) => {
      const [from, to] = direction === "looser" ? [was, is] : [is, was]
      const agents = both.filter((name) => to.includes(name) && !from.includes(name))
      return agents.length > 0 ? { direction, agents, ability, doing: ability.doing } : []
    })
  })
  return groupsOf(moved, ({ direction, agents }) => JSON.stringify([direction, agents])).map((same) => {
    const [{ direction, agents, ability }] = same
    const how = direction === "looser" ? "no longer asks" : "now asks"
    const message = `The tool ${code(now.tool.id)} ${how} before it goes on to ${doingList(same)}.`
    return now.change(direction, message, { kind: "prompt", agents, span: ability.effects[0].span })
  })
}
