import type { Action } from "../../facts/permissions.js"
import type { Dialect } from "../../facts/project.js"
import type { Capability } from "../../facts/tool.js"
import { toolNamed } from "../../opencode/access/names.js"
import { matchesWildcard } from "../../opencode/wildcard.js"
import { covers } from "../wildcards/search.js"
import type { Limits, Policy } from "./policy.js"
import { PRESETS } from "./presets.js"

/** The loosest verdict that the team accepts. */
export interface Limit {
  readonly limit: Action
  /** It is set under `agents`, and not for all. */
  readonly isOwn: boolean
}

export interface CapabilityDemand extends Limit {
  readonly capability: Capability
  /** Ids or wildcards of the custom tools that `calls` allows outright. */
  readonly exempt: readonly string[]
}

/** The calls of `tool` that match `pattern`, and none of `except`. */
export interface CallDemand extends Limit {
  readonly tool: string
  readonly writtenTool: string
  readonly pattern: string
  readonly except: readonly string[]
}

/** What a policy asks of one agent. */
export interface Demands extends Pick<Limits, "allowedPrograms" | "allowedHosts"> {
  readonly capabilities: readonly CapabilityDemand[]
  readonly calls: readonly CallDemand[]
}

interface Layer extends Limits {
  readonly isOwn: boolean
}

export const withPreset = (policy: Policy): Policy[] => (policy.extends ? [PRESETS[policy.extends], policy] : [policy])

/** Layers the preset, the policy and the agent's entries. In each, an entry replaces the same entry before it. */
export function demandsOn(agent: string, policy: Policy, opencode: Dialect): Demands {
  const own = Object.entries(policy.agents ?? {}).filter(([name]) => matchesWildcard(name, agent))
  const layers: Layer[] = [
    ...withPreset(policy).map((limits) => ({ ...limits, isOwn: false })),
    ...own.map(([, limits]) => ({ ...limits, isOwn: true })),
  ]
  const capabilities = new Map<Capability, CapabilityDemand>()
  for (const [rank, { isOwn, ...layer }] of layers.entries()) {
    const exempt = layers
      .slice(rank)
      .flatMap(({ calls = {} }) => Object.keys(calls).filter((id) => calls[id] === "allow"))
    for (const [capability, limit] of Object.entries(layer.capabilities ?? {}) as [Capability, Action][])
      capabilities.set(capability, { capability, limit, isOwn, exempt })
  }
  return {
    capabilities: [...capabilities.values()].filter(({ limit }) => limit !== "allow"),
    calls: layers.reduce<CallDemand[]>((earlier, layer) => addCalls(earlier, layer, opencode), []),
    allowedPrograms: layers.findLast((layer) => layer.allowedPrograms)?.allowedPrograms,
    allowedHosts: layers.findLast((layer) => layer.allowedHosts)?.allowedHosts,
  }
}

/** One policy serves both versions of OpenCode, so `bash` and `shell` are the same tool in it. */
function addCalls(earlier: readonly CallDemand[], { calls = {}, isOwn }: Layer, opencode: Dialect): CallDemand[] {
  const added = Object.entries(calls).flatMap(([name, limits]) =>
    Object.entries(typeof limits === "string" ? { "*": limits } : limits).map(([pattern, limit]): CallDemand => ({
      tool: toolNamed(name, opencode),
      writtenTool: name,
      pattern,
      limit,
      isOwn,
      except: [],
    })),
  )
  const withExceptions = (demand: CallDemand, applies: (other: CallDemand) => boolean): CallDemand => ({
    ...demand,
    except: [
      ...demand.except,
      ...added
        .filter((other) => other.limit === "allow" && other.tool === demand.tool && applies(other))
        .map(({ pattern }) => pattern),
    ],
  })
  const kept = earlier.filter((old) => !added.some(({ tool, pattern }) => tool === old.tool && pattern === old.pattern))
  // Side by side, an `allow` is an exception to broader entries only, so that their order never matters.
  const isNarrower = (demand: CallDemand) => (other: CallDemand) => !covers(other.pattern, demand.pattern)
  return [
    ...kept.map((demand) => withExceptions(demand, () => true)),
    ...added.filter(({ limit }) => limit !== "allow").map((demand) => withExceptions(demand, isNarrower(demand))),
  ]
}
