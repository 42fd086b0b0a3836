import type { Project } from "../../facts/project.js"
import { nounOf, subjectOf, type Launch, type Part, type PartKind, type Trigger } from "../../facts/surfaces.js"
import type { Effect, Flow } from "../../facts/tool.js"
import { groupsOf, unique } from "../groups.js"
import { launchesOf, WHEN } from "../launches.js"
import { code } from "../wording.js"
import { abilitiesOf, doingList, doingsOf, gainsOver, harmOf, newFlows, type Ability, type Gain } from "./abilities.js"
import { mapSides, unpaired, type Difference, type Direction, type Side, type Sides } from "./change.js"
import { newHandoffs, receiverOf } from "./handoffs.js"

/** These go by the name of a file, which says nothing of what they do. Code may move between them. */
const NAMELESS = new Set<PartKind>(["plugin", "tool-file", "dependencies", "shell"])

/** All that one part, or all nameless parts of one kind, do on one occasion. */
interface Starter {
  readonly key: string
  readonly when: Trigger
  readonly launches: readonly Launch[]
  readonly abilities: readonly Ability[]
}

function startersOf(project: Project): Starter[] {
  const keyOf = ({ part: { kind, name }, when }: Launch): string => `${kind} ${when} ${NAMELESS.has(kind) ? "" : name}`
  return groupsOf(launchesOf(project), keyOf).map((launches) => ({
    key: keyOf(launches[0]),
    when: launches[0].when,
    launches,
    abilities: abilitiesOf(
      launches.flatMap(({ effects }) => effects),
      project.layout.root,
    ),
  }))
}

/** Compares all that acts with no prompt: hooks, commands, servers, formatters, packages and code that runs on loading. */
export function launchChanges(projects: Sides): Difference[] {
  const starters = mapSides(projects, startersOf)
  const byKey = mapSides(starters, (all) => new Map(all.map((starter) => [starter.key, starter])))
  const signatureOf = ({ launches, when, abilities }: Starter): string =>
    JSON.stringify([launches[0]?.part.kind, when, abilities.map(({ doing }) => doing).sort()])
  // What is left after the second round is neither there on both sides nor only renamed.
  const alone = unpaired(starters, ({ key }) => key, signatureOf)
  const flows = mapSides(projects, ({ toolset }) => toolset.hooks.flatMap(({ behaviour }) => behaviour.flows))
  const compare = (side: Side, other: Side): Difference[] =>
    starters[side].flatMap((starter) => {
      const twin = byKey[other].get(starter.key)
      if (!twin && !alone[side].includes(starter)) return []
      return describe(starter, gainsOver(twin?.abilities ?? [], starter.abilities, flows[other]), side, projects[other])
    })
  const isSeenWhole =
    !projects.after.toolset.incomplete && !projects.after.toolset.hooks.some((it) => it.behaviour.partial)
  const isCode = ({ kind }: Difference): boolean => kind === "hook" || kind === "plugin" || kind === "tool-file"
  return [
    ...modelTextInHooks(projects, isSeenWhole),
    ...compare("after", "before"),
    ...compare("before", "after").filter((change) => isSeenWhole || !isCode(change)),
  ]
}

function describe({ launches, when }: Starter, gains: readonly Gain[], side: Side, other: Project): Difference[] {
  const parts = new Map(
    launches.flatMap(({ part, effects }) => effects.map((effect): [Effect, Part] => [effect, part])),
  )
  const owned = gains.flatMap((gain) => {
    const part = parts.get(gain.ability.effects[0])
    // A server's options say what it offers, as `--read-only` does.
    const isMinor = gain.minor === "narrower" || (gain.minor === "options" && part?.kind !== "mcp")
    return part && (side === "after" || !gain.minor) ? { ...gain, part, isMinor } : []
  })
  return groupsOf(owned, ({ part, isMinor }) => `${isMinor} ${part.name}`).map((same) => {
    const [{ part, isMinor, ability }] = same
    const direction: Direction = side === "before" ? "tighter" : isMinor ? "changed" : "looser"
    const isNew = ![...other.surfaces.parts, ...launchesOf(other).map((it) => it.part)].some(
      (it) => it.kind === part.kind && it.name === part.name,
    )
    const lead =
      isNew && !NAMELESS.has(part.kind) && part.kind !== "hook"
        ? `The new ${nounOf(part.kind)} ${code(part.name)} can`
        : `${subjectOf(part)} can now`
    const message =
      side === "before"
        ? `${subjectOf(part)} can no longer ${doingList(same)}.`
        : `${lead} ${doingList(same)}. That happens ${WHEN[when]}, and nobody is asked.`
    return {
      direction,
      kind: part.kind,
      subject: part.name,
      message,
      side,
      span: ability.effects[0].span,
      abilities: doingsOf(same),
    }
  })
}

function modelTextInHooks(projects: Sides, isSeenWhole: boolean): Difference[] {
  const names = unique(
    [projects.after, projects.before].flatMap(({ toolset }) => toolset.hooks.map(({ name }) => name)),
  )
  return names.flatMap((name) => {
    const behaviours = mapSides(projects, ({ toolset }) =>
      toolset.hooks.flatMap((hook) => (hook.name === name ? hook.behaviour : [])),
    )
    const { before, after } = mapSides(behaviours, (all) => all.flatMap(({ flows }) => flows))
    // A program that a hook starts is among its launches.
    const handoffs = mapSides(behaviours, (all) =>
      all.flatMap((it) => it.handoffs).filter(({ kind }) => kind === "package" || kind === "socket"),
    )
    const change = (flow: Flow, side: Side): Difference => ({
      direction: side === "after" ? "looser" : "tighter",
      kind: "hook",
      subject: name,
      message: `The model can ${side === "after" ? "now" : "no longer"} ${harmOf(flow)} through the hook ${code(name)}.`,
      side,
      span: flow.effect.span,
    })
    return [
      ...newFlows(before, after).map((flow) => change(flow, "after")),
      ...newHandoffs(handoffs.before, handoffs.after).map((handoff): Difference => {
        const message = `The hook ${code(name)} now hands model text to ${receiverOf(handoff)}.`
        return { direction: "looser", kind: "hook", subject: name, message, side: "after", span: handoff.span }
      }),
      ...(isSeenWhole ? newFlows(after, before) : []).map((flow) => change(flow, "before")),
    ]
  })
}
